// Reads bit-vector terms as integer polynomials, in one case of a proof.
//
// A term of w bits is a polynomial that is congruent to it modulo 2^w, so addition and multiplication are exact. Where
// its value matters, the number of times that it wraps is proved, or split on, or else made a variable. Nothing is
// taken on trust not to overflow, and a term with no polynomial is a fresh variable.
#pragma once

#include <functional>

#include "backend/lang/term.h"
#include "oracle/smt/arithmetic/facts.h"

namespace assay::arithmetic {

// Walks every combination of answers to a proof's questions, by replaying the earlier ones.
class Cases {
 public:
  struct Answer {
    enum class Kind : uint8_t { Proved, Assumed };
    Kind kind;
    bool yes = false;
  };

  // The recorded answer to the next question, or else what `find` says. A first assumption is always yes.
  Answer answer(const std::function<Answer()>& find);
  bool next();  // False when no case is left.

 private:
  std::vector<Answer> trail_;
  size_t asked_ = 0;
};

class Encoding {
 public:
  Encoding(const TermGraph& graph, Cases& cases) : graph_(graph), cases_(cases) {}

  bool is_true(Term term);

 private:
  struct Number {
    Polynomial polynomial;
    Interval interval;
  };

  Number value_of(Term term);
  Number translate(Term term);
  Number unknown(Term term);
  Number exact(Term term, bool is_signed) { return wrap(value_of(term), graph_.width(term), is_signed); }
  Number wrap(const Number& x, unsigned width, bool is_signed);
  Number divide(const Number& x, const Number& positive, bool may_split = false);
  Number divide_terms(const TermNode& node);
  Number bitwise_and(Term x, Term y);
  Number mask(const Number& x, const Integer& bits, unsigned width);
  Number shift(const TermNode& node);
  Integer pin(Interval candidates, const std::function<Polynomial(const Integer&)>& at_least);
  unsigned pin_length(const Number& x);
  bool is_non_negative(const Number& x);
  bool ask_non_negative(const Polynomial& polynomial);
  void refresh(Number& x) const;

  static Number constant(const Integer& value) { return {value, {value, value}}; }
  static Number add(const Number& x, const Number& y) { return {x.polynomial + y.polynomial, x.interval + y.interval}; }
  static Number multiply(const Number& x, const Number& y) {
    return {x.polynomial * y.polynomial, x.interval * y.interval};
  }
  static Number subtract(const Number& x, const Number& y) { return add(x, multiply(y, constant(-1))); }

  const TermGraph& graph_;
  Cases& cases_;
  Facts facts_;
  std::map<Term, Number> values_;
  std::map<std::pair<Term, Term>, Number> conjunctions_;
};

}  // namespace assay::arithmetic
