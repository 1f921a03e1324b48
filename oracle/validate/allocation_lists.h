// Checks that a debugger which follows a function's location lists finds its variables.
#pragma once

#include "backend/debug/function_debug.h"

namespace assay {

// `f` is allocated, and check_allocation has passed its namings. Raises CompilerFault unless, between any two
// instructions and while each call is under way, every register and spill slot that a list gives for a part of a
// variable holds, on every path, a value that is named for that part.
void check_location_lists(const Function& f, const MachineCode& code, const FunctionDebug& debug);
// The same, of the lists that the compiler makes. A crash in making or checking them is a fault of the pass "emit".
void check_location_lists(const Function& f, const MachineCode& code);

}  // namespace assay
