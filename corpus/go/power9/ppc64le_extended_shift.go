// With GOPPC64=power9, Go 1.26.3 drops the zero extension of a 32-bit shift, and then makes that shift extend its sign.
package main

var never bool

// The gotos put the extension in a block that Go rewrites before that of the shift.
//
//go:noinline
func shift(x int64) uint64 {
	var y int32
	goto start
use:
	return uint64(uint32(y))
define:
	y = int32(x) << 3
	if never {
		println()
	}
	goto use
start:
	goto define
}

func main() { println("PPC64:876 got", shift(-1), "right", 0xfffffff8) }
