// Orders the blocks. A block follows all its predecessors but those that close a cycle, a loop's blocks are together,
// the likely successor comes first, and panics come last. This is the order in which registers are best allocated;
// loop rotation then adjusts it for the processor.
#include "backend/passes/pass.h"

namespace assay {
namespace {

class Layout {
 public:
  explicit Layout(Function& f)
      : f_(f),
        loops_(f.loops()),
        blocks_(f.block_table<BlockState>()),
        ready_(f.scratch.array<Block*>(loops_.loops().size() + 1)),
        panics_(&f.scratch) {}

  void run() {
    uint32_t number = 0;
    for (const Block* b : f_.postorder()) blocks_[b->id].postorder = number++;
    for (const Block* b : f_.blocks) {
      for (const Edge& edge : b->successors) blocks_[edge.block->id].unplaced_predecessors += is_forward(b, edge.block);
    }

    size_t placed = 0;
    for (Block* b = f_.entry(); b != nullptr; b = take_ready(loops_.loop_of(b))) {
      f_.blocks[placed++] = b;
      const size_t count = b->successors.size();
      for (size_t i = 0; i < count; ++i) {
        Block* next = b->successor(b->likelihood == Likelihood::Unlikely ? i : count - 1 - i);
        if (is_forward(b, next) && --blocks_[next->id].unplaced_predecessors == 0) make_ready(next);
      }
    }
    for (Block* b : panics_) f_.blocks[placed++] = b;
  }

 private:
  struct BlockState {
    uint32_t postorder = 0;
    uint32_t unplaced_predecessors = 0;
    Block* next_ready = nullptr;
  };

  bool is_forward(const Block* from, const Block* to) const {
    return blocks_[from->id].postorder > blocks_[to->id].postorder;
  }

  Block*& ready_in(const Loop* loop) { return ready_[loop == nullptr ? 0 : loop->index + 1]; }

  void make_ready(Block* b) {
    if (b->kind() == Op::Exit) {
      panics_.push_back(b);
      return;
    }
    const Loop* loop = loops_.loop_of(b);
    Block*& top = ready_in(loop != nullptr && loop->header == b ? loop->outer : loop);
    blocks_[b->id].next_ready = top;
    top = b;
  }

  // Only a loop's own blocks lead to its other blocks, so a loop with none ready is finished.
  Block* take_ready(const Loop* loop) {
    while (loop != nullptr && ready_in(loop) == nullptr) loop = loop->outer;
    Block* b = ready_in(loop);
    if (b != nullptr) ready_in(loop) = blocks_[b->id].next_ready;
    return b;
  }

  Function& f_;
  const LoopNest& loops_;
  std::span<BlockState> blocks_;
  std::span<Block*> ready_;  // A stack for each loop, and one for the blocks in none.
  ArenaVector<Block*> panics_;
};

}  // namespace

void order_blocks(Function& f) {
  if (f.blocks.size() == 1) return;
  if (f.postorder().size() != f.blocks.size()) eliminate_dead_code(f);
  Layout(f).run();
}

void lay_out_blocks(Function& f, PassContext& /*context*/) { order_blocks(f); }

}  // namespace assay
