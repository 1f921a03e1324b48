// Gives every edge into a merge a Plain block of its own to leave from, where the allocator can put moves.
#include "backend/passes/pass.h"

namespace assay {

void split_edges_into_merges(Function& f) {
  const size_t count = f.blocks.size();
  for (size_t index = 0; index < count; ++index) {
    Block* b = f.blocks[index];
    if (b->kind() == Op::Plain) continue;
    for (size_t i = 0; i < b->successors.size(); ++i) {
      if (b->successor(i)->predecessors.size() > 1) b->split_edge(i);
    }
  }
}

void split_critical_edges(Function& f, PassContext& /*context*/) { split_edges_into_merges(f); }

}  // namespace assay
