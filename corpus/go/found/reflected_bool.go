// Fails with go1.26.3 on riscv64.
// Verdict: wrong
package main

import "reflect"

var f1Body = reflect.ValueOf(func() bool { return false })
var f1 = reflect.MakeFunc(f1Body.Type(), f1Body.Call).Interface().(func() bool)

//go:noinline
func f(x uint32) bool {
	v2r0 := f1()
	return !v2r0
}

func main() {
	println("got", f(261), "want", true)
}
