// Guesses which way each two-way branch goes, where the program does not say.
#include "backend/passes/pass.h"

namespace assay {
namespace {

// What taking an edge leads to, from the most likely to the least.
enum class Prospect : uint8_t { Ordinary, Call, Return, LoopExit, Panic };

Prospect prospect_of(const Function& f, const Block* b, std::span<const Prospect> known) {
  const auto panics = [&](const Edge& edge) { return known[edge.block->id] == Prospect::Panic; };
  if (b->kind() == Op::Ret) return Prospect::Return;
  if (std::ranges::all_of(b->successors, panics)) return Prospect::Panic;
  const bool calls = std::ranges::any_of(b->values, [&](const Value* v) { return f.info(v).is_call(); });
  return calls ? Prospect::Call : Prospect::Ordinary;
}

}  // namespace

void estimate_likelihood(Function& f, PassContext& context) {
  if (f.blocks.size() == 1) return;
  const LoopNest& loops = f.loops();
  const std::span<Prospect> prospects = f.block_table(Prospect::Ordinary);
  for (const Block* b : f.postorder()) prospects[b->id] = prospect_of(f, b, prospects);

  for (Block* b : f.postorder()) {
    if (b->likelihood != Likelihood::Unknown || f.info(b->terminator).successors != 2) continue;
    const Loop* loop = loops.loop_of(b);
    const auto prospect = [&](const Block* to) {
      const bool exits = loop != nullptr && !loop->contains(loops.loop_of(to));
      return std::max(prospects[to->id], exits ? Prospect::LoopExit : Prospect::Ordinary);
    };
    const Prospect first = prospect(b->successor(0));
    const Prospect second = prospect(b->successor(1));
    if (first != second) b->likelihood = first < second ? Likelihood::Likely : Likelihood::Unlikely;
    // The layout, and what the allocator takes for cold, follow from this.
    if (context.shuffle.overrules())
      b->likelihood = context.shuffle.below(2) ? Likelihood::Likely : Likelihood::Unlikely;
  }
}

}  // namespace assay
