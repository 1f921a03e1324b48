// The parts of Go's math, math/bits and math/big that rules and meanings may use. Names that start with _ are
// primitives (builtins.cpp).

const (
	math.MinInt8, math.MaxInt8, math.MaxUint8 = -1 << 7, 1<<7 - 1, 1<<8 - 1
	math.MinInt16, math.MaxInt16, math.MaxUint16 = -1 << 15, 1<<15 - 1, 1<<16 - 1
	math.MinInt32, math.MaxInt32, math.MaxUint32 = -1 << 31, 1<<31 - 1, 1<<32 - 1
	math.MinInt64, math.MaxInt64, math.MaxUint64 = -1 << 63, 1<<63 - 1, 1<<64 - 1
	math.MinInt, math.MaxInt, math.MaxUint = math.MinInt64, math.MaxInt64, math.MaxUint64
)
const math.MaxFloat32, math.SmallestNonzeroFloat32 = 0x1p128 - 0x1p104, 0x1p-149
const math.MaxFloat64, math.SmallestNonzeroFloat64 = 0x1p1024 - 0x1p971, 0x1p-1074

func math.Float32bits(x float32) uint32 { return _castBits[uint32](x) }
func math.Float64bits(x float64) uint64 { return _castBits[uint64](x) }
func math.Float32frombits(b uint32) float32 { return _castBits[float32](b) }
func math.Float64frombits(b uint64) float64 { return _castBits[float64](b) }
func math.NaN() float64 { return math.Float64frombits(0x7ff8000000000001) }
func math.Inf(sign int) float64 { return math.Float64frombits(choose(sign < 0, uint64(0xfff), 0x7ff) << 52) }
func math.IsNaN(x float64) bool { return x != x }
func math.IsInf(x float64, sign int) bool { return sign >= 0 && x == math.Inf(1) || sign <= 0 && x == math.Inf(-1) }
func math.Signbit(x float64) bool { return _castBits[int64](x) < 0 }
func math.Abs(x float64) float64 { return _castBits[float64](_castBits[uint64](x) & math.MaxInt64) }
func math.Copysign(x, sign float64) float64 {
	return _castBits[float64](_castBits[int64](x)&math.MaxInt64 | _castBits[int64](sign)&math.MinInt64)
}
func math.Sqrt(x float64) float64 { return sqrt(x) }
func math.FMA(x, y, z float64) float64 { return fma(x, y, z) }
func math.Floor(x float64) float64 { return _roundDown(x) }
func math.Ceil(x float64) float64 { return _roundUp(x) }
func math.Trunc(x float64) float64 { return _roundToZero(x) }
func math.Round(x float64) float64 { return _roundAway(x) }
func math.RoundToEven(x float64) float64 { return _roundToEven(x) }

// Unlike min and max, these let an infinity win over a NaN.
func math.Min(x, y float64) float64 { return choose(math.IsInf(x, -1) || math.IsInf(y, -1), math.Inf(-1), min(x, y)) }
func math.Max(x, y float64) float64 { return choose(math.IsInf(x, 1) || math.IsInf(y, 1), math.Inf(1), max(x, y)) }

// What config.ctxt.Arch has.
type linkContext struct{ Arch linkArch }
type linkArch struct {
	ByteOrder byteOrder
	Alignment int8
}
type byteOrder struct{ isBig bool }

const bits.UintSize = 64

func bits.LeadingZeros8(x uint8) int { return int(_leadingZeros(x)) }
func bits.TrailingZeros8(x uint8) int { return int(_trailingZeros(x)) }
func bits.OnesCount8(x uint8) int { return int(_popCount(x)) }
func bits.Len8(x uint8) int { return 8 - int(_leadingZeros(x)) }
func bits.Reverse8(x uint8) uint8 { return _reverseBits(x) }
func bits.RotateLeft8(x uint8, k int) uint8 { return _rotateLeft(x, uint8(k)) }

