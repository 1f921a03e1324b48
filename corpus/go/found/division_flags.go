// Fails with go1.26.3 on ppc64, built with -gcflags='-N -l'.
// Verdict: dies
package main

//go:noinline
func f(x uint64) uint64 {
	v4 := x | 0xfffffffffffffffe
	return uint64((int64(x) % int64(v4)) + (int64(x) % int64(v4)))
}

func main() {
	println("want the call to return")
	f(1)
	println("it returned")
}
