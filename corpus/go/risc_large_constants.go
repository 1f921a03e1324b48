// Go 1.26.3 cuts a size, an offset or a mask to 32 bits on riscv64, s390x and mips64, each where its rules are named.
// Where a line is right, it touches 4 GiB of memory.
package main

type large [1<<32 + 4096]byte

var index = 1<<32 + 1

// Zero, but only the machine's own rules find that out.
func late(x uint32) uint64 { return uint64(uint8(x&0xf0) & 0x0f) }

//go:noinline
func remainder(x uint64) uint64 { return x % (1<<40 + late(uint32(x))) }

//go:noinline
func address(p *large) *byte { return &p[1<<32+1] }

//go:noinline
func clearAll(p *large) { *p = large{} }

func main() {
	println("MIPS64:693 got", remainder(1<<41+5), "right", 5)
	p := new(large)
	p[index] = 7
	println("MIPS64:230 got", *address(p), "right", 7)
	clearAll(p)
	println("RISCV64:382 S390X:426 MIPS64:313 got", p[index], "right", 0)
}
