// Recognises a function that a pass has left as it was, with no terms at all.
#pragma once

#include "backend/ir/function.h"

namespace assay {

// Whether they have the same values, edges and names under the same labels. The order of blocks does not count, nor
// that of values until they are scheduled, nor positions and likelihoods.
bool is_unchanged(const Function& before, const Function& after);

// Of two allocated functions: whether every path runs the same instructions on the same registers and slots. Phis and
// blocks that only jump do nothing.
bool runs_same_instructions(const Function& before, const Function& after);

}  // namespace assay
