// Fails with go1.26.3 on arm.
// Verdict: wrong
package main

import "math"

//go:noinline
func f(x float64, y *[8][2]float32, z *[4]float32) {
	var l4 [4]float32
	var l3 [8][2]float32
	v18 := int(uint16(uint64(math.Float64bits(x))) & 1)
	l3 = *y
	l4 = [4]float32{}
	l3[0][v18]--
	*z = l4
}

func main() {
	a2 := &[4]float32{}
	f(0, &[8][2]float32{}, a2)
	println("got", math.Float32bits((*a2)[0]), "want", uint32(0))
}
