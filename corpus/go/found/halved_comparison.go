// Fails with go1.26.3 on s390x.
// Verdict: wrong
package main

//go:noinline
func f(x uint64) bool {
	return x/2 < 0x80000000
}

func main() {
	println("got", f(0xf33ed3be0b732638), "want", false)
}
