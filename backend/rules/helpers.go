// The helpers that a Go contributor expects in a rule, under Go's names. docs/rules.md describes the language; what
// only the compiler can answer is declared in backend/lang/host.go.

// Types.

func hasSize(t *Type, bytes int64) bool { return t.Size() == bytes }
func is8BitInt(t *Type) bool { return t.IsInteger() && hasSize(t, 1) }
func is16BitInt(t *Type) bool { return t.IsInteger() && hasSize(t, 2) }
func is32BitInt(t *Type) bool { return t.IsInteger() && hasSize(t, 4) }
func is64BitInt(t *Type) bool { return t.IsInteger() && hasSize(t, 8) }
func is32BitFloat(t *Type) bool { return t.IsFloat() && hasSize(t, 4) }
func is64BitFloat(t *Type) bool { return t.IsFloat() && hasSize(t, 8) }
func isPtr(t *Type) bool { return t.IsPtrShaped() }
func isSigned(t *Type) bool { return t.IsSigned() }

// Whether a value of one type may stand in for a value of the other.
func copyCompatibleType(t, u *Type) bool {
	return t == u || isPtr(t) && isPtr(u) || t.IsInteger() && u.IsInteger() && hasSize(t, u.Size())
}

// Ranges.

func fitsSigned(n int64, width uint) bool { return -1<<(width-1) <= n && n < 1<<(width-1) }
func fitsUnsigned(n int64, width uint) bool { return uint64(n) < 1<<width }
func is8Bit(n int64) bool { return fitsSigned(n, 8) }
func is12Bit(n int64) bool { return fitsSigned(n, 12) }
func is16Bit(n int64) bool { return fitsSigned(n, 16) }
func is20Bit(n int64) bool { return fitsSigned(n, 20) }
func is32Bit(n int64) bool { return fitsSigned(n, 32) }
func isU8Bit(n int64) bool { return fitsUnsigned(n, 8) }
func isU12Bit(n int64) bool { return fitsUnsigned(n, 12) }
func isU16Bit(n int64) bool { return fitsUnsigned(n, 16) }
func isU32Bit(n int64) bool { return fitsUnsigned(n, 32) }

// Whether the sum, read as unsigned, carries.
func uaddOvf(a, b int64) bool { return uint64(a) > ^uint64(b) }

// Whether [a, a+m) and [b, b+n) meet.
func overlap(a, m, b, n int64) bool { return b <= a && a < b+n || a <= b && b < a+m }

// Bits.

func b2i(b bool) int64 { return choose(b, int64(1), 0) }
func b2i32(b bool) int32 { return choose(b, int32(1), 0) }

func oneBit[T any](x T) bool { return x != 0 && x&-x == x }
func isPowerOfTwo[T any](x T) bool { return x > 0 && x&-x == x }
func isUnsignedPowerOfTwo[T uint8 | uint16 | uint32 | uint64](x T) bool { return oneBit(x) }
func isUint32PowerOfTwo(x int64) bool { return oneBit(uint32(x)) }
func isUint64PowerOfTwo(x int64) bool { return oneBit(x) }

// The number of trailing ones.
func nto(x int64) int64 { return int64(ntz64(^x)) }

// At each width: the numbers of leading and trailing zeros, and the position of the highest one, or -1.

func nlz8(x int8) int { return bits.LeadingZeros8(uint8(x)) }
func ntz8(x int8) int { return bits.TrailingZeros8(uint8(x)) }
func log8(x int8) int64 { return int64(7 - nlz8(x)) }
func log8u(x uint8) int64 { return log8(int8(x)) }
func oneBit8(x int8) bool { return oneBit(x) }
func isPowerOfTwo8(x int8) bool { return isPowerOfTwo(x) }

func nlz16(x int16) int { return bits.LeadingZeros16(uint16(x)) }
func ntz16(x int16) int { return bits.TrailingZeros16(uint16(x)) }
func log16(x int16) int64 { return int64(15 - nlz16(x)) }
func log16u(x uint16) int64 { return log16(int16(x)) }
func oneBit16(x int16) bool { return oneBit(x) }
func isPowerOfTwo16(x int16) bool { return isPowerOfTwo(x) }

func nlz32(x int32) int { return bits.LeadingZeros32(uint32(x)) }
func ntz32(x int32) int { return bits.TrailingZeros32(uint32(x)) }
func log32(x int32) int64 { return int64(31 - nlz32(x)) }
func log32u(x uint32) int64 { return log32(int32(x)) }
func oneBit32(x int32) bool { return oneBit(x) }
func isPowerOfTwo32(x int32) bool { return isPowerOfTwo(x) }

func nlz64(x int64) int { return bits.LeadingZeros64(uint64(x)) }
func ntz64(x int64) int { return bits.TrailingZeros64(uint64(x)) }
func log64(x int64) int64 { return int64(63 - nlz64(x)) }
func log64u(x uint64) int64 { return log64(int64(x)) }
func oneBit64(x int64) bool { return oneBit(x) }
func isPowerOfTwo64(x int64) bool { return isPowerOfTwo(x) }

func log2uint32(x int64) int64 { return log32(int32(x)) }

// Whether c and 1/c are both normal powers of two, so that dividing by one is multiplying by the other.
func reciprocalExact32(c float32) bool { return isInvertiblePower(uint64(math.Float32bits(c)), 23, 0xff) }
func reciprocalExact64(c float64) bool { return isInvertiblePower(math.Float64bits(c), 52, 0x7ff) }
func isInvertiblePower(pattern uint64, fractionBits uint, exponentMask uint64) bool {
	exponent := pattern >> fractionBits & exponentMask
	return pattern<<(64-fractionBits) == 0 && 0 < exponent && exponent < exponentMask-1
}

// Values.

func shiftIsBounded(shift *Value) bool { return shift.AuxInt != 0 }
func DivisionNeedsFixUp(division *Value) bool { return division.AuxInt == 0 }
func canMergeLoadClobber(target, load, x *Value) bool { return x.Uses == 1 && canMergeLoad(target, load) }

// The rewriter removes dead values itself, so these have nothing to do.
func clobber(dead ...*Value) bool { return true }
func clobberIfDead(dead *Value) bool { return true }

// The target.

func canLoadUnaligned(c *Config) bool { return c.unalignedOK }

// Whether a value of the type fits in one register.
func registerizable(b *Block, t *Type) bool {
	return t.IsBoolean() || t.IsFloat() || (t.IsInteger() || isPtr(t)) && t.Size() <= config.RegSize
}

// The widest access, up to a word, that keeps to the alignment.
func moveSize(alignment int64, c *Config) int64 {
	sizes := alignment | c.PtrSize
	return sizes & -sizes
}

// Symbols.

func canMergeSym(s, t Sym) bool { return s == nil || t == nil }
func mergeSym(s, t Sym) Sym {
	if !canMergeSym(s, t) {
		panic("an op has room for one symbol")
	}
	return choose(s == nil, t, s)
}

// read8 and the others give what a load would only inside the symbol: isReadOnly tests for that.
func symIsRO(s Sym) bool { return isReadOnly(s, 0, symSize(s)) }