func bits.LeadingZeros16(x uint16) int { return int(_leadingZeros(x)) }
func bits.TrailingZeros16(x uint16) int { return int(_trailingZeros(x)) }
func bits.OnesCount16(x uint16) int { return int(_popCount(x)) }
func bits.Len16(x uint16) int { return 16 - int(_leadingZeros(x)) }
func bits.Reverse16(x uint16) uint16 { return _reverseBits(x) }
func bits.RotateLeft16(x uint16, k int) uint16 { return _rotateLeft(x, uint16(k)) }
func bits.ReverseBytes16(x uint16) uint16 { return _reverseBytes(x) }

func bits.LeadingZeros32(x uint32) int { return int(_leadingZeros(x)) }
func bits.TrailingZeros32(x uint32) int { return int(_trailingZeros(x)) }
func bits.OnesCount32(x uint32) int { return int(_popCount(x)) }
func bits.Len32(x uint32) int { return 32 - int(_leadingZeros(x)) }
func bits.Reverse32(x uint32) uint32 { return _reverseBits(x) }
func bits.RotateLeft32(x uint32, k int) uint32 { return _rotateLeft(x, uint32(k)) }
func bits.ReverseBytes32(x uint32) uint32 { return _reverseBytes(x) }

func bits.LeadingZeros64(x uint64) int { return int(_leadingZeros(x)) }
func bits.TrailingZeros64(x uint64) int { return int(_trailingZeros(x)) }
func bits.OnesCount64(x uint64) int { return int(_popCount(x)) }
func bits.Len64(x uint64) int { return 64 - int(_leadingZeros(x)) }
func bits.Reverse64(x uint64) uint64 { return _reverseBits(x) }
func bits.RotateLeft64(x uint64, k int) uint64 { return _rotateLeft(x, uint64(k)) }
func bits.ReverseBytes64(x uint64) uint64 { return _reverseBytes(x) }

func bits.LeadingZeros(x uint) int { return int(_leadingZeros(x)) }
func bits.TrailingZeros(x uint) int { return int(_trailingZeros(x)) }
func bits.OnesCount(x uint) int { return int(_popCount(x)) }
func bits.Len(x uint) int { return 64 - int(_leadingZeros(x)) }
func bits.Reverse(x uint) uint { return _reverseBits(x) }
func bits.RotateLeft(x uint, k int) uint { return _rotateLeft(x, uint(k)) }
func bits.ReverseBytes(x uint) uint { return _reverseBytes(x) }

func bits.Add32(x, y, carry uint32) (uint32, uint32) {
	return x + y + carry, uint32((uint33(x) + uint33(y) + uint33(carry)) >> 32)
}
func bits.Sub32(x, y, borrow uint32) (uint32, uint32) {
	return x - y - borrow, uint32((uint33(x) - uint33(y) - uint33(borrow)) >> 32)
}
func bits.Mul32(x, y uint32) (uint32, uint32) { return mulHigh(x, y), x * y }
func bits.Div32(hi, lo, y uint32) (uint32, uint32) {
	if y <= hi {
		panic("the quotient does not fit")
	}
	x := uint64(hi)<<32 | uint64(lo)
	return uint32(x / uint64(y)), uint32(x % uint64(y))
}

func bits.Add64(x, y, carry uint64) (uint64, uint64) {
	return x + y + carry, uint64((uint65(x) + uint65(y) + uint65(carry)) >> 64)
}
func bits.Sub64(x, y, borrow uint64) (uint64, uint64) {
	return x - y - borrow, uint64((uint65(x) - uint65(y) - uint65(borrow)) >> 64)
}
func bits.Mul64(x, y uint64) (uint64, uint64) { return mulHigh(x, y), x * y }
func bits.Div64(hi, lo, y uint64) (uint64, uint64) {
	if y <= hi {
		panic("the quotient does not fit")
	}
	x := uint128(hi)<<64 | uint128(lo)
	return uint64(x / uint128(y)), uint64(x % uint128(y))
}

// A big.Int has 136 bits: enough for the magic numbers of 64-bit division, and few enough for a solver. A result that
// needs more is a panic, so that it is never silently wrong.
type big.Int struct{ value int136 }

