// The generic integer ops as families, so that a pass can treat every width alike.
#pragma once

#include <array>
#include <bit>

#include "backend/ir/value.h"

namespace assay {

// clang-format off
enum class IntegerOp : uint8_t {
  None,
  Const, Add, Sub, Mul, And, Or, Xor, Neg, Com, Div, Mod, DivU, ModU, Lsh, Rsh, RshU,
  Eq, Neq, Less, Leq, LessU, LeqU,
  Ctz, CtzNonZero, BitLen, PopCount,
  SignExt, ZeroExt, Trunc,
};
// clang-format on

struct IntegerFamily {
  IntegerOp family;
  std::array<Op, 4> by_size;
};

// A family's first row is the one that sized_op gives.
inline constexpr IntegerFamily integer_families[] = {
// clang-format off
#define ASSAY_ROW(family, stem, suffix) \
  {IntegerOp::family, {Op::stem##8##suffix, Op::stem##16##suffix, Op::stem##32##suffix, Op::stem##64##suffix}}
#define ASSAY_PLAIN(family) ASSAY_ROW(family, family, )
#define ASSAY_SHIFTS(count) ASSAY_ROW(Lsh, Lsh, x##count), ASSAY_ROW(Rsh, Rsh, x##count), ASSAY_ROW(RshU, Rsh, Ux##count)
  ASSAY_PLAIN(Const), ASSAY_PLAIN(Add), ASSAY_PLAIN(Sub), ASSAY_PLAIN(Mul), ASSAY_PLAIN(And), ASSAY_PLAIN(Or),
  ASSAY_PLAIN(Xor), ASSAY_PLAIN(Neg), ASSAY_PLAIN(Com), ASSAY_PLAIN(Div), ASSAY_PLAIN(Mod),
  ASSAY_ROW(DivU, Div, u), ASSAY_ROW(ModU, Mod, u),
  ASSAY_SHIFTS(64), ASSAY_SHIFTS(32), ASSAY_SHIFTS(16), ASSAY_SHIFTS(8),
  ASSAY_PLAIN(Eq), ASSAY_PLAIN(Neq), ASSAY_PLAIN(Less), ASSAY_PLAIN(Leq),
  ASSAY_ROW(LessU, Less, U), ASSAY_ROW(LeqU, Leq, U),
  ASSAY_PLAIN(Ctz), ASSAY_ROW(CtzNonZero, Ctz, NonZero), ASSAY_PLAIN(BitLen), ASSAY_PLAIN(PopCount),
#undef ASSAY_SHIFTS
#undef ASSAY_PLAIN
#undef ASSAY_ROW
    // clang-format on
};

struct Resizing {
  int64_t narrow, wide;  // In bytes.
  Op sign_extend, zero_extend, truncate;
};

inline constexpr Resizing resizings[] = {
    {1, 2, Op::SignExt8to16, Op::ZeroExt8to16, Op::Trunc16to8},
    {1, 4, Op::SignExt8to32, Op::ZeroExt8to32, Op::Trunc32to8},
    {1, 8, Op::SignExt8to64, Op::ZeroExt8to64, Op::Trunc64to8},
    {2, 4, Op::SignExt16to32, Op::ZeroExt16to32, Op::Trunc32to16},
    {2, 8, Op::SignExt16to64, Op::ZeroExt16to64, Op::Trunc64to16},
    {4, 8, Op::SignExt32to64, Op::ZeroExt32to64, Op::Trunc64to32},
};

inline constexpr auto families_by_op = [] {
  std::array<IntegerOp, static_cast<size_t>(Op::GenericEnd)> table{};
  for (const IntegerFamily& row : integer_families) {
    for (const Op op : row.by_size) table[static_cast<size_t>(op)] = row.family;
  }
  for (const Resizing& row : resizings) {
    table[static_cast<size_t>(row.sign_extend)] = IntegerOp::SignExt;
    table[static_cast<size_t>(row.zero_extend)] = IntegerOp::ZeroExt;
    table[static_cast<size_t>(row.truncate)] = IntegerOp::Trunc;
  }
  return table;
}();

inline IntegerOp family_of(const Value* v) {
  return is_generic(v->op) ? families_by_op[static_cast<size_t>(v->op)] : IntegerOp::None;
}

// A shift's count is 64 bits wide. Not for the resizings.
inline Op sized_op(IntegerOp family, int64_t bytes) {
  return std::ranges::find(integer_families, family, &IntegerFamily::family)
      ->by_size[std::countr_zero(static_cast<uint64_t>(bytes))];
}

inline const Resizing& resizing(int64_t narrow, int64_t wide) {
  return *std::ranges::find_if(resizings, [&](const Resizing& r) { return r.narrow == narrow && r.wide == wide; });
}

inline bool is_integer_constant(const Value* v) { return family_of(v) == IntegerOp::Const; }
inline bool is_shift(IntegerOp family) { return family >= IntegerOp::Lsh && family <= IntegerOp::RshU; }
inline bool is_division(IntegerOp family) { return family >= IntegerOp::Div && family <= IntegerOp::ModU; }
inline bool is_comparison(IntegerOp family) { return family >= IntegerOp::Eq && family <= IntegerOp::LeqU; }

// A value as `base + offset`, where the sum wraps.
struct OffsetValue {
  Value* base;
  int64_t offset = 0;
};

inline OffsetValue split_constant(Value* v) {
  if (family_of(v) != IntegerOp::Add) return {v};
  if (is_integer_constant(v->arg(1))) return {v->arg(0), v->arg(1)->aux_int};
  if (is_integer_constant(v->arg(0))) return {v->arg(1), v->arg(0)->aux_int};
  return {v};
}

// The count of a shift by a constant below `bits`, or else -1.
inline int64_t constant_shift(const Value* shift, int64_t bits) {
  const Value* count = shift->arg(1);
  return is_integer_constant(count) && count->aux_int >= 0 && count->aux_int < bits ? count->aux_int : -1;
}

}  // namespace assay
