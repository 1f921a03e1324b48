// Finds natural loops from the inside out: each header claims the blocks that reach its back edges, and an inner loop
// that is already whole is stepped over in one move.
#include "backend/ir/analyses.h"
#include "backend/ir/function.h"

namespace assay {

void LoopNest::compute(const Function& f) {
  const DominatorTree& dominators = f.dominators();
  const std::span<Block* const> postorder = f.postorder();
  const std::span<uint32_t> order = f.block_table<uint32_t>();
  for (size_t i = 0; i < postorder.size(); ++i) order[postorder[i]->id] = i;

  loops_.clear();
  loops_.reserve(postorder.size());  // Loops point at each other, so they must not move.
  innermost_.assign(f.block_limit(), nullptr);
  irreducible_ = false;

  const std::span<Loop*> outermost = f.block_table<Loop*>();  // Union-find, by loop index.
  const auto find_outermost = [&](Loop* loop) {
    while (outermost[loop->index] != loop) {
      outermost[loop->index] = outermost[outermost[loop->index]->index];
      loop = outermost[loop->index];
    }
    return loop;
  };

  ArenaVector<Block*> work(&f.scratch);
  const auto push_predecessors = [&](const Block* block) {
    for (const Edge& edge : block->predecessors) {
      if (dominators.reachable(edge.block)) work.push_back(edge.block);
    }
  };
  for (Block* header : postorder) {
    for (const Edge& edge : header->predecessors) {
      if (dominators.dominates(header, edge.block)) {
        work.push_back(edge.block);
      } else if (dominators.reachable(edge.block) && order[edge.block->id] <= order[header->id]) {
        irreducible_ = true;
      }
    }
    if (work.empty()) continue;
    Loop* loop = &loops_.emplace_back(Loop{.header = header, .index = static_cast<uint32_t>(loops_.size()), .exit = 1});
    innermost_[header->id] = outermost[loop->index] = loop;
    while (!work.empty()) {
      Block* block = work.back();
      work.pop_back();
      if (innermost_[block->id] == nullptr) {
        innermost_[block->id] = loop;
        push_predecessors(block);
      } else if (Loop* inner = find_outermost(innermost_[block->id]); inner != loop) {
        inner->outer = outermost[inner->index] = loop;
        loop->exit += inner->exit;  // For now, the size of the subtree.
        push_predecessors(inner->header);
      }
    }
  }

  const std::span<uint32_t> next_entry =
      f.scratch.array<uint32_t>(loops_.size() + 1);  // The last is for the top level.
  for (size_t i = loops_.size(); i-- != 0;) {
    Loop& loop = loops_[i];
    uint32_t& next = next_entry[loop.outer != nullptr ? loop.outer->index : loops_.size()];
    loop.entry = next;
    next = loop.exit += loop.entry;
    next_entry[i] = loop.entry + 1;
    if (loop.outer != nullptr) loop.depth = loop.outer->depth + 1;
  }
}

}  // namespace assay
