// Go 1.26.3 on loong64 computes z - x*y as -(x*y - z), which has the wrong sign where it is zero.
package main

import "math"

//go:noinline
func difference(x, y, z float64) float64 { return z - x*y }

//go:noinline
func negated(x, y, z float64) float64 { return -(x * y) - z }

func main() {
	println("LOONG64:767 got", math.Signbit(difference(1, 1, 1)), "right", false)
	println("LOONG64:774 got", math.Signbit(negated(1, 1, -1)), "right", false)
}
