// A function made by reflection sets only the low byte of the register that holds a bool, and Go 1.26.3 reads all of
// it. On riscv64 and loong64, each where its rules are named.
package main

import "reflect"

//go:noinline
func not(f func(int) bool) bool { return !f(256) }

//go:noinline
func equal(f func(int) bool, b bool) bool { return f(256) == b }

//go:noinline
func unequal(f func(int) bool, b bool) bool { return f(256) != b }

//go:noinline
func choose(f func(int) bool, x int) int {
	if f(256) {
		x = 0
	}
	return x + 1
}

func main() {
	var no func(int) bool
	body := func([]reflect.Value) []reflect.Value { return []reflect.Value{reflect.ValueOf(false)} }
	no = reflect.MakeFunc(reflect.TypeOf(no), body).Interface().(func(int) bool)
	println("RISCV64:461 got", not(no), "right", true)
	println("RISCV64:459 got", equal(no, false), "right", true)
	println("RISCV64:460 got", unequal(no, false), "right", false)
	println("LOONG64:525 got", choose(no, 6), "right", 7)
}
