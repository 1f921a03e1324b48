// Deletes the blocks that cannot run and the values that nothing needs.
#include "backend/passes/pass.h"

namespace assay {
namespace {

// Returns whether it removed an edge.
bool resolve_constant_branches(Function& f) {
  bool changed = false;
  for (Block* b : f.blocks) {
    if (b->kind() != Op::First) continue;
    b->remove_successor(1);
    b->terminator->reset(Op::Plain);
    b->likelihood = Likelihood::Unknown;
    changed = true;
  }
  return changed;
}

// Returns whether it removed a block.
bool remove_unreachable_blocks(Function& f) {
  if (f.postorder().size() == f.blocks.size()) return false;
  const std::span<bool> reachable = f.block_table<bool>();
  for (const Block* b : f.postorder()) reachable[b->id] = true;

  for (Block* b : f.blocks) {
    if (reachable[b->id]) continue;
    while (!b->successors.empty()) b->remove_successor(b->successors.size() - 1);
  }
  for (Block* b : f.blocks) {
    if (reachable[b->id]) continue;
    for (Value* v : b->values) v->invalidate();
    b->terminator->clear_args();
  }
  f.sweep();
  std::erase_if(f.blocks, [&](const Block* b) { return !reachable[b->id]; });
  f.invalidate_cfg();
  return true;
}

// Marks from the roots instead of counting uses, so that a cycle through a phi dies too.
void remove_unneeded_values(Function& f) {
  const std::span<bool> live = f.value_table<bool>();
  const std::span<Value*> work = f.value_table<Value*>();
  size_t pending = 0;
  size_t live_count = 0;
  size_t value_count = 0;
  const auto mark = [&](Value* v) {
    if (live[v->id]) return;
    live[v->id] = true;
    work[pending++] = v;
    ++live_count;
  };

  for (const Block* b : f.blocks) {
    value_count += b->values.size();
    for (Value* control : b->terminator->args()) mark(control);
    for (Value* v : b->values) {
      if (f.info(v).has_effect) mark(v);
    }
  }
  while (pending != 0) {
    for (Value* argument : work[--pending]->args()) mark(argument);
  }
  if (live_count == value_count) return;

  for (const Block* b : f.blocks) {
    for (Value* v : b->values) {
      if (!live[v->id]) v->invalidate();
    }
  }
  f.sweep();
}

}  // namespace

void simplify_phis_of_one_edge(Function& f) {
  for (const Block* b : f.blocks) {
    if (b->predecessors.size() != 1) continue;
    for (Value* v : b->values) {
      if (v->op == Op::Phi) v->become_copy_of(v->arg(0));
    }
  }
}

void eliminate_dead_code(Function& f) {
  const bool removed_edges = resolve_constant_branches(f);
  if (remove_unreachable_blocks(f) || removed_edges) simplify_phis_of_one_edge(f);
  eliminate_copies(f);
  remove_unneeded_values(f);
}

void dead_code(Function& f, PassContext& /*context*/) { eliminate_dead_code(f); }

}  // namespace assay
