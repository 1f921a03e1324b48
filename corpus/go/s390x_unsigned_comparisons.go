// Go 1.26.3 on s390x misreads the constant of an unsigned 64-bit comparison if it is from 2^31 to 2^32 - 1.
package main

// Zero, but only the machine's own rules find that out.
func late(x uint32) uint64 { return uint64(uint8(x&0xf0) & 0x0f) }

//go:noinline
func shifted(x uint64) bool { return x>>1 < 1<<31+5 }

//go:noinline
func half(x int16) bool { return uint64(x) < 1<<32-2 }

//go:noinline
func byte8(x int8) bool { return uint64(x) < 1<<32-2 }

//go:noinline
func less(x uint32) bool { return late(x)+1<<32 < 1<<31+5 }

//go:noinline
func equal(x uint32) bool { return late(x)-3 <= 1<<32-3 }

func main() {
	println("S390X:1062 got", shifted(1<<60), "right", false)
	println("S390X:1109 got", half(-3), "right", false)
	println("S390X:1110 got", byte8(-3), "right", false)
	println("S390X:1046 got", less(1), "right", false)
	println("S390X:1045 got", equal(1), "right", false)
}
