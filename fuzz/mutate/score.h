// Hunts a whole sample of mutants, and says how the fuzzer did.
#pragma once

#include <functional>

#include "fuzz/mutate/hunt.h"

namespace assay {

struct Score {
  HuntOptions options;
  Sample sample;
  std::vector<Hunt> hunts;  // One for each mutant.
};

// `on_progress` is called by one thread at a time.
Score hunt_all(Sample sample, const HuntOptions& options, unsigned jobs,
               const std::function<void(size_t hunted, size_t killed)>& on_progress);

std::string to_text(const Score& score);
std::string to_json(const Score& score);

}  // namespace assay
