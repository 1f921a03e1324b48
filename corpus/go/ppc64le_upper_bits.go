// Go 1.26.3 leaves bits above a narrow value on ppc64, and drops the extension that would have cleared them.
package main

var small int8
var word int32
var never bool

//go:noinline
func spill() {}

//go:noinline
func halfOfShift(x uint32) uint64 { return uint64(uint16(x >> 3)) }

//go:noinline
func byteOfShift(x uint64) uint64 { return uint64(uint8(uint32(x&0x5a5a5) >> 3)) }

//go:noinline
func wrappingMask(p *uint32) uint64 { return uint64(*p & 0xff0000ff) }

//go:noinline
func spilledShift(x int32) uint64 {
	y := x << 3
	word = y
	spill()
	return uint64(uint32(y))
}

//go:noinline
func spilledMask(p *uint8) uint64 {
	y := int8(*p) & -16
	small = y
	spill()
	return uint64(uint8(y))
}

//go:noinline
func spilledAnd(p *uint32, mask int32) uint64 {
	y := int32(*p) & mask
	word = y
	spill()
	return uint64(uint32(y))
}

//go:noinline
func spilledComparison(p *uint8, b uint8) bool {
	y := int8(*p) & -16
	small = y
	if spill(); never {
		spill()
	}
	return uint8(y) > uint8(uint64(b&15)&16)
}

func main() {
	ones, high := uint32(0xffffffff), uint8(0xff)
	println("PPC64:627 got", halfOfShift(0xffffffff), "right", 0xffff)
	println("PPC64:628 got", byteOfShift(0xfffff), "right", 0xb4)
	println("PPC64latelower:32 got", wrappingMask(&ones), "right", 0xff0000ff)
	println("PPC64:671 got", spilledShift(-1), "right", 0xfffffff8)
	println("PPC64:594 got", spilledMask(&high), "right", 0xf0)
	println("PPC64:698 got", spilledAnd(&ones, -1), "right", 0xffffffff)
	println("PPC64:911 got", spilledComparison(&high, 1), "right", true)
}
