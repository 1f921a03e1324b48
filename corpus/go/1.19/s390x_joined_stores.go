// Stores that Go 1.19 joins on s390x, though they are not the bytes of one value in order.
package main

//go:noinline
func lowFirst(p *[2]uint32, x uint64) {
	p[0] = uint32(x)
	p[1] = uint32(x >> 32)
}

//go:noinline
func otherShifts(p *[8]byte, x uint64) {
	p[0] = byte(x)
	p[1], p[2], p[3], p[4] = byte(x>>16), byte(x>>24), byte(x>>32), byte(x>>40)
	p[5], p[6] = byte(x>>24), byte(x>>32)
	p[7] = byte(x >> 8)
}

func main() {
	var words [2]uint32
	var bytes [8]byte
	lowFirst(&words, 5)
	otherShifts(&bytes, 7<<8)
	println("S390X:1367 got", words[0], "right", 5)
	println("S390X:1426 got", bytes[7], "right", 7)
}
