// Seeded changes to whatever a pass may not depend on: the order of values and blocks, and the heuristics' choices.
#pragma once

#include <cstdint>
#include <string_view>

namespace assay {

class Function;

class Shuffle {
 public:
  Shuffle() = default;  // It changes nothing, as with a seed of 0.
  // The choices depend on the pass's name and not on its place, so a saved case outlives changes to the pipeline.
  Shuffle(uint64_t seed, std::string_view pass);

  bool is_on() const { return odds_ != 0; }
  // Whether to do something else that is also right, in place of what a heuristic advises.
  bool overrules() { return is_on() && below(odds_) == 0; }
  uint32_t below(uint64_t limit) {
    state_ = state_ * 6364136223846793005 + 1442695040888963407;
    return static_cast<uint32_t>((state_ >> 32) * limit >> 32);
  }

  // Permutes each block's values until they are scheduled, and the blocks until the function is lowered.
  void reorder(Function& f);

 private:
  uint64_t state_ = 0;
  uint32_t odds_ = 0;
};

// The seed under which a campaign compiles that program: 0 for most.
uint64_t shuffle_for_program(uint64_t campaign_seed, uint64_t program);

}  // namespace assay
