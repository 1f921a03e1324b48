// Checks a function's invariants: edges, types, dominance, use counts, the memory chain, and those of its stage.
#pragma once

#include "backend/ir/function.h"

namespace assay {

// Raises CompilerFault. A function bound to a target is checked for that target's word size.
void verify(const Function& f, unsigned word_size);
inline void verify(const Function& f) { verify(f, f.word_size()); }

// The same, as a value; it resets f.scratch. With no word size, an unbound function has a fault only if it has one for
// both, and the one for 64 bits is given.
std::optional<CompilerFault> find_fault(const Function& f, unsigned word_size = 0);

}  // namespace assay
