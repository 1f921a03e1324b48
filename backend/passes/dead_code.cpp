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

// Marks from the roots instead of counting uses, so that a cycle through a phi dies too. It bypasses copies on the way,
// so none is marked.
void remove_unneeded_values(Function& f) {
  const std::span<bool> live = f.value_table<bool>();
  const std::span<Value*> work = f.scratch.array<Value*>(f.value_limit() + 1);
  size_t marked = 0;
  const auto mark_if = [&](bool is_needed, Value* v) {  // With no branch, which could not be predicted.
    work[marked] = v;
    marked += is_needed && !live[v->id];
    live[v->id] |= is_needed;
  };

  size_t value_count = 0;
  for (const Block* b : f.blocks) {
    value_count += b->values.size() + 1;
    mark_if(true, b->terminator);
    for (Value* v : b->values) mark_if(f.info(v).has_effect, v);
  }
  for (size_t next = 0; next < marked; ++next) {
    Value* v = work[next];
    for (size_t i = 0; i < v->arg_count(); ++i) {
      if (v->arg(i)->op == Op::Copy) v->set_arg(i, copy_source(v->arg(i)));
      mark_if(true, v->arg(i));
    }
  }
  if (marked == value_count) return;

  for (Naming& naming : f.namings) {
    if (naming.value->op == Op::Copy) naming.value = copy_source(naming.value);
  }
  std::erase_if(f.namings, [&](const Naming& naming) { return !live[naming.value->id]; });
  for (Block* b : f.blocks) {
    std::erase_if(b->values, [&](Value* v) {
      if (!live[v->id]) v->invalidate();
      return !live[v->id];
    });
  }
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
  remove_unneeded_values(f);
}

void dead_code(Function& f, PassContext& /*context*/) { eliminate_dead_code(f); }

}  // namespace assay
