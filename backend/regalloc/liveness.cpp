// Lists each value's uses, and traces it between blocks.
#include "backend/regalloc/liveness.h"

#include <utility>

namespace assay {
namespace {

// In edges followed. Ordinary functions never spend even the first.
constexpr int64_t budget_for_function = 1 << 16;
constexpr int64_t budget_for_use = 4;
constexpr int64_t points_for_edge = 8;  // To guess what a value will cost before starting on it.

constexpr int max_loops_considered = 4;

}  // namespace

Liveness::Liveness(const Function& f, const LinearOrder& order)
    : f_(f),
      order_(order),
      ranges_(f.value_table<Range>()),
      block_at_(f.scratch.array<const Block*>(order.point_limit())),
      marks_(f.block_table<Marks>()),
      first_live_out_(f.block_table<uint32_t>()),
      live_outs_(&f.scratch),
      travellers_(&f.scratch),
      work_(&f.scratch) {
  live_outs_.reserve(order.point_limit());
  live_outs_.push_back({nullptr, 0});
  travellers_.reserve(order.point_limit());
  work_.reserve(f.blocks.size());

  for (const Block* b : f.blocks) {
    Point point = order[b].start;
    for (const Value* v : b->values) {
      ++point;
      if (competes_for_register(v)) define(v, v->op == Op::Phi ? order[b].start : point);
      if (v->op == Op::Phi) continue;
      const bool remakes_constants = order[b].cold || f.info(v).is_call();
      for (Value* argument : v->args()) {
        if (!remakes_constants || !can_rematerialize(f.info(argument), argument)) note_use(argument, b, point);
      }
    }
    ++point;
    for (Value* control : b->terminator->args()) note_use(control, b, point);
    if (b->kind() == Op::Plain) {
      for_each_data_phi(b->successor(), [&](const Value* phi) {
        Value* argument = phi->arg(b->successors[0].index);
        if (!can_rematerialize(f.info(argument), argument)) note_use(argument, b, point);
      });
    }
  }

  int64_t budget = budget_for_function;
  for (Value* v : travellers_) {
    Range& range = ranges_[v->id];
    budget += budget_for_use * (range.use_count + 1);
    const Point last = order.last_needed(range.definition, last_use(v), block_at_[last_use(v)]);
    if (last - range.definition > points_for_edge * budget || !trace(v, budget)) range.assumed_until = last + 1;
  }
}

void Liveness::define(const Value* v, Point point) {
  const std::span<Point> uses = f_.scratch.array<Point>(v->uses + 2, no_point);
  uses[0] = 0;
  Range& range = ranges_[v->id];
  range.next = range.uses = &uses[1];
  range.definition = point;
}

void Liveness::note_use(Value* v, const Block* user, Point point) {
  Range& range = ranges_[v->id];
  if (range.uses == nullptr) return;
  range.uses[range.use_count++] = point;
  block_at_[point] = user;
  if (user != v->block && !std::exchange(range.leaves_block, true)) travellers_.push_back(v);
}

Point Liveness::last_use(const Value* v) const {
  const Range& range = ranges_[v->id];
  return *(range.uses + range.use_count - 1);
}

// Returns whether the budget was enough.
bool Liveness::trace(Value* v, int64_t& budget) {
  const auto mark_live_in = [&](const Block* b) {
    if (b != v->block && std::exchange(marks_[b->id].live_in, v) != v) work_.push_back(b);
  };
  const Range& range = ranges_[v->id];
  work_.clear();
  for (const Point use : std::span(range.uses, range.use_count)) mark_live_in(block_at_[use]);
  while (!work_.empty()) {
    const Block* b = work_.back();
    work_.pop_back();
    if (budget < std::ssize(b->predecessors)) return false;
    budget -= std::ssize(b->predecessors);
    for (const Edge& edge : b->predecessors) {
      if (std::exchange(marks_[edge.block->id].live_out, v) == v) continue;
      const uint32_t next = std::exchange(first_live_out_[edge.block->id], live_outs_.size());
      live_outs_.push_back({v, next});
      mark_live_in(edge.block);
    }
  }
  return true;
}

void Liveness::enter(const Block* b) {
  block_ = b;
  place_ = &order_[b];
  for_each_live_out(b, [&](const Value* v) { ranges_[v->id].live_out_of = b; });
}

bool Liveness::is_used_in(const Value* v, const Region& region, Point point) {
  const Range& range = ranges_[v->id];
  return next_use(v, point) <= region.end || range.next[-1] >= region.start || range.definition >= region.start;
}

uint32_t Liveness::distance(const Value* v, Point point) {
  const Range& range = ranges_[v->id];
  const Point next = next_use(v, point);
  uint32_t penalty = 0;
  const Region* region = place_->region;
  for (int level = 0; level < max_loops_considered && region != nullptr && next > region->end; ++level) {
    if (range.definition < region->start && range.next[-1] >= region->start) {  // The next iteration uses it.
      const Point first = *std::lower_bound<const Point*>(range.uses, range.next, region->start);
      return penalty + (region->end - point) + (first - region->start);
    }
    penalty += far;
    region = region->outer;
  }
  return penalty + std::min(next - point, far);
}

}  // namespace assay
