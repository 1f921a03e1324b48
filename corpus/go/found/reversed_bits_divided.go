// Fails with go1.26.3 on arm64.
// Verdict: wrong
package main

import "math/bits"

//go:noinline
func f(x uint16) uint16 {
	v3 := uint8(255)
	return bits.Reverse16(x) / uint16(-(-int16(uint64(v3))))
}

func main() {
	println("got", f(1), "want", uint16(128))
}
