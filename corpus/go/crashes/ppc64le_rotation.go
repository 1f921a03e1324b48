// Go 1.26.3 does not compile this for ppc64: late rule 29 turns a shift by 0 into a rotation by 64, and the assembler
// refuses the instruction.
package main

//go:noinline
func field(x uint64, b uint8) uint64 { return x >> (uint64(b&15) & 16) & 0xffffffffff }

func main() { println("PPC64latelower:29 got", field(5, 1), "right", 5) }
