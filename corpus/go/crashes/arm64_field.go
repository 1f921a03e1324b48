// Go 1.26.3 does not compile this for arm64: rule 1647 makes a bit field of negative width, and the compiler panics.
package main

//go:noinline
func shifted(x int64) int64 { return int64(int8(x<<10)) >> 2 }

func main() { println("ARM64:1647 got", shifted(1), "right", 0) }
