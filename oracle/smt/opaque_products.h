// Many formulas are false whatever multiplication and division are, and their circuits only slow a solver down.
#pragma once

#include "oracle/smt/logic.h"

namespace assay {

// The conjuncts with each wide product, quotient and remainder an unknown function of its operands. They have a model
// if the given ones do. Empty if there is no such term.
std::vector<Term> with_opaque_products(Logic& logic, std::span<const Term> conjuncts);

}  // namespace assay
