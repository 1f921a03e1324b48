// Facts about the control flow graph. Function computes them on demand and forgets them when an edge changes.
#pragma once

#include "backend/ir/value.h"

namespace assay {

// Unreachable blocks are not in the tree: they have no parent, and dominate nothing.
class DominatorTree {
 public:
  void compute(const Function& f);

  Block* parent(const Block* b) const { return nodes_[b->id].parent; }  // The immediate dominator.
  Block* first_child(const Block* b) const { return nodes_[b->id].first_child; }
  Block* next_sibling(const Block* b) const { return nodes_[b->id].next_sibling; }
  uint32_t depth(const Block* b) const { return nodes_[b->id].depth; }
  bool reachable(const Block* b) const { return nodes_[b->id].exit != 0; }
  // A block dominates itself. Constant time.
  bool dominates(const Block* a, const Block* b) const {
    return nodes_[a->id].entry <= nodes_[b->id].entry && nodes_[b->id].entry < nodes_[a->id].exit && reachable(b);
  }
  Block* common_dominator(Block* a, const Block* b) const;  // Logarithmic time.
  std::span<Block* const> preorder() const { return preorder_; }

 private:
  struct Node {
    Block* parent = nullptr;
    Block* first_child = nullptr;
    Block* next_sibling = nullptr;
    Block* jump = nullptr;  // An ancestor, chosen so that any ancestor is a logarithmic number of steps away.
    uint32_t depth = 0;
    uint32_t entry = 0;  // The subtree is preorder_[entry, exit).
    uint32_t exit = 0;
  };

  void number(Block* root);

  std::vector<Node> nodes_;
  std::vector<Block*> preorder_;
};

// A natural loop: its header dominates all its blocks.
struct Loop {
  Block* header = nullptr;
  Loop* outer = nullptr;
  uint32_t index = 0;  // In LoopNest::loops().
  uint32_t depth = 1;  // 1 for an outermost loop.
  uint32_t entry = 0;  // A numbering of the tree of loops, in which this loop's subtree is [entry, exit).
  uint32_t exit = 0;

  bool contains(const Loop* other) const { return other != nullptr && entry <= other->entry && other->entry < exit; }
};

class LoopNest {
 public:
  void compute(const Function& f);

  const Loop* loop_of(const Block* b) const { return innermost_[b->id]; }  // Or null.
  uint32_t depth(const Block* b) const { return loop_of(b) != nullptr ? loop_of(b)->depth : 0; }
  std::span<const Loop> loops() const { return loops_; }  // Inner loops come before the loops around them.
  // Some cycle has two entries. It is in no Loop of its own, so a block may run more often than its depth suggests.
  bool irreducible() const { return irreducible_; }

 private:
  std::vector<Loop> loops_;
  std::vector<Loop*> innermost_;
  bool irreducible_ = false;
};

}  // namespace assay
