// The rung for sums and their comparisons, such as ranges of addresses. Bit-blasting is slow to find that an order is
// transitive; over the integers it is immediate.
#pragma once

#include "oracle/smt/logic.h"
#include "oracle/smt/z3_formula.h"

namespace assay {

// The conjuncts have only inputs free. Every wraparound is kept, but a term that is not linear may be any number of its
// width. So `satisfiable` is not to be trusted, and its model is only a good guess.
Decision decide_over_integers(Z3Context& context, Logic& logic, std::span<const Term> conjuncts, const Budget& budget);

}  // namespace assay
