// Go 1.26.3 does not compile this for arm64: rule 1584 asks for a bit field of width 0, and the compiler panics.
package main

// Only lowering finds what this is, and only after some rounds.
func late(n uint8) uint8 {
	s := "\x00\x01\x02\xf3"
	return s[s[s[s[n]&3]&3]&3]
}

//go:noinline
func join(x, y uint32) uint32 { return x>>3&0xff | y<<(late(0)&31) }

func main() { println("ARM64:1584 got", join(8, 2), "right", 3) }
