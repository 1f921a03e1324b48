// Polynomials with integer coefficients, and intervals of integers.
#pragma once

#include <gmpxx.h>

#include <map>
#include <string>

namespace assay::arithmetic {

using Integer = mpz_class;
using Variable = char16_t;
using Monomial = std::u16string;  // Its variables, latest first; empty for the constant term.

inline Integer power_of_two(unsigned exponent) { return Integer(1) << exponent; }
Integer floor_divide(const Integer& dividend, const Integer& divisor);

struct Interval {
  Integer low, high;

  bool is_point() const { return low == high; }
  void intersect(const Interval& other);
};

Interval operator+(const Interval& x, const Interval& y);
Interval operator*(const Interval& x, const Interval& y);
Interval floor_divide(const Interval& dividend, const Interval& positive_divisor);

// Raised when a problem outgrows its limits.
struct GiveUp {};

class Polynomial {
 public:
  Polynomial() = default;
  Polynomial(const Integer& constant) { add_term({}, constant); }  // NOLINT(google-explicit-constructor)
  Polynomial(int constant) : Polynomial(Integer(constant)) {}      // NOLINT(google-explicit-constructor)
  static Polynomial of(Variable variable);

  const std::map<Monomial, Integer>& terms() const { return terms_; }
  void add_term(const Monomial& monomial, const Integer& coefficient);

  bool is_constant() const { return terms_.empty() || terms_.rbegin()->first.empty(); }
  Integer constant_term() const;
  Variable latest() const { return terms_.rbegin()->first[0]; }  // Of one that is not constant.
  // Writes this as coefficient * latest() + rest, if it is linear in that variable.
  bool split(Polynomial& coefficient, Polynomial& rest) const;
  // Divides by a polynomial of one term, if that leaves nothing over.
  bool divide_exactly(const Polynomial& divisor, Polynomial& quotient) const;
  // A polynomial with smaller coefficients that is non-negative at the same integer points.
  Polynomial tightened() const;

  bool operator==(const Polynomial& other) const { return terms_ == other.terms_; }

 private:
  std::map<Monomial, Integer> terms_;  // None is zero.
};

Polynomial operator+(Polynomial x, const Polynomial& y);
Polynomial operator-(Polynomial x, const Polynomial& y);
Polynomial operator*(const Polynomial& x, const Polynomial& y);

}  // namespace assay::arithmetic
