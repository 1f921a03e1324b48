// Fails with go1.26.3 on ppc64le.
// Verdict: wrong
package main

//go:noinline
func f(x bool, y int) int {
	v7 := "jgv\xf1"
	if x {
		v7 = "\x05znh"
	}
	v9 := y & 1
	v11 := 0
	if uint(v9) <= uint(len(v7)) {
		v11 = v9
	}
	return v11
}

func main() {
	println("got", f(true, 1), "want", 1)
}
