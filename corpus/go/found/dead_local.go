// Fails with go1.26.3 on amd64.
// Verdict: wrong
package main

var g uint64

//go:noinline
func f(x uint64, y bool) {
	var l2 uint64
	v8 := &g
	if y {
		v8 = &l2
	}
	*v8 = x
}

func main() {
	f(1, false)
	println("got", g, "want", uint64(1))
}
