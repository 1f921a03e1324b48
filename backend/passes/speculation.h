// Which values may run on a path that did not run them.
#pragma once

#include <optional>

#include "backend/ir/function.h"

namespace assay {

// Whether the value has no precondition, or one that its own operands show to hold.
bool meets_precondition_anywhere(const Value* v);

// How many instructions it takes to run all of the block's values ahead of its branch. Nothing if that is more than
// `limit`, or if one of them touches memory, has an effect or a precondition, or computes a pointer.
std::optional<int> speculation_cost(const Block* b, int limit);

}  // namespace assay
