// Expands terms into polynomials whose variables are the terms that it cannot look into.
#include "oracle/smt/ring.h"

#include <algorithm>
#include <map>

#include "backend/lang/term_arithmetic.h"
#include "oracle/smt/linear.h"
#include "oracle/smt/simplify.h"

namespace assay {
namespace {

using enum TermKind;

// From a product, as its sorted factors, to a coefficient that is not zero.
using RingElement = std::map<std::vector<Term>, uint64_t>;

class Ring {
 public:
  Ring(Logic& logic, std::span<const Term> conjuncts) : logic_(logic), conjuncts_(conjuncts) {
    for (const Term conjunct : conjuncts) {
      const TermNode node = logic[conjunct];
      if (node.kind != Equal || logic.width(node.operands()[0]) > 64) continue;
      learn(node.operands()[0], node.operands()[1]);
      learn(node.operands()[1], node.operands()[0]);
    }
  }

  // Modulo 2^width, for a term that is at least so wide.
  RingElement expand(Term term, unsigned width) {
    if (const auto known = expansions_.find({term, width}); known != expansions_.end()) return known->second;
    // A definition may lead back to the term that it defines.
    expansions_[{term, width}] = variable(term);
    return expansions_[{term, width}] = compute(term, width);
  }

 private:
  static RingElement variable(Term term) { return {{{term}, 1}}; }
  static RingElement sum(RingElement x, const RingElement& y, uint64_t factor, unsigned width) {
    for (const auto& [product, coefficient] : y) {
      uint64_t& total = x[product];
      total = (total + factor * coefficient) & low_bits(width);
      if (total == 0) x.erase(product);
    }
    return x;
  }
  static RingElement number(uint64_t value, unsigned width) { return sum({}, {{{}, 1}}, value, width); }

  static bool is_remainder(const TermNode& node) {
    return node.kind == RemainderSigned || node.kind == RemainderUnsigned;
  }
  // The dividend less the remainder. A division by zero leaves the whole dividend, so this holds for it too.
  Term multiple(const TermNode& remainder) {
    const auto [x, y, z, unused] = remainder.operand_storage;
    return logic_.binary(Multiply,
                         logic_.binary(remainder.kind == RemainderSigned ? DivideSigned : DivideUnsigned, x, y), y);
  }

  void learn(Term x, Term y) {
    const TermNode node = logic_[x];
    const auto [first, second, third, fourth] = node.operand_storage;
    if (node.kind == Extract && node.immediate == 0 && logic_.is_constant(y)) low_parts_[first] = y;
    if (is_remainder(node) && logic_.is_constant(y, 0)) {
      const TermNode dividend = logic_[first];
      low_parts_[first] = multiple(node);
      if (dividend.kind == SignExtend || dividend.kind == ZeroExtend)
        low_parts_[dividend.operands()[0]] = multiple(node);
    }
    if (node.kind != And) return;
    for (const auto& [term, other] : {std::pair(first, second), std::pair(second, first)}) {
      // Either t & (t-1) == 0, or t & -t == t.
      const Term partner = y == term ? logic_.unary(Negate, term) : logic_.add(term, ~uint64_t{0});
      if ((y == term || logic_.is_constant(y, 0)) &&
          logic_.is_true(LinearSum(logic_, node.width).add(other).subtract(partner).is_zero()) && is_nonzero(term)) {
        powers_.push_back(term);
      }
    }
  }

  bool is_nonzero(Term term) {
    const std::vector<Term> at_zero = substitute(logic_, conjuncts_, {{term, logic_.constant(logic_.width(term), 0)}});
    return !at_zero.empty() && logic_.is_false(at_zero[0]);
  }

  // 1 << count: a known power of two if the count is its logarithm at every value that it may have.
  Term power(Term count) {
    const unsigned width = logic_.width(count);
    const Term shifted = logic_.binary(ShiftLeft, logic_.constant(width, 1), count);
    for (const Term known : powers_) {
      const Term candidate = logic_.fit(known, width), same = logic_.equal(shifted, candidate);
      bool always = true;
      for (unsigned bit = 0; always && bit < logic_.width(known); ++bit) {
        always =
            substitute(logic_, {&same, 1}, {{known, logic_.constant(logic_.width(known), uint64_t{1} << bit)}}).empty();
      }
      if (always) return candidate;
    }
    return shifted;
  }

  RingElement product(Term term, const RingElement& x, const RingElement& y, unsigned width) {
    constexpr size_t most_products = 64, most_factors = 8;
    if (x.size() * y.size() > most_products) return variable(term);
    RingElement result;
    for (const auto& [left, coefficient] : x) {
      for (const auto& [right, other] : y) {
        std::vector<Term> factors;
        std::ranges::merge(left, right, std::back_inserter(factors));
        if (factors.size() > most_factors) return variable(term);
        result = sum(std::move(result), {{factors, other}}, coefficient, width);
      }
    }
    return result;
  }

  RingElement compute(Term term, unsigned width) {
    const TermNode node = logic_[term];
    const auto [x, y, z, unused] = node.operand_storage;
    if (const auto known = low_parts_.find(term); known != low_parts_.end() && logic_.width(known->second) >= width) {
      return expand(known->second, width);
    }
    switch (node.kind) {
      case Constant: return number(node.immediate, width);
      case Add: return sum(expand(x, width), expand(y, width), 1, width);
      case Subtract: return sum(expand(x, width), expand(y, width), ~uint64_t{0}, width);
      case Negate: return sum({}, expand(x, width), ~uint64_t{0}, width);
      case Not: return sum(number(~uint64_t{0}, width), expand(x, width), ~uint64_t{0}, width);
      case Multiply: return product(term, expand(x, width), expand(y, width), width);
      case RemainderSigned:
      case RemainderUnsigned: return sum(expand(x, width), expand(multiple(node), width), ~uint64_t{0}, width);
      case ShiftLeft:
        if (node.width > 64 || logic_.is_constant(x, 1)) break;
        return product(term, expand(x, width), expand(power(y), width), width);
      case Select:
        if (RingElement either = expand(y, width); either == expand(z, width)) return either;
        break;
      case Extract:
        if (node.immediate == 0) return expand(x, width);
        break;
      case Concat:
        if (logic_.width(y) >= width) return expand(y, width);
        break;
      case ZeroExtend:
      case SignExtend:
        if (logic_.width(x) >= width) return expand(x, width);
        return variable(
            extensions_.try_emplace({node.kind, logic_.width(x), expand(x, logic_.width(x))}, term).first->second);
      default: break;
    }
    return variable(term);
  }

  Logic& logic_;
  std::span<const Term> conjuncts_;
  std::vector<Term> powers_;        // Of two.
  std::map<Term, Term> low_parts_;  // What a term equals, in as many of its low bits as that has.
  std::map<std::pair<Term, unsigned>, RingElement> expansions_;
  // Extensions of equal terms are one variable. Only as many of its bits count as the ring has.
  std::map<std::tuple<TermKind, unsigned, RingElement>, Term> extensions_;
};

}  // namespace

bool refute_in_ring(Logic& logic, std::span<const Term> conjuncts) {
  Ring ring(logic, conjuncts);
  return std::ranges::any_of(conjuncts, [&](Term conjunct) {
    if (logic[conjunct].kind != Not) return false;
    const TermNode equal = logic[logic[conjunct].operands()[0]];
    if (equal.kind != Equal) return false;
    const unsigned width = logic.width(equal.operands()[0]);
    return width <= 64 && ring.expand(equal.operands()[0], width) == ring.expand(equal.operands()[1], width);
  });
}

}  // namespace assay
