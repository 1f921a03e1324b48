// Fails with go1.26.3 on mipsle.
// Verdict: wrong
package main

import "unsafe"

//go:noinline
func f(x int64, y int64, z int64, w *float64) int64 {
	var l4 [4150]uint64
	*(*int64)(unsafe.Pointer(&l4)) = x
	*w = *(*float64)(unsafe.Pointer(&l4))
	return y * z
}

func main() {
	println("got", f(0, 0, 0, &[]float64{0}[0]), "want", int64(0))
}
