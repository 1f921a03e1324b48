// Short names for the terms that formulas are made of.
#pragma once

#include "backend/lang/term.h"

namespace assay {

class Logic : public TermGraph {
 public:
  Term negation(Term x) { return unary(TermKind::Not, x); }
  Term both(Term x, Term y) { return binary(TermKind::And, x, y); }
  Term either(Term x, Term y) { return binary(TermKind::Or, x, y); }
  Term implies(Term x, Term y) { return either(negation(x), y); }
  Term equal(Term x, Term y) { return binary(TermKind::Equal, x, y); }
  Term equal(Term x, uint64_t y) { return equal(x, constant(width(x), y)); }
  Term differ(Term x, Term y) { return negation(equal(x, y)); }
  Term nonzero(Term x) { return negation(equal(x, 0)); }
  Term below(Term x, Term y) { return binary(TermKind::LessUnsigned, x, y); }
  Term below(Term x, uint64_t y) { return below(x, constant(width(x), y)); }
  Term at_most(Term x, Term y) { return negation(below(y, x)); }
  Term negative(Term x) { return binary(TermKind::LessSigned, x, constant(width(x), 0)); }
  Term add(Term x, Term y) { return binary(TermKind::Add, x, y); }
  Term add(Term x, uint64_t y) { return add(x, constant(width(x), y)); }
  Term subtract(Term x, Term y) { return binary(TermKind::Subtract, x, y); }
  Term fit(Term x, unsigned bits) { return resize(x, bits, false); }
  Term bits_at(Term x, unsigned from, unsigned count) { return make(TermKind::Extract, count, {x}, from); }
  Term is_nan(Term x) { return negation(binary(TermKind::FloatEqual, x, x)); }
  // 1 << exponent, for an exponent of two bits, with no shift for the ladder to split on.
  Term small_power(Term exponent) {
    const auto number = [&](uint64_t value) { return constant(4, value); };
    const Term odd = fit(exponent, 1), low = select(odd, number(2), number(1)),
               high = select(odd, number(8), number(4));
    return fit(select(bits_at(exponent, 1, 1), high, low), 64);
  }
  Term is_aligned(Term x, Term alignment);  // To 1, 2, 4 or 8 bytes.
  bool is_true(Term x) const { return is_constant(x, 1); }
  bool is_false(Term x) const { return is_constant(x, 0); }

  // Copies terms from a graph, which may be this one. `copy` gets each term, its node and its copied operands, and
  // returns the copy, or Term::None for the same node on those operands.
  using Copy = std::function<Term(Term term, const TermNode& node, std::span<const Term> operands)>;
  std::vector<Term> rebuild(const TermGraph& from, std::span<const Term> roots, const Copy& copy);

  // Appends the terms whose conjunction is `formula`.
  void split_conjunction(Term formula, std::vector<Term>& conjuncts);
};

}  // namespace assay
