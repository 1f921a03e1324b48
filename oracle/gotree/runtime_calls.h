// Gives calls of Go's runtime the meanings that the op table has for them.
#pragma once

#include "backend/lang/rule.h"

namespace assay {

// Where a rule requires isSameCall(callee, "runtime.NAME") of a matched call, the call becomes the op runtime_NAME, if
// the table has one that takes as many arguments.
void identify_runtime_calls(const OpTable& ops, std::span<Rule> rules);

}  // namespace assay
