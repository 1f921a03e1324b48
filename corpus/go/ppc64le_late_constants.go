// A choice on constants that only lowering finds, which Go 1.26.3 makes the wrong way round on ppc64.
package main

func zero(b uint8) uint64 { return uint64(b) & 0x100 }

//go:noinline
func pick(b, c uint8, x, y int64) int64 {
	if zero(b) >= zero(c) {
		x = y
	}
	return x
}

func main() { println("PPC64:960 got", pick(1, 2, 5, 8), "right", 8) }
