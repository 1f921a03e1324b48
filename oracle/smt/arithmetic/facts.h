// What is known of some integer variables in one case of a proof, and what follows from it.
//
// Every variable has an interval, and bounds that are rational functions of earlier variables: a quotient q of n by d
// lies from (n-d+1)/d to n/d, and an assumption bounds its latest variable. To show that a polynomial is negative,
// its latest variable is replaced by a bound and the denominator is cleared, again and again, until intervals decide.
// This is Fourier-Motzkin elimination, led by the goal, and each step holds for all integers.
#pragma once

#include <optional>
#include <vector>

#include "oracle/smt/arithmetic/polynomial.h"

namespace assay::arithmetic {

// Raised when the case turns out to be impossible.
struct Contradiction {};

class Facts {
 public:
  Variable add_variable(const Interval& interval);
  void bound_above(Variable variable, const Polynomial& bound);
  // The floor of dividend / divisor. The divisor must be positive here. Equal quotients are equal polynomials, as far
  // as multiples of the divisor in the dividend, and known even divisors, go.
  Polynomial quotient(Polynomial dividend, const Polynomial& divisor);
  // Whether that would need no new variable, for a constant divisor.
  bool has_quotient(const Polynomial& dividend, const Integer& divisor) const;

  Interval interval_of(const Polynomial& polynomial) const;
  bool is_negative(const Polynomial& polynomial) const;  // False if it cannot tell.
  void assume_non_negative(const Polynomial& polynomial);

 private:
  struct Bound {
    Polynomial numerator;
    Polynomial denominator;  // Positive.
  };
  struct Division {
    Polynomial dividend, divisor;
  };
  struct Knowledge {
    Interval interval;
    std::vector<Bound> lower, upper;
    std::optional<Division> division;
  };

  std::optional<Variable> find_quotient(const Polynomial& dividend, const Polynomial& divisor) const;
  Variable add_quotient(const Polynomial& dividend, const Polynomial& divisor);
  Interval interval_of(const Division& division) const;
  bool eliminate(const Polynomial& polynomial, int& steps) const;
  void narrow(Variable variable, const Interval& interval);

  std::vector<Knowledge> variables_;
};

}  // namespace assay::arithmetic
