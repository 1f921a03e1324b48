// What a Go programmer writes to get each op.
#include "fuzz/go/op_spelling.h"

#include <absl/strings/ascii.h>

#include <string>

namespace assay {
namespace {

struct Spelling {
  std::string_view name;  // With # for each size.
  std::string_view pattern;
};

constexpr Spelling spellings[] = {
    {"Add#", "$0 + $1"},
    {"Sub#", "$0 - $1"},
    {"Mul#", "$0 * $1"},
    {"And#", "$0 & $1"},
    {"Or#", "$0 | $1"},
    {"Xor#", "$0 ^ $1"},
    {"Neg#", "-$0"},
    {"Com#", "^$0"},
    {"Div#", "$s0 / $s1"},
    {"Div#u", "$u0 / $u1"},
    {"Mod#", "$s0 % $s1"},
    {"Mod#u", "$u0 % $u1"},
    {"Lsh#x#", "$0 << $u1"},
    {"Rsh#x#", "$s0 >> $u1"},
    {"Rsh#Ux#", "$u0 >> $u1"},
    {"Eq#", "$0 == $1"},
    {"Neq#", "$0 != $1"},
    {"Less#", "$s0 < $s1"},
    {"Leq#", "$s0 <= $s1"},
    {"Less#U", "$u0 < $u1"},
    {"Leq#U", "$u0 <= $u1"},

    {"Ctz#", "bits.TrailingZeros#($u0)"},
    {"Ctz#NonZero", "bits.TrailingZeros#($u0)"},
    {"BitLen#", "bits.Len#($u0)"},
    {"PopCount#", "bits.OnesCount#($u0)"},
    {"BitRev#", "bits.Reverse#($u0)"},
    {"Bswap#", "bits.ReverseBytes#($u0)"},
    {"RotateLeft#", "bits.RotateLeft#($u0, int($u1))"},
    {"Hmul#", "high#($s0, $s1)"},
    {"Hmul#u", "high#u($u0, $u1)"},
    {"Mul#uhilo", "bits.Mul#($u0, $u1)"},
    {"Mul#uover", "$u0 * $u1, high#u($u0, $u1) != 0"},
    {"Avg#u", "$u0&$u1 + ($u0^$u1)>>1"},
    {"Add#carry", "bits.Add#($u0, $u1, $u2)"},
    {"Sub#borrow", "bits.Sub#($u0, $u1, $u2)"},
    {"Min#", "min#($s0, $s1)"},
    {"Max#", "^min#(^$s0, ^$s1)"},
    {"Min#u", "min#u($u0, $u1)"},
    {"Max#u", "^min#u(^$u0, ^$u1)"},

    {"SignExt#to#", "$s0"},
    {"ZeroExt#to#", "$u0"},
    {"Trunc#to#", "$0"},
    {"Int#Make", "uint64($u0)<<32 | uint64($u1)"},
    {"Int#Hi", "$u0 >> 32"},
    {"Int#Lo", "$u0"},
    {"Signmask", "-int32(number($s0 < 0))"},
    {"Zeromask", "-int32(number($0 != 0))"},
    {"Slicemask", "-int(number($s0 > 0))"},
    {"IsInBounds", "$u0 < $u1"},
    {"IsSliceInBounds", "$u0 <= $u1"},

    {"Not", "!$0"},
    {"AndB", "$0 && $1"},
    {"OrB", "$0 || $1"},
    {"EqB", "$0 == $1"},
    {"NeqB", "$0 != $1"},
    {"CvtBoolToUint#", "number($0)"},

    {"Add#F", "$0 + $1"},
    {"Sub#F", "$0 - $1"},
    {"Mul#F", "float#($0 * $1)"},  // The conversion keeps Go from fusing it with an addition.
    {"Div#F", "float#($0 / $1)"},  // Go may turn it into a product.
    {"Neg#F", "-$0"},
    {"Round#F", "float#($0)"},
    {"Min#F", "minFloat(float64($0), float64($1))"},
    {"Max#F", "-minFloat(-float64($0), -float64($1))"},
    {"Eq#F", "$0 == $1"},
    {"Neq#F", "$0 != $1"},
    {"Less#F", "$0 < $1"},
    {"Leq#F", "$0 <= $1"},
    {"Cast#Fto#", "math.Float#bits($0)"},
    {"Cast#to#F", "math.Float#frombits($u0)"},
    {"Cvt#to#F", "$s0"},
    {"Cvt#Uto#F", "$u0"},
    {"Cvt#Fto#F", "$0"},
    {"Cvt32Fto32", "int32($0)"},
    {"Cvt64Fto32", "int32($0)"},
    {"Cvt32Fto64", "int64($0)"},
    {"Cvt64Fto64", "int64($0)"},
    {"Cvt32Fto32U", "uint32($0)"},
    {"Cvt64Fto32U", "uint32($0)"},
    {"Cvt32Fto64U", "uint64($0)"},
    {"Cvt64Fto64U", "uint64($0)"},
    {"Float#Make", "math.Float64frombits(uint64($u0)<<32 | uint64($u1))"},
    {"Float#Hi", "math.Float64bits($0) >> 32"},
    {"Float#Lo", "math.Float64bits($0)"},
    {"Sqrt#", "math.Sqrt(float64($0))"},
    {"Sqrt", "math.Sqrt($0)"},
    {"Abs", "math.Abs($0)"},
    {"Floor", "math.Floor($0)"},
    {"Ceil", "math.Ceil($0)"},
    {"Trunc", "math.Trunc($0)"},
    {"Round", "math.Round($0)"},
    {"RoundToEven", "math.RoundToEven($0)"},
    {"Copysign", "math.Copysign($0, $1)"},
    {"FMA", "math.FMA($0, $1, $2)"},

    // The address is $p0: a pointer to the unsigned integer of the op's size.
    {"AtomicLoad8", "*$p0"},
    {"AtomicStore8", "*$p0 = $u1"},
    {"AtomicAnd#", "*$p0 &= $u1"},
    {"AtomicOr#", "*$p0 |= $u1"},
    {"AtomicLoadPtr", "atomic.LoadPointer($p0)"},
    {"AtomicLoad#", "atomic.LoadUint#($p0)"},
    {"AtomicStore#", "atomic.StoreUint#($p0, $u1)"},
    {"AtomicExchange#", "atomic.SwapUint#($p0, $u1)"},
    {"AtomicAdd#", "atomic.AddUint#($p0, $u1)"},
    {"AtomicCompareAndSwap#", "atomic.CompareAndSwapUint#($p0, $u1, $u2)"},
};

}  // namespace

std::string_view go_pattern(std::string_view op_name) {
  std::string general;
  for (const char c : op_name) {
    const bool size = absl::ascii_isdigit(c) || c == 'W';
    if (!size || !general.ends_with('#')) general += size ? '#' : c;
  }
  for (const Spelling& spelling : spellings) {
    if (spelling.name == op_name || spelling.name == general) return spelling.pattern;
  }
  return {};
}

}  // namespace assay
