// Shifts that Go 1.26.3 gets wrong on riscv64, mips and loong64, each where its rules are named.
package main

// Zero, but only the machine's own rules find that out.
func late(x uint32) uint64 { return uint64(uint8(x&0xf0) & 0x0f) }

//go:noinline
func doubled8(x int8) int8 { return (x + x) >> 9 }

//go:noinline
func doubled16(x int16) int16 { return (x + x) >> 17 }

//go:noinline
func byZero(x uint32) uint64 { return uint64(x) >> late(x) }

//go:noinline
func byte8(x uint8, n uint) uint8 { return uint8(int8(x) >> n) }

// The count is known only once the 64-bit shift has been split in halves.
//
//go:noinline
func twice(x int32, y uint32) int32 {
	count := uint32(uint64(y)<<32) + 1<<31
	return x >> count >> count
}

//go:noinline
func masked64(x uint64) uint64 { return x << ((late(uint32(x)) + 65) & 63) }

//go:noinline
func masked32(x int32) int32 { return x >> ((late(uint32(x)) + 33) & 31) }

func main() {
	println("RISCV64:696 LOONG64:726 got", doubled8(64), "right", -1)
	println("RISCV64:697 LOONG64:727 got", doubled16(1<<14), "right", -1)
	println("RISCV64:693 got", byZero(1<<31), "right", uint64(1<<31))
	println("MIPS:116 got", byte8(255, 3), "right", 255)
	println("MIPS:59 got", twice(5, 1), "right", 0)
	println("LOONG64:698 got", masked64(1), "right", 2)
	println("LOONG64:701 got", masked32(8), "right", 4)
}
