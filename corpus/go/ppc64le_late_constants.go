// Choices on constants that only lowering finds, which Go 1.26.3 makes the wrong way round on ppc64.
package main

func zero(b uint8) uint64 { return uint64(b) & 0x100 }

//go:noinline
func pick(b, c uint8, x, y int64) int64 {
	if zero(b) >= zero(c) {
		x = y
	}
	return x
}

func one(b uint8) uint64 { return uint64(uint32((1<<40 + 1) ^ uint64(b&15)&16)) }

//go:noinline
func pickOther(b, c uint8, x, y int64) int64 {
	if uint64(b&15)&16 >= one(c) {
		x = y
	}
	return x
}

func main() {
	println("PPC64:960 got", pick(1, 2, 5, 8), "right", 8)
	println("PPC64:961 got", pickOther(1, 1, 5, 8), "right", 5)
}
