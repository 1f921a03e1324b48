// A shift, a choice and two masks that Go 1.19 gets wrong on ppc64.
package main

//go:noinline
func shift(x uint64, a, b uint32) uint64 { return x >> (a*a + b) }

//go:noinline
func choose(x uint64) uint64 {
	y, r := x&7, uint64(1<<64-1)
	if y < 7 {
		r = y
	}
	return r
}

//go:noinline
func lowByte(x int8) int64 { return int64(x+1) & 0xff }

//go:noinline
func ninthBit(x int8) int64 { return int64(x+1) & 0x100 }

func main() {
	println("PPC64:305 got", shift(4, 1<<16, 1), "right", 2)
	println("PPC64:355 got", int64(choose(7)), "right", -1)
	println("PPC64:753 got", lowByte(-2), "right", 0xff)
	println("PPC64:760 got", ninthBit(-2), "right", 0x100)
}
