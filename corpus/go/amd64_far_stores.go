// Two stores, 4 GiB apart, that Go 1.26.3 takes for neighbours on amd64.
package main

import "unsafe"

//go:noinline
func clearEnds(middle unsafe.Pointer) {
	*(*int64)(unsafe.Add(middle, 1<<31-8)) = 0
	*(*int64)(unsafe.Add(middle, -1<<31)) = 0
}

func main() {
	space := make([]byte, 1<<32+16) // Only its ends are touched.
	space[0] = 7
	clearEnds(unsafe.Pointer(&space[1<<31]))
	println("AMD64:1402 got", space[0], "right", 0)
}
