// Checks a register allocation, on every path and with no solver.
#pragma once

#include "backend/ir/function.h"

namespace assay {

// `scheduled` is a copy (Function::copy_from) of what the allocator was given, and `allocated` is what it left; both
// are verified. Raises CompilerFault, on a value of `allocated`, unless the instructions are the same and in the same
// order, every operand's location holds the right value at the right width when it is read, every op's and call's
// register constraints hold, and every variable names only values that hold it.
void check_allocation(const Function& scheduled, const Function& allocated);

// Raises CompilerFault unless each use of flags reads those that its own block set last. check_allocation would notice
// too, but only after another pass.
void check_flags(const Function& scheduled);

}  // namespace assay
