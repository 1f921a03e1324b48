// Go 1.26.3 drops an extension whose operand is already extended, though that operand's type has the other signedness
// and so it is reloaded the other way. On riscv64, mips, mips64 and loong64, each where its rules are named.
package main

// Zero, but only the machine's own rules find that out.
func late(x uint32) uint64 { return uint64(uint8(x&0xf0) & 0x0f) }

// A value that is used before and after this call is reloaded by its type.
//
//go:noinline
func spill[T any](T) {}

//go:noinline
func half(x int8) int {
	u := uint16(x + 31)
	spill(u)
	return int(int16(u))
}

//go:noinline
func word(x int16) int64 {
	u := uint32(x + 31)
	spill(u)
	return int64(int32(u))
}

//go:noinline
func again(x int8) int {
	u := uint16(x + 31)
	spill(u)
	return int(int8(u | uint16(late(uint32(x)))))
}

//go:noinline
func loaded(p *uint8) int {
	u := uint16(int8(*p))
	spill(u)
	return int(int16(u))
}

//go:noinline
func masked(x uint32) uint64 {
	s := int16(x&0xfffe) & -3
	spill(s)
	return uint64(uint16(s) | uint16(late(x)))
}

//go:noinline
func product(x, y uint32) int64 {
	u := x * y
	spill(u)
	return int64(int32(u))
}

//go:noinline
func quotient(x, y uint32) int64 {
	u := x / y
	spill(u)
	return int64(int32(u))
}

func main() {
	ones := uint8(255)
	println("RISCV64:638 MIPS:552 MIPS64:630 LOONG64:590 got", half(-32), "right", -1)
	println("RISCV64:643 MIPS64:637 LOONG64:597 got", word(-32), "right", -1)
	println("RISCV64:637 MIPS:550 MIPS64:628 LOONG64:588 got", again(-32), "right", -1)
	println("RISCV64:603 MIPS:543 MIPS64:630 LOONG64:590 got", loaded(&ones), "right", -1)
	println("RISCV64:582 LOONG64:851 got", masked(65535), "right", 65532)
	println("RISCV64:627 got", product(1<<32-1, 1), "right", -1)
	println("RISCV64:629 got", quotient(1<<32-1, 1), "right", -1)
}
