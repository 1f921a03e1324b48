// The verifier's parts. Each may assume that those before it passed.
#pragma once

#include "backend/ir/function.h"

namespace assay {

// One value's or terminator's arguments, aux and type.
void verify_types(const Function& f, const Value* value, unsigned word_size);
// The memory chain, and that the values of each block have an order in which they can run.
void verify_memory_and_order(const Function& f);

}  // namespace assay
