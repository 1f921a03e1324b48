// Go 1.26.3 drops the second of two sign extensions, though the first has an unsigned type, and so is reloaded with
// zeros after a call. On arm, arm64 and ppc64.
package main

var half uint16
var word uint32

//go:noinline
func spill() {}

//go:noinline
func fromHalf(x int8) int64 {
	y := uint16(x + 1)
	half = y
	spill()
	return int64(int16(y))
}

//go:noinline
func fromWord(x int16) int64 {
	y := uint32(x + 1)
	word = y
	spill()
	return int64(int32(y))
}

func main() {
	println("ARM:541 ARM64latelower:76 PPC64:678 got", fromHalf(-2), "right", -1)
	println("ARM64latelower:83 PPC64:684 got", fromWord(-2), "right", -1)
}
