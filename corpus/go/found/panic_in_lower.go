// Fails with go1.26.3 on arm64.
// Verdict: refused
package main

import "unsafe"

var g bool
var g1 bool
var g2 uint16
var g3 uint

//go:noinline
func f(x []uint, y uint, z *bool, w *uint16, p4 *uint, p5 bool, p6 *bool, p7 int16, p8 uint16, p9 *uint64, p10 uint, p11 uint) {
	v11 := 0
	v12 := uint(0)
	v14 := uint64(0xffffffffffffffff)
	v19 := uint16(-p7)
	v20 := p8 << 10
	v21 := uintptr(v12 >> v14)
	v22 := v21 << 0
	_ = (*uint64)(nil)
	if p5 {
		_ = p9
	}
	v26 := int32(v22) <= 0
	v27 := int(v21) <= int(v22)
	v32 := int8(v20)
	*(*uint)(unsafe.Pointer(uintptr(unsafe.Pointer(*(**uint)(unsafe.Pointer(&[1][]uint{x})))) + uintptr(v11)*unsafe.Sizeof(uint(0)))) = p10
	*p6 = v27 == v26
	*z = v32 != v32/4
	*w = v19
}

func main() {
	println("want the call to return")
	f([]uint{0}, 0, &g1, &g2, &g3, true, &g, 0, 0, nil, 0, 0)
	println("it returned")
}
