// Shifts that Go 1.26.3 gets wrong on amd64.
package main

//go:noinline
func doubled64(x uint64) uint64 { return (x + x) << 63 }

//go:noinline
func doubled32(x uint32) uint32 { return (x + x) << 31 }

//go:noinline
func funnelRight(lo, hi uint64, n uint) uint64 { return lo>>(n&63) | hi<<(-n&63) }

//go:noinline
func funnelLeft(hi, lo uint64, n uint) uint64 { return hi<<(n&63) | lo>>(-n&63) }

func main() {
	println("AMD64:912 got", doubled64(1), "right", 0)
	println("AMD64:912 got", doubled32(1), "right", 0)
	println("AMD64:831 got", funnelRight(1, 2, 0), "right", 3)
	println("AMD64:831 got", funnelLeft(1, 2, 0), "right", 3)
}