func (z *big.Int) set(value int136, exact bool) *big.Int {
	if !exact {
		panic("a big.Int needs more than 136 bits")
	}
	z.value = value
	return z
}

func big.NewInt(x int64) *big.Int { return new(big.Int).SetInt64(x) }
func (z *big.Int) Set(x *big.Int) *big.Int { return z.set(x.value, true) }
func (z *big.Int) SetInt64(x int64) *big.Int { return z.set(int136(x), true) }
func (z *big.Int) SetUint64(x uint64) *big.Int { return z.set(int136(x), true) }
func (x *big.Int) magnitude() uint136 { return uint136(choose(x.value < 0, -x.value, x.value)) }
func (x *big.Int) Int64() int64 { return int64(x.value) }
func (x *big.Int) Uint64() uint64 { return uint64(x.value) }
func (x *big.Int) IsInt64() bool { return x.value == int136(int64(x.value)) }
func (x *big.Int) IsUint64() bool { return x.value == int136(uint64(x.value)) }
func (x *big.Int) BitLen() int { return 136 - int(_leadingZeros(x.magnitude())) }
func (x *big.Int) Bit(i int) uint { return uint(x.value>>i) & 1 }
func (x *big.Int) Sign() int { return x.Cmp(new(big.Int)) }
func (x *big.Int) Cmp(y *big.Int) int { return choose(x.value < y.value, -1, choose(x.value > y.value, 1, 0)) }
func (z *big.Int) Neg(x *big.Int) *big.Int { return z.Sub(new(big.Int), x) }
func (z *big.Int) Abs(x *big.Int) *big.Int { return z.set(int136(x.magnitude()), x.value != -1<<135) }
func (z *big.Int) Not(x *big.Int) *big.Int { return z.set(^x.value, true) }
func (z *big.Int) And(x, y *big.Int) *big.Int { return z.set(x.value&y.value, true) }
func (z *big.Int) Or(x, y *big.Int) *big.Int { return z.set(x.value|y.value, true) }
func (z *big.Int) Xor(x, y *big.Int) *big.Int { return z.set(x.value^y.value, true) }
func (z *big.Int) Rsh(x *big.Int, n uint) *big.Int { return z.set(x.value>>n, true) }
func (z *big.Int) Lsh(x *big.Int, n uint) *big.Int { return z.set(x.value<<n, x.value<<n>>n == x.value) }
func (z *big.Int) Rem(x, y *big.Int) *big.Int { return z.set(x.value%y.value, true) }
func (z *big.Int) Quo(x, y *big.Int) *big.Int { return z.set(x.value/y.value, x.value != -1<<135 || y.value != -1) }

func (z *big.Int) Add(x, y *big.Int) *big.Int {
	sum := x.value + y.value
	return z.set(sum, (sum < x.value) == (y.value < 0))
}

func (z *big.Int) Sub(x, y *big.Int) *big.Int {
	difference := x.value - y.value
	return z.set(difference, (difference > x.value) == (y.value < 0))
}

func (z *big.Int) Mul(x, y *big.Int) *big.Int {
	return z.set(x.value*y.value, mulHigh(x.value, y.value) == (x.value*y.value)>>135)
}

func (z *big.Int) SetBit(x *big.Int, i int, b uint) *big.Int {
	return z.set(x.value&^(1<<i)|int136(b)<<i, b <= 1 && (i < 135 || x.Bit(i) == b))
}

// Div and Mod are Euclidean: the remainder is never negative.
func (z *big.Int) Div(x, y *big.Int) *big.Int {
	quotient := new(big.Int).Quo(x, y).value
	if x.value < 0 && x.value%y.value != 0 {
		quotient -= int136(y.Sign())
	}
	return z.set(quotient, true)
}

func (z *big.Int) Mod(x, y *big.Int) *big.Int {
	remainder := x.value % y.value
	return z.set(choose(remainder < 0, remainder+int136(y.magnitude()), remainder), true)
}
