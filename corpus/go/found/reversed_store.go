// Fails with go1.26.3 on s390x.
// Verdict: refused
package main

import "math/bits"

var g uint64

//go:noinline
func f(x uint64) bool {
	g = bits.ReverseBytes64(x)
	return true
}

func main() {
	println("want the call to return")
	f(108)
	println("it returned")
}
