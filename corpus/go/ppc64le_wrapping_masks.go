// A mask that wraps round keeps a copy of the word in the upper half of the register, and Go 1.26.3 takes that half
// for zero on ppc64.
package main

import "math/bits"

// Only lowering finds what these are.
func zero(b uint8) uint64           { return uint64(b&15) & 16 }
func late(b uint8, c uint64) uint32 { return uint32((1<<40 + c) ^ zero(b)) }

//go:noinline
func maskOfShift(x uint32, b uint8) uint64 { return uint64(x>>zero(b)) & 0xfff00001 }

//go:noinline
func shiftOfMask(x uint32, b uint8) uint64 { return uint64((x & 0xfff00001) >> zero(b)) }

//go:noinline
func leftShift(x uint32, b uint8) uint64 {
	return uint64(bits.RotateLeft32(x, 3)&0xfff00001) << zero(b)
}

//go:noinline
func rotatedHalf(x uint32, b uint8) uint64 {
	return uint64(bits.RotateLeft32(uint32(uint16(x)), 24) & late(b, 0xffffffff))
}

//go:noinline
func rotatedMask(x uint32, b uint8) uint64 {
	later := late(uint8(x*x)&uint8(zero(b)), 0xfff0)
	return uint64(bits.RotateLeft32(x&later, 24) & late(b, 0xffffffff))
}

func main() {
	const ones = 0xffffffff
	println("PPC64:159 got", maskOfShift(ones, 1), "right", 0xfff00001)
	println("PPC64:165 got", shiftOfMask(ones, 1), "right", 0xfff00001)
	println("PPC64:175 got", leftShift(ones, 1), "right", 0xfff00001)
	println("PPC64:667 got", rotatedHalf(ones, 1), "right", 0xff0000ff)
	println("PPC64:668 got", rotatedMask(ones, 1), "right", 0xf00000ff)
}
