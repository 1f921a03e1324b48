// Fails with go1.26.3 on mipsle.
// Verdict: wrong
package main

//go:noinline
func f(x int) int {
	v7, v8 := true, x
	if !(uint(x) <= 1) {
		v7, v8 = uint(x) <= 2, 1
	}
	v9 := x
	if v7 {
		v9 = v8
	}
	return v9
}

func main() {
	println("got", f(0), "want", 0)
}
