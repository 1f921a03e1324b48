// Interval arithmetic. A result is worked out exactly and then cut to the op's own width, so overflow needs no cases.
#include "backend/passes/prove/range.h"

#include "backend/ir/function.h"

namespace assay {
namespace {

using enum Signedness;

Bounds hull(Exact a, Exact b, Exact c, Exact d) { return {std::min({a, b, c, d}), std::max({a, b, c, d})}; }

// The least number of the form 2^n - 1 that is not below this unsigned one.
Exact ones_over(Exact value) { return (Exact{1} << std::bit_width(static_cast<uint64_t>(value))) - 1; }

ValueRange product(const ValueRange& x, const Bounds& y) {
  const Bounds s = x.bounds(Signed);
  return ValueRange::wrapped(hull(s.low * y.low, s.low * y.high, s.high * y.low, s.high * y.high), x.bits());
}

ValueRange shifted(IntegerOp family, const ValueRange& x, const Bounds& count) {
  const unsigned bits = x.bits();
  const auto least = static_cast<int>(std::min<Exact>(count.low, bits));
  const auto most = static_cast<int>(std::min<Exact>(count.high, bits));
  if (family == IntegerOp::Lsh) {
    return count.high < bits ? product(x, {Exact{1} << least, Exact{1} << most}) : ValueRange::all(bits);
  }
  const Bounds b = x.bounds(family == IntegerOp::Rsh ? Signed : Unsigned);
  return ValueRange::wrapped(hull(b.low >> least, b.low >> most, b.high >> least, b.high >> most), bits);
}

// The divisor is not zero, by the op's precondition.
ValueRange divided(IntegerOp family, const ValueRange& x, const ValueRange& y) {
  const unsigned bits = x.bits();
  if (family == IntegerOp::DivU || family == IntegerOp::ModU) {
    const Bounds a = x.bounds(Unsigned), b = y.bounds(Unsigned);
    const auto quotient = [](Exact p, Exact q) { return static_cast<uint64_t>(p) / std::max<uint64_t>(q, 1); };
    if (family == IntegerOp::DivU) return ValueRange::wrapped({quotient(a.low, b.high), quotient(a.high, b.low)}, bits);
    return ValueRange::wrapped({0, std::min(a.high, std::max<Exact>(b.high - 1, 0))}, bits);
  }
  if (family == IntegerOp::Mod) {
    const Exact most = std::max<Exact>({-Exact{y.min()}, y.max(), 1}) - 1;
    return ValueRange::wrapped({std::clamp<Exact>(x.min(), -most, 0), std::clamp<Exact>(x.max(), 0, most)}, bits);
  }
  if (!y.is_non_negative()) return ValueRange::all(bits);
  const int64_t least = std::max<int64_t>(y.min(), 1), most = std::max<int64_t>(y.max(), 1);
  return ValueRange::wrapped(hull(x.min() / least, x.min() / most, x.max() / least, x.max() / most), bits);
}

// For bools too.
ValueRange bitwise(IntegerOp family, const ValueRange& x, const ValueRange& y) {
  const Bounds a = x.bounds(Unsigned), b = y.bounds(Unsigned);
  if (a.low == a.high && b.low == b.high) {
    const int64_t p = x.min(), q = y.min();
    return ValueRange::only(family == IntegerOp::And ? p & q : family == IntegerOp::Or ? p | q : p ^ q, x.bits());
  }
  if (family == IntegerOp::And) return ValueRange::wrapped({0, std::min(a.high, b.high)}, x.bits());
  const Exact least = family == IntegerOp::Or ? std::max(a.low, b.low) : 0;
  return ValueRange::wrapped({least, ones_over(std::max(a.high, b.high))}, x.bits());
}

ValueRange bit_count(IntegerOp family, const ValueRange& x, unsigned bits) {
  const Bounds b = x.bounds(Unsigned);
  const int64_t longest = std::bit_width(static_cast<uint64_t>(b.high));
  if (family == IntegerOp::BitLen)
    return ValueRange::between(std::bit_width(static_cast<uint64_t>(b.low)), longest, bits);
  if (family == IntegerOp::PopCount) return ValueRange::between(b.low != 0, longest, bits);
  const bool may_be_zero = family == IntegerOp::Ctz && b.low == 0;
  return ValueRange::between(0, may_be_zero ? x.bits() : std::max<int64_t>(longest - 1, 0), bits);
}

ValueRange extreme(const ValueRange& x, const ValueRange& y, Signedness signedness, bool least) {
  const Bounds a = x.bounds(signedness), b = y.bounds(signedness);
  return ValueRange::wrapped(least ? Bounds{std::min(a.low, b.low), std::min(a.high, b.high)}
                                   : Bounds{std::max(a.low, b.low), std::max(a.high, b.high)},
                             x.bits());
}

ValueRange range_of_other_op(const Value* v, std::span<const ValueRange> ranges, unsigned word_size) {
  const auto arg = [&](size_t i) -> const ValueRange& { return ranges[v->arg(i)->id]; };
  switch (v->op) {
    case Op::ConstBool: return ValueRange::only(v->aux_int, 8);
    case Op::Copy:
    case Op::CvtBoolToUint8: return arg(0);
    case Op::Not: return ValueRange::between(1 - arg(0).max(), 1 - arg(0).min(), 8);
    case Op::AndB: return bitwise(IntegerOp::And, arg(0), arg(1));
    case Op::OrB: return bitwise(IntegerOp::Or, arg(0), arg(1));
    case Op::NeqB: return bitwise(IntegerOp::Xor, arg(0), arg(1));
    case Op::CondSelect: return arg(2).is_constant() ? arg(arg(2).min() != 0 ? 0 : 1) : arg(0) | arg(1);
    case Op::Min64: return extreme(arg(0), arg(1), Signed, true);
    case Op::Max64: return extreme(arg(0), arg(1), Signed, false);
    case Op::Min64u: return extreme(arg(0), arg(1), Unsigned, true);
    case Op::Max64u: return extreme(arg(0), arg(1), Unsigned, false);
    case Op::Slicemask: return ValueRange::between(-1, arg(0).contains(0) ? 0 : -1, 8 * word_size);
    default: return range_of_type(v->type, word_size);
  }
}

}  // namespace

ValueRange ValueRange::wrapped(const Bounds& bounds, unsigned bits) {
  if (bounds.high < bounds.low) return none(bits);
  const ValueRange whole = all(bits);
  if (bounds.high - bounds.low >= Bounds::of_type(Unsigned, bits).high) return whole;
  const int64_t low = sign_extend(static_cast<int64_t>(bounds.low), bits / 8);
  const int64_t high = sign_extend(static_cast<int64_t>(bounds.high), bits / 8);
  return low <= high ? between(low, high, bits) : between(low, whole.max(), bits) | between(whole.min(), high, bits);
}

ValueRange ValueRange::plus(int64_t offset) const {
  const auto moved = [&](const Half& half) {
    return wrapped(Bounds{half.low, half.high} + Bounds{offset, offset}, bits_);
  };
  return moved(clear_) | moved(set_);
}

ValueRange range_of_op(const Value* v, std::span<const ValueRange> ranges, unsigned word_size) {
  const IntegerOp family = family_of(v);
  if (family == IntegerOp::None) return range_of_other_op(v, ranges, word_size);
  const auto bits = static_cast<unsigned>(8 * v->type->size(word_size));
  if (family == IntegerOp::Const) return ValueRange::only(v->aux_int, bits);

  const ValueRange& x = ranges[v->arg(0)->id];
  const ValueRange& y = ranges[v->args().back()->id];
  const auto both_ways = [&](auto&& compute) {
    return ValueRange::wrapped(compute(x.bounds(Signed), y.bounds(Signed)), bits) &
           ValueRange::wrapped(compute(x.bounds(Unsigned), y.bounds(Unsigned)), bits);
  };
  using enum IntegerOp;
  switch (family) {
    case Add: return y.is_constant() ? x.plus(y.min()) : both_ways([](Bounds a, Bounds b) { return a + b; });
    case Sub: return both_ways([](Bounds a, Bounds b) { return a - b; });
    case Neg: return both_ways([](Bounds a, Bounds) { return Bounds{0, 0} - a; });
    case Com: return both_ways([](Bounds a, Bounds) { return Bounds{-1, -1} - a; });
    case Trunc: return both_ways([](Bounds a, Bounds) { return a; });
    case SignExt: return ValueRange::between(x.min(), x.max(), bits);
    case ZeroExt: return ValueRange::wrapped(x.bounds(Unsigned), bits);
    case Mul: return product(x, y.bounds(Signed));
    case And:
    case Or:
    case Xor: return bitwise(family, x, y);
    case Ctz:
    case CtzNonZero:
    case BitLen:
    case PopCount: return bit_count(family, x, bits);
    default:
      if (is_shift(family)) return shifted(family, x, y.bounds(Unsigned));
      return is_division(family) ? divided(family, x, y) : range_of_type(v->type, word_size);
  }
}

}  // namespace assay
