// Adjusts the order of blocks so that the usual path takes few branches: cold blocks go to the end, and a loop ends
// with its test, so that an iteration takes one branch instead of two.
#include "backend/passes/pass.h"
#include "backend/regalloc/linear_order.h"

namespace assay {
namespace {

// The blocks in order, as a ring.
class BlockRing {
 public:
  explicit BlockRing(const Function& f) : links_(f.block_table<Links>()) {
    Block* previous = f.blocks.back();
    for (Block* b : f.blocks) {
      join(previous, b);
      previous = b;
    }
  }

  Block* next(const Block* b) const { return links_[b->id].next; }
  Block* previous(const Block* b) const { return links_[b->id].previous; }

  void move_after(Block* b, Block* place) {
    if (b == place) return;
    join(previous(b), next(b));
    join(b, next(place));
    join(place, b);
  }

 private:
  struct Links {
    Block* previous = nullptr;
    Block* next = nullptr;
  };

  void join(Block* first, Block* second) {
    links_[first->id].next = second;
    links_[second->id].previous = first;
  }

  std::span<Links> links_;
};

// The last block that jumps back to the header and is not cold, or null.
Block* find_latch(const LinearOrder& order, const Block* header) {
  Block* latch = nullptr;
  for (const Edge& edge : header->predecessors) {
    const BlockPlace& place = order[edge.block];
    if (place.start > order[latch != nullptr ? latch : header].start && !place.cold) latch = edge.block;
  }
  return latch != nullptr && latch->kind() == Op::Plain ? latch : nullptr;
}

// Rotation saves a branch on one way round the loop, and adds one to each of the others.
bool has_other_ways_back(const LinearOrder& order, const Block* header, const Block* latch) {
  const auto count_ways = [&](const Block* to) {
    return std::ranges::count_if(to->predecessors, [&](const Edge& edge) {
      return order[edge.block].start >= order[header].start && !order[edge.block].cold;
    });
  };
  const bool only_jumps = latch->values.empty() || latch->values.back()->op == Op::Phi;
  return count_ways(header) + (only_jumps ? count_ways(latch) - 1 : 0) > 2;
}

// Whether the block is a two-way branch that may leave the region.
bool tests_for_exit(const LinearOrder& order, const Block* b, const Region& region) {
  return b->successors.size() == 2 && std::ranges::any_of(b->successors, [&](const Edge& edge) {
           return !region.contains(order[edge.block].start) && edge.block->kind() != Op::Exit;
         });
}

}  // namespace

void rotate_loops(Function& f, PassContext& /*context*/) {
  if (f.blocks.size() == 1) return;
  const LinearOrder order(f);
  BlockRing ring(f);
  for (Block* b : f.blocks) {
    if (order[b].cold) ring.move_after(b, ring.previous(f.entry()));
  }

  for (Block* header : f.blocks) {
    Block* latch = order.starts_region(header) ? find_latch(order, header) : nullptr;
    if (latch == nullptr || has_other_ways_back(order, header, latch)) continue;
    const Region& region = *order[header].region;
    const bool follows_test = latch->predecessors.size() == 1 && tests_for_exit(order, latch->predecessor(), region);
    if (follows_test && latch->values.empty()) continue;  // The test will branch straight to the header.
    if (tests_for_exit(order, header, region)) {
      ring.move_after(header, latch);
    } else if (follows_test) {
      ring.move_after(latch, ring.previous(header));
    }
  }

  for (size_t i = 1; i < f.blocks.size(); ++i) f.blocks[i] = ring.next(f.blocks[i - 1]);
}

}  // namespace assay
