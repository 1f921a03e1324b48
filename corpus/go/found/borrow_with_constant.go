// Fails with go1.26.3 on mips64le.
// Verdict: wrong
package main

import "math/bits"

//go:noinline
func f(x uint64, y uint64) uint64 {
	v4 := uint64(0xffffffff80000000)
	v5r0, _ := bits.Sub64(x, v4, y)
	return v5r0
}

func main() {
	println("got", f(0, 0), "want", uint64(0x80000000))
}
