// Runs Z3 within a budget.
#pragma once

#include <z3.h>

#include "oracle/smt/budget.h"

namespace assay {

// Z3_solver_check, interrupted once the budget's time is spent or Z3 has grown by more than its memory. The context
// stays usable.
Z3_lbool check_within(Z3_context context, Z3_solver solver, const Budget& budget);

}  // namespace assay
