// Sums in a normal form, so that addresses which differ by a constant are seen to.
#pragma once

#include <map>

#include "oracle/smt/logic.h"

namespace assay {

// constant + the sum of coefficient * term, modulo 2^width. At most 64 bits wide.
class LinearSum {
 public:
  LinearSum(Logic& logic, unsigned width) : logic_(logic), width_(width) {}

  // The term is at least as wide as the sum, and only its low bits count.
  LinearSum& add(Term term, uint64_t coefficient = 1);
  LinearSum& subtract(Term term) { return add(term, ~uint64_t{0}); }

  const std::map<Term, uint64_t>& coefficients() const { return coefficients_; }
  uint64_t constant() const { return constant_; }
  Term to_term() const;
  Term is_zero() const;

 private:
  Term variable_part(bool negated) const;

  Logic& logic_;
  unsigned width_;
  unsigned steps_left_ = 200;  // Shared terms could otherwise be visited exponentially often.
  uint64_t constant_ = 0;
  std::map<Term, uint64_t> coefficients_;
};

}  // namespace assay
