// Decides a small formula bit by bit, with decision diagrams. Sums, comparisons and shifts take microseconds.
#pragma once

#include "backend/lang/term.h"

namespace assay::validation {

enum class BitAnswer : uint8_t {
  Unsatisfiable,
  Satisfiable,
  Inexact,  // Satisfiable if products, quotients and float arithmetic may be anything.
  TooLarge,
};

// The conjuncts have only inputs free. With `merges`, two such operations are the same if their operands' bits are.
BitAnswer decide_by_bits(const TermGraph& graph, std::span<const Term> conjuncts, uint64_t steps, bool merges);

}  // namespace assay::validation
