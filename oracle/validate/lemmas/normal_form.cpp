// Sums are flattened, constant shifts become slices and factors, and slices move toward the inputs, which drops the
// junk above a narrow value.
#include "oracle/validate/lemmas/normal_form.h"

#include <algorithm>

#include "backend/lang/term_arithmetic.h"
#include "oracle/smt/linear.h"
#include "oracle/smt/simplify.h"

namespace assay::validation {

using enum TermKind;

std::vector<Term> NormalForm::of(const TermGraph& graph, std::span<const Term> roots) {
  for (const Term term : graph.reachable(roots)) {
    has_quotient_ |= graph[term].kind == DivideUnsigned || graph[term].kind == DivideSigned;
  }
  return logic.rebuild(graph, roots, [&](Term, const TermNode& node, std::span<const Term> operands) {
    return operands.empty() ? Term::None : make(node, operands);
  });
}

Term NormalForm::binary(TermKind kind, Term x, Term y) {
  return make({.kind = kind, .operand_count = 2, .width = logic[x].width}, std::array{x, y});
}

Term NormalForm::make(const TermNode& node, std::span<const Term> operands) {
  const Term x = operands[0], y = operands.back();
  if (node.kind == Extract) return slice(x, node.immediate, node.width);
  if (node.width > 1 && node.width <= 64) {
    switch (node.kind) {
      case Add:
      case Subtract:
      case Negate: return sum(logic.make(node.kind, node.width, operands));
      case Multiply: return product(x, y);
      case MultiplyHighUnsigned: return high_product(x, y);
      case MultiplyHighSigned: {
        const Term excess = logic.add(binary(And, sign_mask(x), y), binary(And, sign_mask(y), x));
        return sum(logic.subtract(high_product(x, y), excess));
      }
      case DivideUnsigned:
      case DivideSigned: return quotient(node.kind, x, y);
      case RemainderUnsigned:
      case RemainderSigned: return remainder(node.kind, x, y);
      case ShiftLeft:
      case ShiftRightUnsigned:
      case ShiftRightSigned:
      case RotateLeft: return shift(node.kind, x, y);
      default: break;
    }
  }
  if ((node.kind == SignedToFloat || node.kind == UnsignedToFloat) && logic.width(x) <= 64)
    return to_float(x, node.kind == SignedToFloat, node.width);
  if (node.kind >= FloatAdd && node.kind <= FloatToFloat) return float_arithmetic(node, operands);
  const Term simpler = simplify(logic, node, operands);
  return simpler != Term::None ? simpler : logic.make(node.kind, node.width, operands, node.immediate);
}

Term NormalForm::sum(Term term) { return LinearSum(logic, logic.width(term)).add(term).to_term(); }

Term NormalForm::join(Term high, Term low) {
  return make(
      {.kind = Concat, .operand_count = 2, .width = static_cast<uint16_t>(logic[high].width + logic[low].width)},
      std::array{high, low});
}

Term NormalForm::sign_mask(Term x) { return logic.resize(slice(x, logic.width(x) - 1, 1), logic.width(x), true); }

// Constant factors move out, and a factor that is 0 or -1 is a mask.
Term NormalForm::product(Term x, Term y) {
  const unsigned width = logic.width(x);
  if (logic.is_constant(x) || logic.is_constant(y)) return sum(logic.binary(Multiply, x, y));
  uint64_t factor = 1;
  for (Term* operand : {&x, &y}) {
    LinearSum linear(logic, width);
    if (linear.add(*operand).constant() != 0 || linear.coefficients().size() != 1) continue;
    *operand = linear.coefficients().begin()->first;
    factor *= linear.coefficients().begin()->second;
  }
  const auto is_mask = [&](Term term) {
    return logic[term].kind == SignExtend && logic.width(logic[term].operands()[0]) == 1;
  };
  const Term rest = is_mask(x) || is_mask(y) ? logic.unary(Negate, binary(And, x, y))
                                             : logic.binary(Multiply, std::min(x, y), std::max(x, y));
  return sum(logic.binary(Multiply, rest, logic.constant(width, factor)));
}

Term NormalForm::high_product(Term x, Term y) {
  if (logic.is_constant(x)) std::swap(x, y);
  const unsigned width = logic.width(x);
  if (logic.is_constant(y, 0)) return y;
  if (logic.is_constant(y) && std::has_single_bit(logic[y].immediate)) {
    return shift(ShiftRightUnsigned, x, logic.constant(width, width - std::countr_zero(logic[y].immediate)));
  }
  return logic.binary(MultiplyHighUnsigned, std::min(x, y), std::max(x, y));
}

Term NormalForm::quotient(TermKind kind, Term x, Term y) {
  const unsigned width = logic.width(x);
  const uint64_t divisor = logic.is_constant(y) ? logic[y].immediate : 0;
  if (kind == DivideUnsigned && std::has_single_bit(divisor)) {
    return shift(ShiftRightUnsigned, x, logic.constant(width, std::countr_zero(divisor)));
  }
  if (kind == DivideSigned && std::has_single_bit(divisor) && divisor >> (width - 1) == 0) {
    const Term downward = quotient(DivideUnsigned, sum(logic.unary(Negate, x)), y);
    return logic.select(logic.negative(x), sum(logic.unary(Negate, downward)), quotient(DivideUnsigned, x, y));
  }
  const Term result = logic.binary(kind, x, y);
  if (kind == DivideSigned) {
    const Term any_negative = logic.either(logic.negative(x), logic.negative(y));
    facts.push_back(logic.either(any_negative, logic.equal(result, quotient(DivideUnsigned, x, y))));
  } else if (divisor != 0) {
    facts.push_back(logic.at_most(result, logic.constant(width, low_bits(width) / divisor)));
  }
  return result;
}

// Beside a quotient, a remainder is written with one. Alone, its range says more.
Term NormalForm::remainder(TermKind kind, Term x, Term y) {
  const bool is_signed = kind == RemainderSigned;
  if (has_quotient_ || (logic.is_constant(y) && std::has_single_bit(logic[y].immediate))) {
    if (!is_signed && !has_quotient_) return binary(And, x, logic.add(y, ~uint64_t{0}));
    return sum(logic.subtract(x, product(quotient(is_signed ? DivideSigned : DivideUnsigned, x, y), y)));
  }
  const Term result = logic.binary(kind, x, y);
  if (!is_signed) {
    facts.push_back(logic.either(logic.equal(y, 0), logic.below(result, y)));
    return result;
  }
  const Term any_negative = logic.either(logic.negative(x), logic.negative(y));
  facts.push_back(logic.either(any_negative, logic.equal(result, remainder(RemainderUnsigned, x, y))));
  return result;
}

Term NormalForm::shift(TermKind kind, Term x, Term count) {
  if (!logic.is_constant(count)) return logic.binary(kind, x, count);
  const unsigned width = logic.width(x);
  const uint64_t by = kind == RotateLeft ? logic[count].immediate % width : logic[count].immediate;
  if (by == 0) return x;
  if (by >= width) return kind == ShiftRightSigned ? sign_mask(x) : logic.constant(width, 0);
  if (kind == ShiftLeft) return product(x, logic.constant(width, uint64_t{1} << by));
  if (kind != RotateLeft) return logic.resize(slice(x, by, width - by), width, kind == ShiftRightSigned);
  const Term high = slice(x, 0, width - by);
  return join(high, slice(x, width - by, by));
}

// x*2 is x+x, x*1 is x unless that is a NaN, and so is a float32 that has been a float64.
Term NormalForm::float_arithmetic(const TermNode& node, std::span<const Term> operands) {
  Term result = simplify(logic, node, operands);
  if (result == Term::None) result = logic.make(node.kind, node.width, operands, node.immediate);
  const TermNode made = logic[result];
  if (made.kind < FloatAdd || made.kind > FloatToFloat) return result;
  Term x = made.operands()[0];
  const auto is_times = [&](double factor) {
    const uint64_t bits =
        made.width == 32 ? std::bit_cast<uint32_t>(static_cast<float>(factor)) : std::bit_cast<uint64_t>(factor);
    if (made.kind != FloatMultiply) return false;
    x = made.operands()[logic.is_constant(made.operands()[0], bits) ? 1 : 0];
    return logic.is_constant(made.operands()[0], bits) || logic.is_constant(made.operands()[1], bits);
  };
  if (is_times(2)) return binary(FloatAdd, x, x);
  const bool is_round_trip = made.kind == FloatToFloat && made.width == 32 && logic[x].kind == FloatToFloat &&
                             logic.width(logic[x].operands()[0]) == 32;
  if (is_round_trip) x = logic[x].operands()[0];
  const bool keeps_numbers = is_round_trip || is_times(1);
  if (keeps_numbers) facts.push_back(logic.implies(logic.is_nan(x), logic.is_nan(result)));
  return keeps_numbers ? logic.select(logic.is_nan(x), result, x) : result;
}

// Every conversion is from an int64. A number too large for that is halved, keeping its lowest bit for the rounding.
Term NormalForm::to_float(Term x, bool is_signed, unsigned width) {
  const Term wide = logic.resize(x, 64, is_signed);
  if (!is_signed && logic.width(x) == 64) {
    const Term one = logic.constant(64, 1), low_bit = binary(And, x, one);
    const Term half = to_float(binary(Or, low_bit, shift(ShiftRightUnsigned, x, one)), true, width);
    const Term doubled = binary(FloatAdd, half, half),
               whole = logic.select(logic.negative(x), doubled, to_float(x, true, width));
    facts.push_back(logic.at_most(whole, power_of_two(64, width)));
    return whole;
  }
  const Term result = logic.make(SignedToFloat, width, {wide});
  facts.push_back(
      logic.at_most(logic.fit(slice(result, 0, width - 1), width), power_of_two(logic.width(x) - is_signed, width)));
  facts.push_back(logic.equal(logic.negative(result), logic.negative(wide)));
  return result;
}

Term NormalForm::power_of_two(unsigned exponent, unsigned width) {
  return logic.constant(width, width == 32 ? uint64_t{127 + exponent} << 23 : uint64_t{1023 + exponent} << 52);
}

Term NormalForm::slice(Term x, unsigned from, unsigned width) {
  if (width == logic.width(x) || logic[x].operand_count == 0) return logic.bits_at(x, from, width);
  if (const auto known = slices_.find({x, from, width}); known != slices_.end()) return known->second;
  const Term result = cut(x, from, width);
  return slices_[{x, from, width}] = result;
}

bool NormalForm::is_extended_from(Term x, unsigned width, bool is_signed) {
  return logic.resize(slice(x, 0, width), logic.width(x), is_signed) == x;
}

Term NormalForm::cut(Term x, unsigned from, unsigned width) {
  const TermNode whole = logic[x];
  const auto [first, second, third, unused] = whole.operand_storage;
  const auto distribute = [&](TermKind kind) {
    const Term left = slice(first, from, width);
    return binary(kind, left, slice(second, from, width));
  };
  switch (whole.kind) {
    case Extract: return slice(first, from + whole.immediate, width);
    case Not: return logic.negation(slice(first, from, width));
    case And:
    case Or:
    case Xor: return distribute(whole.kind);
    case Select: {
      const Term yes = slice(second, from, width);
      return logic.select(first, yes, slice(third, from, width));
    }
    case Concat: {
      const unsigned low = logic.width(second);
      if (from >= low) return slice(first, from - low, width);
      if (from + width <= low) return slice(second, from, width);
      const Term high = slice(first, 0, from + width - low);
      return join(high, slice(second, from, low - from));
    }
    case ZeroExtend:
    case SignExtend: {
      const unsigned inner = logic.width(first), start = std::min(from, inner - 1);
      if (from >= inner && whole.kind == ZeroExtend) return logic.constant(width, 0);
      return logic.resize(slice(first, start, std::min(width, inner - start)), width, whole.kind == SignExtend);
    }
    case Add:
    case Subtract:
      if (from == 0) return distribute(whole.kind);
      break;
    case Negate:
      if (from == 0 && width <= 64) return sum(logic.unary(Negate, slice(first, 0, width)));
      break;
    case Multiply:
      if (from == 0) return distribute(Multiply);
      if (const Term part = cut_product(first, second, from, width); part != Term::None) return part;
      break;
    case DivideUnsigned:
    case DivideSigned:
    case RemainderUnsigned:
    case RemainderSigned: {
      const bool is_signed = whole.kind == DivideSigned || whole.kind == RemainderSigned;
      if (from == 0 && is_extended_from(first, width, is_signed) && is_extended_from(second, width, is_signed)) {
        return distribute(whole.kind);
      }
      break;
    }
    default: break;
  }
  return logic.bits_at(x, from, width);
}

// A product with a power of two is a shift. Otherwise its high half is long multiplication.
Term NormalForm::cut_product(Term x, Term y, unsigned from, unsigned width) {
  if (logic.is_constant(y) && std::has_single_bit(logic[y].immediate)) {
    const unsigned by = std::countr_zero(logic[y].immediate);
    if (from >= by) return slice(x, from - by, width);
    if (from + width <= by) return logic.constant(width, 0);
    const Term kept = slice(x, 0, from + width - by);
    return join(kept, logic.constant(by - from, 0));
  }
  if (from != 32 || width != 32) return Term::None;
  const Term x_low = slice(x, 0, 32), y_low = slice(y, 0, 32);
  const Term left = product(slice(x, 32, 32), y_low), right = product(x_low, slice(y, 32, 32));
  const Term crossed = logic.add(left, right);
  return sum(logic.add(high_product(x_low, y_low), crossed));
}

}  // namespace assay::validation
