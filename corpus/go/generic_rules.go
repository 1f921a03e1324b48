// Faults of the generic rules. Go 1.26.3 gets the first three lines wrong on amd64, and Go 1.19.8 the last two.
package main

import "unsafe"

var rows [4][8]int64
var never bool

//go:noinline
func shift(x int64) int64 {
	var c uint64 = 1<<63 + 10
	return (x >> c & 0xff) << 3
}

// The gotos put the | in a block that Go rewrites before that of the shifts.
//
//go:noinline
func rotate(x uint64) uint64 {
	var c, d, l, r uint64 = 1<<64 - 1, 65, 0, 0
	goto start
use:
	return l | r
shifts:
	l, r = x<<c, x>>d
	if never {
		println()
	}
	goto use
start:
	goto shifts
}

//go:noinline
func before(i int) int64 {
	p := &rows[i&3]
	*p = [8]int64{}
	return *(*int64)(unsafe.Add(unsafe.Pointer(p), -8))
}

//go:noinline
func divisible(x uint16) bool { return x == 7*uint16(uint32(x)*0x9249>>18) }

func main() {
	rows[0][7] = 7
	println("generic:554 got", shift(-1), "right", 2040)
	println("generic:2097 got", rotate(5), "right", 0)
	println("generic:848 got", before(1), "right", 7)
	println("halved magic number got", divisible(7), "right", false)
}
