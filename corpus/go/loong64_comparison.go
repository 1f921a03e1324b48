// Go 1.26.3 on loong64 moves a constant across a signed comparison, though the difference may overflow.
package main

import "math/bits"

//go:noinline
func less(x, y uint64) bool {
	difference, _ := bits.Sub64(x, y, 1)
	return int64(-difference) < 21
}

func main() {
	println("LOONG64:528 got", less(1, 1<<63), "right", true)
}
