// What exported functions may use. A program gets those of these paragraphs that it names; each names only later ones.
package prelude

import (
	"math"
	"math/bits"
	"unsafe"
)

// An interface is two plain words here, because its table word need not be a real table.
type iface struct {
	F0 uintptr
	F1 *uint8
}

type stringHeader struct {
	data   unsafe.Pointer
	length int
}

type sliceHeader struct {
	data             unsafe.Pointer
	length, capacity int
}

const wordSize = unsafe.Sizeof(uintptr(0))

var closureContext unsafe.Pointer

func word(x int64) int { return int(x) }

func high32(x, y int32) int64 { return int64(x) * int64(y) >> 32 }

func high32u(x, y uint32) uint64 { return uint64(x) * uint64(y) >> 32 }

func high64(x, y int64) int64 { return int64(high64u(uint64(x), uint64(y))) - x>>63&y - y>>63&x }

func high64u(x, y uint64) uint64 { high, _ := bits.Mul64(x, y); return high }

func number(b bool) uint8 {
	if b {
		return 1
	}
	return 0
}

func min64(x, y int64) int64 {
	if x < y {
		return x
	}
	return y
}

func min64u(x, y uint64) uint64 {
	if x < y {
		return x
	}
	return y
}

// Unlike math.Min, and like the built-in min of newer releases, a NaN wins even over an infinity.
func minFloat(x, y float64) float64 {
	if x != x || y != y {
		return math.NaN()
	}
	return math.Min(x, y)
}
