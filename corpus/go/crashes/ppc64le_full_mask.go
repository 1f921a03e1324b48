// Go 1.26.3 does not compile this for ppc64: rule 147 cannot encode a mask of all ones, and the compiler panics.
package main

import "math/bits"

// Only lowering finds that it is -1.
func ones(b uint8) int32 { return int32((1<<40 - 1) ^ uint64(b&15)&16) }

//go:noinline
func rotate(x uint32, b uint8) int32 { return int32(bits.RotateLeft32(x, 3)) & ones(b) }

func main() { println("PPC64:147 got", rotate(1, 1), "right", 8) }
