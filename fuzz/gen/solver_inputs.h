// The solver's part in rule direction. It has a file of its own, so that the generator links without Z3.
#pragma once

#include "fuzz/gen/rule_library.h"
#include "oracle/prove/prover.h"

namespace assay {

std::vector<Cover> covers_among(std::span<const Rule* const> earlier, const Rule& rule, const OpTable& ops);

// A RuleDirection::WitnessFinder.
std::vector<Witness> ask_solver(const RuleLibrary& library, const Rule& rule);

}  // namespace assay
