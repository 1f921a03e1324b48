// Rewrites terms so that those which are equal for plain reasons become one node.
#include "oracle/smt/simplify.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "backend/lang/term_arithmetic.h"
#include "oracle/smt/linear.h"

namespace assay {
namespace {

using enum TermKind;

bool is_extension(const TermNode& node) { return node.kind == ZeroExtend || node.kind == SignExtend; }

Term commuted(Logic& logic, TermKind kind, Term x, Term y) {
  return logic.binary(kind, std::min(x, y), std::max(x, y));
}

Term simplify_equal(Logic& logic, Term x, Term y) {
  if (logic.is_constant(x)) std::swap(x, y);
  const TermNode left = logic[x], right = logic[y];
  if (is_extension(left)) {
    const Term narrow = left.operands()[0];
    if (logic.is_constant(y)) {
      const Term cut = logic.fit(y, logic.width(narrow));
      return logic.make(left.kind, left.width, {cut}) == y ? simplify_equal(logic, narrow, cut) : logic.boolean(false);
    }
    if (right.kind == left.kind && logic.width(right.operands()[0]) == logic.width(narrow)) {
      return simplify_equal(logic, narrow, right.operands()[0]);
    }
  }
  if (left.width > 1 && left.width <= 64) {
    LinearSum difference(logic, left.width);
    if (difference.add(x).subtract(y).coefficients().empty()) return logic.boolean(difference.constant() == 0);
  }
  return commuted(logic, Equal, x, y);
}

// Looks through shifts and masks, so that a field that was packed comes out as it went in.
Term simplify_extract(Logic& logic, Term x, unsigned from, unsigned width, unsigned depth = 6) {
  const TermNode whole = logic[x];
  const Term first = whole.operand_storage[0], second = whole.operand_storage[1];
  const auto inner = [&](Term term, unsigned start) { return simplify_extract(logic, term, start, width, depth - 1); };
  if (depth == 0) return logic.bits_at(x, from, width);
  if (whole.kind == And || whole.kind == Or || whole.kind == Xor) {
    const Term a = inner(first, from), b = inner(second, from);
    if (logic.is_constant(a) || logic.is_constant(b)) return logic.binary(whole.kind, a, b);
  } else if (whole.kind >= ShiftLeft && whole.kind <= ShiftRightSigned && logic.is_constant(second) &&
             logic[second].immediate < whole.width) {
    const unsigned count = logic[second].immediate;
    if (whole.kind != ShiftLeft && from + count + width <= whole.width) return inner(first, from + count);
    if (whole.kind == ShiftLeft && from >= count) return inner(first, from - count);
    if (whole.kind == ShiftLeft && from + width <= count) return logic.constant(width, 0);
  }
  return logic.bits_at(x, from, width);
}

Term simplify_concat(Logic& logic, Term x, Term y) {
  const TermNode high = logic[x], low = logic[y];
  if (high.kind != Extract || low.kind != Extract || high.operands()[0] != low.operands()[0] ||
      high.immediate != low.immediate + low.width) {
    return logic.binary(Concat, x, y);
  }
  return logic.bits_at(low.operands()[0], low.immediate, high.width + low.width);
}

// high<<k | low, where low has k bits, is a concatenation. So is their sum.
Term simplify_join(Logic& logic, TermKind kind, Term x, Term y) {
  if (logic[y].kind == ShiftLeft) std::swap(x, y);
  const TermNode high = logic[x], low = logic[y];
  if (high.kind != ShiftLeft || low.kind != ZeroExtend ||
      !logic.is_constant(high.operands()[1], logic.width(low.operands()[0]))) {
    return commuted(logic, kind, x, y);
  }
  return simplify_concat(logic, logic.fit(high.operands()[0], high.width - logic.width(low.operands()[0])),
                         low.operands()[0]);
}

uint64_t sign_bit(unsigned width) { return uint64_t{1} << (width - 1); }

// The float without its outer negation or its constant's sign, and whether it had one.
std::pair<Term, bool> split_sign(Logic& logic, Term x) {
  const TermNode node = logic[x];
  const uint64_t sign = sign_bit(node.width);
  if (node.kind == Constant) return {logic.constant(node.width, node.immediate & ~sign), (node.immediate & sign) != 0};
  if (node.kind != Xor || !logic.is_constant(node.operands()[1], sign)) return {x, false};
  const auto [magnitude, negated] = split_sign(logic, node.operands()[0]);
  return {magnitude, !negated};
}

Term with_sign(Logic& logic, Term x, bool negate) {
  const auto [magnitude, negated] = split_sign(logic, x);
  return negate == negated ? magnitude
                           : logic.binary(Xor, magnitude, logic.constant(logic.width(x), sign_bit(logic.width(x))));
}

double float_value(const TermNode& constant) {
  return constant.width == 32 ? std::bit_cast<float>(static_cast<uint32_t>(constant.immediate))
                              : std::bit_cast<double>(constant.immediate);
}

// IEEE 754 defines a result as the exact one, rounded, and the sign of a product or quotient by its operands' signs.
// So signs move out, and to divide by a power of two is to multiply by its reciprocal, if that is a float.
Term simplify_product(Logic& logic, TermKind kind, Term x, Term y) {
  const auto [a, a_negated] = split_sign(logic, x);
  auto [b, b_negated] = split_sign(logic, y);
  const auto is_power_of_two = [&](Term term) {
    int exponent = 0;
    return logic.is_constant(term) && std::frexp(float_value(logic[term]), &exponent) == 0.5;
  };
  if (kind == FloatDivide && is_power_of_two(b)) {
    const unsigned width = logic.width(b);
    const Term one = logic.constant(width, width == 32 ? std::bit_cast<uint32_t>(1.0F) : std::bit_cast<uint64_t>(1.0));
    if (const Term reciprocal = logic.binary(FloatDivide, one, b); is_power_of_two(reciprocal)) {
      kind = FloatMultiply;
      b = reciprocal;
    }
  }
  return with_sign(logic, kind == FloatMultiply ? commuted(logic, kind, a, b) : logic.binary(kind, a, b),
                   a_negated != b_negated);
}

// Only zeros are equal with other bits, and only NaNs unequal with the same.
Term simplify_float_equal(Logic& logic, Term x, Term y) {
  if (logic.is_constant(x)) std::swap(x, y);
  if (logic.is_constant(y) && float_value(logic[y]) != 0 && !std::isnan(float_value(logic[y])))
    return logic.equal(x, y);
  return x == y ? logic.binary(FloatEqual, split_sign(logic, x).first, split_sign(logic, x).first)
                : commuted(logic, FloatEqual, x, y);
}

// If the conjunct says that a term fits in fewer bits: the term cut and extended again, and the term.
std::optional<std::pair<Term, Term>> round_trip(const Logic& logic, Term conjunct) {
  const TermNode& node = logic[conjunct];
  for (size_t side = 0; node.kind == Equal && side < 2; ++side) {
    const Term again = node.operands()[side], whole = node.operands()[1 - side];
    if (!is_extension(logic[again])) continue;
    const TermNode& cut = logic[logic[again].operands()[0]];
    if (cut.kind == Extract && cut.operands()[0] == whole) return std::pair(again, whole);
  }
  return std::nullopt;
}

}  // namespace

Term simplify(Logic& logic, const TermNode& node, std::span<const Term> operands) {
  if (operands.empty()) return Term::None;
  const Term x = operands[0], y = operands.size() > 1 ? operands[1] : Term::None;
  switch (node.kind) {
    case Equal: return simplify_equal(logic, x, y);
    case Extract: return simplify_extract(logic, x, node.immediate, node.width);
    case Concat: return simplify_concat(logic, x, y);
    case Or:
    case Add: return simplify_join(logic, node.kind, x, y);
    case And:
    case Xor:
    case Multiply:
    case MultiplyHighUnsigned:
    case MultiplyHighSigned: return commuted(logic, node.kind, x, y);
    case FloatAdd: return commuted(logic, FloatAdd, with_sign(logic, x, false), with_sign(logic, y, false));
    case FloatSubtract: return commuted(logic, FloatAdd, with_sign(logic, x, false), with_sign(logic, y, true));
    case FloatMultiply:
    case FloatDivide: return simplify_product(logic, node.kind, x, y);
    case FloatFusedMultiplyAdd: {
      const auto [a, a_negated] = split_sign(logic, x);
      const auto [b, b_negated] = split_sign(logic, y);
      const Term signed_factor = with_sign(logic, std::max(a, b), a_negated != b_negated);
      return logic.make(node.kind, node.width, {std::min(a, b), signed_factor, with_sign(logic, operands[2], false)});
    }
    case FloatEqual: return simplify_float_equal(logic, x, y);
    case SignedToFloat:
      return logic[x].kind == SignExtend ? logic.make(SignedToFloat, node.width, {logic[x].operands()[0]}) : Term::None;
    default: return Term::None;
  }
}

std::vector<Term> split_all(Logic& logic, std::span<const Term> formulas) {
  std::vector<Term> conjuncts;
  for (const Term formula : formulas) logic.split_conjunction(formula, conjuncts);
  const auto contradicts = [&](Term conjunct) {
    const TermNode& node = logic[conjunct];
    return logic.is_false(conjunct) || (node.kind == Not && std::ranges::count(conjuncts, node.operands()[0]) != 0);
  };
  if (std::ranges::any_of(conjuncts, contradicts)) return {logic.boolean(false)};
  return conjuncts;
}

std::vector<Term> substitute(Logic& logic, std::span<const Term> conjuncts, const std::map<Term, Term>& replacements) {
  const auto replace = [&](Term term, const TermNode& node, std::span<const Term> operands) {
    const auto found = replacements.find(term);
    return found == replacements.end() ? simplify(logic, node, operands) : found->second;
  };
  return split_all(logic, logic.rebuild(logic, conjuncts, replace));
}

// Inside the others, each conjunct is true. Only larger terms learn from one, so none proves itself.
std::vector<Term> propagate(Logic& logic, std::span<const Term> conjuncts) {
  std::map<Term, Term> known;
  for (const Term conjunct : conjuncts) {
    const TermNode node = logic[conjunct];
    known[node.kind == Not ? node.operands()[0] : conjunct] = logic.boolean(node.kind != Not);
    if (const auto same = round_trip(logic, conjunct)) known.insert(*same);
  }
  const auto learn = [&](Term term, const TermNode& node, std::span<const Term> operands) {
    if ((node.kind == Not || round_trip(logic, term)) && std::ranges::count(conjuncts, term) != 0) return Term::None;
    std::array<Term, 4> storage{};
    for (size_t i = 0; i < operands.size(); ++i) {
      const Term original = node.operands()[i];
      const bool negated = logic[original].kind == Not;
      const auto found = known.find(negated ? logic[original].operands()[0] : original);
      storage[i] = found == known.end() ? operands[i] : negated ? logic.negation(found->second) : found->second;
    }
    const std::span<const Term> learned(storage.data(), operands.size());
    if (std::ranges::equal(learned, operands)) return simplify(logic, node, operands);
    return logic.make(node.kind, node.width, learned, node.immediate);
  };
  return split_all(logic, logic.rebuild(logic, conjuncts, learn));
}

}  // namespace assay
