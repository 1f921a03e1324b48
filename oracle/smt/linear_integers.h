// The rung for sums and their comparisons, such as ranges of addresses. Bit-blasting is slow to find that an order is
// transitive; over the integers it is immediate.
#pragma once

#include "oracle/smt/logic.h"
#include "oracle/smt/z3_formula.h"

namespace assay {

// True if the conjuncts cannot all hold; false says nothing. They have only inputs free. Every wraparound is kept, and
// a term that is not linear may be any number of its width.
bool refute_over_integers(Z3Context& context, Logic& logic, std::span<const Term> conjuncts, const Budget& budget);

}  // namespace assay
