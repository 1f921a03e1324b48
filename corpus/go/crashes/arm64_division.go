// Go 1.26.3 does not compile this for arm64: rule 1211 tests all 64 bits of a divisor, and divides by the low 32.
package main

// Only lowering finds that it is 0.
func zero(b uint8) uint64 { return uint64(b) & 0x100 }

//go:noinline
func quotient(b uint8) uint32 { return uint32(zero(b)+7) / uint32(zero(b)+1<<32) }

func main() {
	defer func() { println("ARM64:1211 got", recover() != nil, "right", true) }()
	quotient(1)
}
