// Reduces a case for a test that costs far less for each of many candidates than for one alone.
#pragma once

#include "fuzz/reduce/reducer.h"

namespace assay {

// It is given candidates from the smallest to the largest, and answers with an interesting one, the earlier the better.
using BatchTest = std::function<std::optional<size_t>(std::span<const std::string> candidates)>;

// As `reduce`, with the test asked at most `max_rounds` times.
std::string reduce_in_batches(std::string text, const Target& target, const BatchTest& test, size_t max_rounds);

}  // namespace assay
