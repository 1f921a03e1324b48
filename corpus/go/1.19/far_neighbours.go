// Two loads, 4 GiB apart, that Go 1.19 joins into one on amd64 and arm64.
package main

import "unsafe"

func at(p unsafe.Pointer, offset int) uint16 { return uint16(*(*byte)(unsafe.Add(p, offset))) }

//go:noinline
func loadEnds(middle unsafe.Pointer) uint16 { return at(middle, 1<<31-1) | at(middle, -1<<31)<<8 }

func main() {
	space := make([]byte, 1<<32+16) // Only its ends are touched.
	space[0] = 7
	println("AMD64:1577 ARM64:1992 got", loadEnds(unsafe.Pointer(&space[1<<31])), "right", 7<<8)
}
