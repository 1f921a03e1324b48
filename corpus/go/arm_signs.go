// Tests of a sign, and a complement, that Go 1.26.3 gets wrong on arm.
package main

// Only lowering finds what this is, and only after some rounds.
func late(n uint8) int32 {
	s := "\x00\x01\x02\xf3"
	return int32(int8(s[s[s[s[n]&3]&3]&3]))
}

//go:noinline
func difference(a, b int32) bool {
	if a-b < 0 {
		return true
	}
	print()
	return false
}

//go:noinline
func constantSum() bool {
	if late(1)+0x7fffffff < 0 {
		return true
	}
	print()
	return false
}

//go:noinline
func complementOfShift() int32 { return ^(late(3) >> 1) }

func main() {
	println("ARM:691 got", difference(-1<<31, 0), "right", true)
	println("ARM:669 got", constantSum(), "right", true)
	println("ARM:1070 got", complementOfShift(), "right", 6)
}
