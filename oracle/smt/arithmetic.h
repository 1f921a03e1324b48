// The rung of the ladder for wide multiplication and division, which bit-blasting cannot finish.
#pragma once

#include "backend/lang/term.h"
#include "oracle/smt/budget.h"

namespace assay {

// True if the conjuncts cannot all hold; false says nothing. They reach no memory and no Query.
bool refute_by_arithmetic(const TermGraph& graph, std::span<const Term> conjuncts, const Budget& budget,
                          size_t max_cases = SIZE_MAX);

}  // namespace assay
