// Fails with go1.26.3 on loong64.
// Verdict: dies
package main

import "math/bits"

//go:noinline
func f() uint32 {
	v2 := uint32(1)
	return uint32(0) << bits.Reverse32(v2)
}

func main() {
	println("want the call to return")
	f()
	println("it returned")
}
