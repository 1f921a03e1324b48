// A constant that only lowering finds, by reading a string, and two masks, all of which Go 1.26.3 mistakes on arm64.
package main

func late(n uint8) int8 {
	s := "\x00\x01\x02\xf3"
	return int8(s[s[s[s[n]&3]&3]&3])
}

//go:noinline
func selectComplement(x, y int64) int64 {
	r := ^y
	if late(1) == 2 {
		r = x
	}
	return r
}

//go:noinline
func swapBytes(x uint64) uint64 { return uint64(uint32(x&0xff00ff00)>>8) | (x&0x100ff00ff)<<8 }

var first uint64

//go:noinline
func spill() {}

// The two swaps have different types, so they share only their mask of x.
//
//go:noinline
func swapTwice(x int32) int64 {
	a, b := uint64(uint32(x)), int64(uint32(x))
	first = (a&0xff00ff00)>>8 | (a&0x00ff00ff)<<8
	spill()
	return int64(uint64(b&0xff00ff00)>>8) | (b&0x00ff00ff)<<8
}

func main() {
	println("ARM64:1385 got", selectComplement(5, 8), "right", -9)
	println("ARM64:1563 got", swapBytes(1<<32), "right", 1<<40)
	println("ARM64:1573 got", swapTwice(-1), "right", 0xffffffff)
}
