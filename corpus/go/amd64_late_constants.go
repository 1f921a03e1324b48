// Constants that only lowering finds, by reading a string, and that Go 1.26.3 then folds wrongly on amd64.
package main

func word(s string) uint32 {
	return uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24
}

var secondUse uint32

// It is 0x80000000, and becomes a 32-bit constant with a 64-bit type.
func high() uint64 { return uint64(word("\x01\x00\x00\x80") & 0xfffffff0) }

//go:noinline
func add(x uint64) uint64 { return x + high() }

//go:noinline
func or(x uint64) uint64 { return x | high() }

//go:noinline
func shift() uint64 { return high() << 4 }

//go:noinline
func scale(x uint64) uint64 { return x + uint64(word("\xff\xff\xff\xff")&0xfffffff0)*8 }

//go:noinline
func mask(x uint64) uint64 {
	ones := word("\xff\xff\xff\xff")
	secondUse = ones
	return uint64(uint32(x) & ones)
}

//go:noinline
func subtract(x int64) int64 {
	least := int64(int32(word("\x00\x00\x00\x80")))
	return x - least - least
}

func main() {
	println("AMD64:736 got", add(0), "right", 1<<31)
	println("AMD64:758 got", or(0), "right", 1<<31)
	println("AMD64:1367 got", shift(), "right", 1<<35)
	println("AMD64:1125 got", scale(0), "right", 0xfffffff0*8)
	println("AMD64:1296 got", mask(1<<32), "right", 0)
	println("AMD64:1325 got", subtract(0), "right", 1<<32)
}
