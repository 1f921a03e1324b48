// Checks a function's invariants: edges, types, dominance, use counts, the memory chain, and those of its stage.
#pragma once

#include "backend/ir/function.h"

namespace assay {

// Raises CompilerFault. A function bound to a target is checked for that target's word size.
void verify(const Function& f, unsigned word_size);
inline void verify(const Function& f) { verify(f, f.word_size()); }

}  // namespace assay
