// Splits a formula about memory into cases in which neighbouring addresses differ by a constant.
#pragma once

#include <optional>

#include "oracle/smt/logic.h"

namespace assay {

// Walks a tree of cases, depth first. The formula is made anew for each leaf, and asks the same questions each time.
class AddressCases {
 public:
  // Each gives the conjuncts of the current case.

  // Where addresses are equal in one of several ways, as in `p == q && i == j || p == j && i == q`.
  std::vector<Term> choose_equalities(Logic& logic, std::span<const Term> conjuncts);
  // Where addresses extend the signs of x + c for several c: a range of x in which the same sums overflow.
  std::vector<Term> choose_overflows(Logic& logic, std::span<const Term> conjuncts);

  bool next();  // False after the last case.

 private:
  struct Choice {
    size_t taken, count;
  };

  std::optional<size_t> choose(size_t count);  // Nothing if there would be too many cases.

  std::vector<Choice> path_;
  size_t depth_ = 0;
};

}  // namespace assay
