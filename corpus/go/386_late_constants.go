// Constants that only lowering finds, by reading a string, and that Go 1.26.3 then shifts without their sign on 386.
package main

func half(s string) int16 { return int16(uint16(s[0]) | uint16(s[1])<<8) }
func first(s string) int8 { return int8(s[0]) }

//go:noinline
func shift16() int16 { return half("\x00\x80") >> 4 }

//go:noinline
func shift8() int8 { return first("\x80\x00") >> 4 }

func main() {
	println("386:897 got", shift16(), "right", -2048)
	println("386:898 got", shift8(), "right", -8)
}
