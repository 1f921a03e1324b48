// Go 1.19 joins loads or stores of bytes, and gives a new value a type that is too narrow for a spill. On amd64 and arm64.
package main

var narrow uint8
var never bool

//go:noinline
func spill() {}

//go:noinline
func putTwice(a, b *[2]byte, p *uint8) {
	x := *p
	narrow = x
	a[0], a[1] = byte(uint16(x)>>8), x
	spill()
	b[0], b[1] = byte(uint16(x)>>8), x
}

//go:noinline
func putWideTwice(a, b *[2]byte, p *uint8) {
	x := *p
	a[0], a[1] = byte(uint64(x)>>8), x
	spill()
	b[0], b[1] = byte(uint64(x)>>8), x
}

//go:noinline
func lowHalf(p *[4]byte) uint16 {
	x := uint16(p[3]) | uint16(p[2])<<8 | uint16(uint32(p[1])<<16) | uint16(uint32(p[0])<<24)
	if spill(); never {
		return 0
	}
	return x
}

func main() {
	var a, b, c [2]byte
	five := uint8(5)
	putTwice(&a, &b, &five)
	putWideTwice(&a, &c, &five)
	println("AMD64:1854 got", b[1], "right", 5)
	println("ARM64:2880 got", c[1], "right", 5)
	println("ARM64:2268 got", lowHalf(&[4]byte{1, 2, 3, 4}), "right", 0x304)
}
