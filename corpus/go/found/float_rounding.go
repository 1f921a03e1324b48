// Fails with go1.26.3 on arm.
// Verdict: wrong
package main

//go:noinline
func f(x int64) float32 {
	return float32(x)
}

func main() {
	println("got", int64(f(0x7fffffff0001)), "want", int64(1<<47))
}
