// Decides branches and joins blocks.
#include "backend/passes/control_edits.h"

#include "backend/passes/speculation.h"

namespace assay {
namespace {

bool continues_into_successor(const Block* b) {
  return b->kind() == Op::Plain && b->successor()->predecessors.size() == 1;
}

// Values of one block have no order, so joining two blocks may let a value run ahead of a panic that protected it.
class PanicHazard {
 public:
  void note(const Block* b) {
    for (const Value* v : b->values) {
      has_effect_ |= b->function->info(v).has_effect;
      has_nil_check_ |= v->op == Op::NilCheck;
    }
  }

  bool threatens(const Block* next) const {
    return has_effect_ && std::ranges::any_of(next->values, [&](const Value* v) {
             if (v->memory_arg() == nullptr) return !meets_precondition_anywhere(v);
             return has_nil_check_ && next->function->info(v).structure == Structure::Load && !is_checked(v->arg(0));
           });
  }

 private:
  static bool is_checked(const Value* pointer) {
    if (pointer->op == Op::OffPtr) pointer = pointer->arg(0);
    return pointer->op == Op::NilCheck || pointer->op == Op::Addr || pointer->op == Op::LocalAddr;
  }

  bool has_effect_ = false;
  bool has_nil_check_ = false;
};

void fuse_chain(Block* b) {
  PanicHazard hazard;
  hazard.note(b);
  while (continues_into_successor(b)) {
    Block* next = b->successor();
    const bool stays_apart = hazard.threatens(next);
    if (stays_apart) hazard = {};
    hazard.note(next);
    if (stays_apart) {
      b = next;
    } else {
      absorb_successor(b);
    }
  }
}

}  // namespace

void decide_branch(Block* b, size_t successor) {
  if (b->successors.size() == 2) {
    if (successor == 1) b->swap_successors();
    b->terminator->reset(Op::First);
    return;
  }
  for (size_t i = b->successors.size(); i-- != 0;) {
    if (i != successor) b->remove_successor(i);
  }
  b->terminator->reset(Op::Plain);
}

bool carry_the_same(const Edge& first, const Edge& second) {
  return std::ranges::all_of(first.block->values, [&](const Value* v) {
    return v->op != Op::Phi || v->arg(first.index) == v->arg(second.index);
  });
}

void move_values(Block* from, Block* to) {
  for (Value* v : from->values) {
    if (v->op == Op::Phi) v->become_copy_of(v->arg(0));
    v->block = to;
  }
  to->values.insert(to->values.end(), from->values.begin(), from->values.end());
  from->values.clear();
}

void absorb_successor(Block* b) {
  Block* next = b->successor();
  move_values(next, b);
  std::swap(b->terminator, next->terminator);
  b->terminator->block = b;
  b->likelihood = next->likelihood;
  b->successors.swap(next->successors);
  for (const Edge& edge : b->successors) edge.block->predecessors[edge.index].block = b;
  next->successors.clear();
  next->predecessors.clear();
  discard_block(next);
}

void discard_block(Block* b) {
  while (!b->successors.empty()) b->remove_successor(b->successors.size() - 1);
  b->terminator->invalidate();
  b->function->invalidate_cfg();
}

void fuse_chains(Function& f) {
  // Each chain is taken from its start, so that no value moves twice.
  ArenaVector<Block*> starts(&f.scratch);
  for (Block* b : f.blocks) {
    const bool is_inside = b->predecessors.size() == 1 && b->predecessor()->kind() == Op::Plain;
    if (!is_inside && continues_into_successor(b)) starts.push_back(b);
  }
  for (Block* b : starts) fuse_chain(b);
  std::erase_if(f.blocks, is_discarded);
}

}  // namespace assay
