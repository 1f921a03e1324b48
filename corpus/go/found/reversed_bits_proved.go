// Fails with go1.26.3 on arm64.
// Verdict: dies
package main

import "math/bits"

//go:noinline
func f(x int8, y int8) int8 {
	v5 := int8(bits.Reverse8(uint8(x)) ^ uint8(y))
	return ^v5 % (v5 | 1)
}

func main() {
	println("want the call to return")
	f(0, 0)
	println("it returned")
}
