// Edits that simplify the control flow graph.
#pragma once

#include "backend/ir/function.h"

namespace assay {

// Makes a branch or a jump table always go to that successor. It may leave a First, and unreachable blocks.
void decide_branch(Block* b, size_t successor);

// Changing an edge looks at every value of the block at its end. This keeps the sum of that work linear.
inline bool is_cheap_to_edit(const Block* merge) {
  return merge->values.size() <= 64 || merge->predecessors.size() <= 8;
}

// Whether the phis of the block that both edges lead to get the same from each.
bool carry_the_same(const Edge& first, const Edge& second);

// `b` is Plain, and the only predecessor of another block. It takes over that block's values and its end, and turns its
// phis into copies.
void absorb_successor(Block* b);
// Moves the values of a block to the end of another.
void move_values(Block* from, Block* to);
// Takes the edges from a block that has no values and no predecessors.
void discard_block(Block* b);
inline bool is_discarded(const Block* b) { return b->kind() == Op::Invalid; }

// Joins each Plain block to a successor that has no other predecessor, and finishes the edits above: afterward, no
// discarded block is in the function's list.
void fuse_chains(Function& f);

}  // namespace assay
