// Finds the inputs that side conditions leave only a few values, such as a power of two.
#pragma once

#include <optional>

#include "oracle/smt/logic.h"
#include "oracle/smt/z3_formula.h"

namespace assay {

// A list that holds every value that the conjuncts about this input alone allow it, if they allow few.
std::optional<std::vector<uint64_t>> few_values(Z3Context& context, Logic& logic, std::span<const Term> conjuncts,
                                                Term input, const Budget& budget);

}  // namespace assay
