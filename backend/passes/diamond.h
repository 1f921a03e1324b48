// A branch whose two ways meet again at once, and its replacement by values that choose.
#pragma once

#include <functional>

#include "backend/ir/function.h"

namespace assay {

// Index 0 is the way that is taken when the condition is true.
struct Diamond {
  Block* head;
  std::array<Block*, 2> sides;  // Null where the head leads straight to the join.
  std::array<Edge, 2> ends;     // Into the join, which may have other predecessors too.

  Block* join() const { return ends[0].block; }
  Value* argument(const Value* phi, size_t side) const { return phi->arg(ends[side].index); }
  bool chooses(const Value* v) const { return v->op == Op::Phi && argument(v, 0) != argument(v, 1); }
  // Whether the choice that the phi makes is the condition as a number, or one op on bools.
  bool is_logical(const Value* phi) const;
  // Whether the values of both sides may be run ahead of the branch, within that many instructions.
  bool can_speculate(int limit) const;
};

// Asks `should_flatten` of each diamond, inner ones first, and joins up the blocks that are left. It must refuse one
// that cannot be speculated, or that chooses a memory. Returns whether it changed the function.
bool flatten_diamonds(Function& f, const std::function<bool(const Diamond&)>& should_flatten);

}  // namespace assay
