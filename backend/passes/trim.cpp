// Removes the blocks that would be nothing but a jump: split edges that needed no moves, and merges that lead to
// another.
#include "backend/passes/pass.h"

namespace assay {
namespace {

std::span<Value* const> phis_of(const Block* b) {
  return {b->values.begin(), std::ranges::find_if(b->values, [](const Value* v) { return v->op != Op::Phi; })};
}

// Its phis, if it has any, must be used only by those of its successor, which can then take their arguments.
bool can_bypass(const Block* b) {
  if (b->kind() != Op::Plain || b->successor() == b || phis_of(b).size() != b->values.size()) return false;
  if (b->values.empty()) return true;
  int64_t other_uses = 0;
  for (const Value* phi : b->values) other_uses += phi->uses;
  const Edge onward = b->successors[0];
  for (const Value* phi : phis_of(onward.block)) other_uses -= phi->arg(onward.index)->block == b;
  return other_uses == 0;
}

void bypass(Block* b) {
  const Edge onward = b->successors[0];
  const std::span<Value* const> phis = phis_of(onward.block);
  while (!b->predecessors.empty()) {
    const Edge incoming = b->predecessors.back();
    for (Value* phi : phis) {
      Value* argument = phi->arg(onward.index);
      phi->add_arg(argument->block == b ? argument->args().back() : argument);
    }
    incoming.block->redirect_successor(incoming.index, onward.block);
  }
  b->remove_successor(0);
  for (Value* phi : b->values) phi->invalidate();
}

}  // namespace

void trim(Function& f, PassContext& /*context*/) {
  // Later blocks go first, so that in a nest of merges each edge is redirected once.
  bool removed_phis = false;
  for (size_t i = f.blocks.size() - 1; i > 0; --i) {
    Block* b = f.blocks[i];
    if (!can_bypass(b)) continue;
    removed_phis |= !b->values.empty();
    bypass(b);
  }
  if (removed_phis) f.sweep();
  std::erase_if(f.blocks, [](const Block* b) { return b->kind() == Op::Plain && b->successors.empty(); });
}

}  // namespace assay
