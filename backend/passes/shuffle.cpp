// Seeds the shuffle, and permutes a function.
#include "backend/passes/shuffle.h"

#include "backend/ir/function.h"

namespace assay {
namespace {

template <class T>
void permute(std::span<T> items, Shuffle& shuffle) {
  for (size_t count = items.size(); count > 1; --count) std::swap(items[count - 1], items[shuffle.below(count)]);
}

}  // namespace

Shuffle::Shuffle(uint64_t seed, std::string_view pass) : state_(seed) {
  if (seed == 0) return;
  odds_ = 2U << seed % 4;  // Some functions stay close to what is really generated, and some stray far.
  for (const char c : pass) state_ = (state_ ^ state_ >> 29 ^ static_cast<uint8_t>(c)) * 0x9e3779b97f4a7c15;
}

void Shuffle::reorder(Function& f) {
  if (f.stage >= Stage::Scheduled) return;
  for (Block* b : f.blocks) permute(std::span(b->values), *this);
  if (f.stage < Stage::Lowered) permute(std::span(f.blocks).subspan(1), *this);
}

uint64_t shuffle_for_program(uint64_t campaign_seed, uint64_t program) {
  constexpr uint32_t one_in = 4;
  constexpr uint32_t seeds = 1'000'000;  // Short enough to read in a case.
  Shuffle choice((campaign_seed * 0x9e3779b97f4a7c15 + program) << 1 | 1, "program");
  return choice.below(one_in) == 0 ? 1 + choice.below(seeds) : 0;
}

}  // namespace assay
