// Go 1.26.3 does not compile this for arm64: rule 1392 takes the op that makes the mask for a condition, and the
// assembler refuses the instruction.
package main

//go:noinline
func pick(a, b, x, y int32) int32 {
	var mask int32
	if a < b {
		mask = -1
	}
	if mask != 0 {
		x = y
	}
	return x + mask
}

func main() { println("ARM64:1392 got", pick(1, 2, 3, 9), "right", 8) }
