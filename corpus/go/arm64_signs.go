// Tests of a sign that Go 1.26.3 gets wrong where the sum or difference overflows, on arm64.
package main

// It is 1, but only lowering finds that out, and only after some rounds.
func one() int32 {
	s := "\x01\x02\x03\x01"
	return int32(s[s[s[s[0]&3]&3]&3])
}

//go:noinline
func constantBranch() bool {
	if one()+0x7fffffff < 0 {
		return true
	}
	print()
	return false
}

//go:noinline
func constantValue() bool { return one()+0x7fffffff < 0 }

//go:noinline
func swappedBranch(a, x, y int) bool {
	if a<<3-x*y < 0 {
		return true
	}
	print()
	return false
}

//go:noinline
func swappedValue(a, x, y int) bool { return a<<3-x*y < 0 }

func main() {
	const least = -1 << 63
	println("ARM64:1287 got", constantBranch(), "right", true)
	println("ARM64:1346 got", constantValue(), "right", true)
	println("ARM64:1322 got", swappedBranch(0, least, 1), "right", true)
	println("ARM64:1364 got", swappedValue(0, least, 1), "right", true)
}
