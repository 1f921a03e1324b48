// Where values are live, and how far off their next use is.
//
// Each value is traced from its uses back to its definition. The tracing has a budget in proportion to the function's
// size; a value that would overrun it is taken to be live all the way to the last point that may need it. That costs
// little, because a dead value that loses its register is never reloaded, and so never spilled.
#pragma once

#include "backend/passes/value_kinds.h"
#include "backend/regalloc/linear_order.h"

namespace assay {

inline bool competes_for_register(const Value* v) { return needs_register(v) && !is_base_pointer(v); }

// Calls visit(phi) for the phis that need a register or a slot.
template <class Visit>
void for_each_data_phi(const Block* b, Visit&& visit) {
  for (Value* v : b->values) {
    if (v->op != Op::Phi) break;
    if (needs_register(v)) visit(v);
  }
}

// A phi uses its argument at the end of the predecessor. A constant is not kept for a phi, a call or a cold block: each
// makes its own. Every block must come after its dominators.
class Liveness {
 public:
  // What leaving a loop adds to a distance.
  static constexpr uint32_t far = 1 << 26;

  Liveness(const Function& f, const LinearOrder& order);

  Point definition(const Value* v) const { return ranges_[v->id].definition; }  // A phi's is its block's start.
  Point last_use(const Value* v) const;
  Point assumed_until(const Value* v) const { return ranges_[v->id].assumed_until; }  // 0 if it was traced.
  // The values that were traced to the start of one of the block's successors.
  template <class Visit>
  void for_each_live_out(const Block* b, Visit&& visit) const {
    for (uint32_t i = first_live_out_[b->id]; i != 0; i = live_outs_[i].next) visit(live_outs_[i].value);
  }

  // The rest are for a walk through the function, whose points never decrease.
  void enter(const Block* b);
  Point next_use(const Value* v, Point after) {
    const Point*& next = ranges_[v->id].next;
    while (*next <= after) ++next;
    return *next;
  }
  bool is_live_after(const Value* v, Point point) {
    const Range& range = ranges_[v->id];
    return next_use(v, point) <= place_->end || range.live_out_of == block_ ||
           (range.assumed_until > point && f_.dominators().dominates(v->block, block_));
  }
  // Roughly how many instructions will run before the next use.
  uint32_t distance(const Value* v, Point point);
  // Whether the value only passes through the innermost loop.
  bool is_idle(const Value* v, Point point) {
    return place_->region != nullptr && !is_used_in(v, *place_->region, point);
  }

 private:
  struct Range {
    Point* uses = nullptr;        // In order, after a 0 and before a no_point.
    const Point* next = nullptr;  // Where the walk is among them.
    uint32_t use_count = 0;
    Point definition = 0;
    Point assumed_until = 0;  // If tracing ran out of budget.
    bool leaves_block = false;
    const Block* live_out_of = nullptr;
  };
  struct LiveOut {
    Value* value;
    uint32_t next;
  };
  struct Marks {
    const Value* live_in = nullptr;
    const Value* live_out = nullptr;
  };

  void define(const Value* v, Point point);
  void note_use(Value* v, const Block* user, Point point);
  bool trace(Value* v, int64_t& budget);
  bool is_used_in(const Value* v, const Region& region, Point point);

  const Function& f_;
  const LinearOrder& order_;
  std::span<Range> ranges_;
  std::span<const Block*> block_at_;  // By point.
  std::span<Marks> marks_;            // By block: the last value traced there.
  std::span<uint32_t> first_live_out_;
  ArenaVector<LiveOut> live_outs_;
  ArenaVector<Value*> travellers_;  // The values used outside their own block.
  ArenaVector<const Block*> work_;
  const Block* block_ = nullptr;
  const BlockPlace* place_ = nullptr;
};

}  // namespace assay
