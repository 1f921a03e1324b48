// Multipliers for division by a constant d that is not a power of two.
//
// Let m be 2^k/d rounded up, and e = m*d - 2^k its error, so that 0 < e < d. Then x*m/2^k exceeds x/d by x*e/(d*2^k),
// and the two round down to the same integer as long as x*e < 2^k. With s = floorLog(d), e is below 2^(s+1). So for a
// dividend of n bits, k = n+s+1 always works. k = n+s, whose m fits n bits, works if the dividend has only n-1.

func needsMultiplier[T int8 | int16 | int32 | int64](d T) bool { return d&(d-1) != 0 }

func floorLog(d uint64) int64 { return int64(bits.Len64(d)) - 1 }

// 2^k/d rounded up, for k < 64.
func reciprocal(k int64, d uint64) uint64 { return (uint64(1)<<uint64(k))/d + 1 }

// 2^(64+s)/d rounded up, for 2^s < d.
func wideReciprocal(s int64, d uint64) uint64 {
	quotient, _ := bits.Div64(uint64(1)<<uint64(s), 0, d)
	return quotient + 1
}

// m for k = n+s.
func multiplier32(d uint32) uint32 { return uint32(reciprocal(32+floorLog(uint64(d)), uint64(d))) }
func multiplier64(d uint64) uint64 { return wideReciprocal(floorLog(d), d) }

// m - 2^n for k = n+s+1, which is 2^n * (2^(s+1) - d) / d rounded up.
func longMultiplier32(d uint32) uint32 {
	excess := uint64(2)<<uint64(floorLog(uint64(d))) - uint64(d)
	return uint32(excess<<32/uint64(d) + 1)
}

func longMultiplier64(d uint64) uint64 {
	quotient, _ := bits.Div64(uint64(2)<<uint64(floorLog(d))-d, 0, d)
	return quotient + 1
}
