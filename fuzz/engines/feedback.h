// The counters that guide an engine: the compiler's for the edges of Assay's code, and one for each rule on each
// target.
#pragma once

#include <cstdint>
#include <span>

namespace assay {

std::span<uint8_t> edge_counters();  // Empty in a program that is not instrumented.
std::span<uint8_t> rule_counters();

// Makes what the input has done so far count for nothing.
void forget_edges();
// Adds a rewriter's counts to the rule counters from `first` on, and zeroes them.
void take_rule_counts(std::span<uint64_t> fired, size_t first);

}  // namespace assay
