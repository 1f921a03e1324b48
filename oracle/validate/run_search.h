// Looks for a run on which a claim that could not be proved is false. What it finds is only a suggestion.
#pragma once

#include "oracle/validate/walk/attempt.h"

namespace assay::validation {

// It does best if the attempt has cut no loop. Gives the first run that `is_counterexample` accepts.
std::optional<Run> search_for_run(Attempt& attempt, const Doubt& doubt,
                                  const std::function<bool(const Run&)>& is_counterexample);

}  // namespace assay::validation
