// Chooses the registers at the start of a block that has several predecessors, with more care at the start of a loop.
#include "backend/regalloc/allocator.h"

namespace assay {
namespace {

// A loop with more levels inside it than this runs too seldom to be worth tuning. The limit also keeps the work for a
// deep nest linear.
constexpr uint32_t max_tuned_height = 4;
// Registers of a bank that loading ahead of a loop leaves for the loop's own temporaries.
constexpr int spare_registers = 2;

}  // namespace

void Allocator::drop_dead_values() {
  for_each_register(file_.used(), [&](Register r) {
    if (!liveness_.is_live_after(file_[r].value, point_)) file_.release(mask_of(r));
  });
}

void Allocator::enter_merge() {
  const size_t edge = choose_leading_edge();
  const Block* leader = block_->predecessor(edge);
  file_.restore(boundaries_.at_end(leader));
  phi_sources_.clear();
  for_each_data_phi(block_, [&](Value* phi) {
    if (shuffle_.overrules()) return spills_.add_stack_phi(phi);
    phi_sources_.push_back({phi, file_.registers_of(phi->arg(edge))});
  });
  drop_dead_values();
  drop_doubtful_values(leader);
  place_phis();
  if (order_.starts_region(block_)) prepare_loop(leader);
  boundaries_.at_merge(block_) = file_.save();
}

// The block starts from the registers of one predecessor, whose edge then needs few moves or none. An empty
// predecessor wins a tie, since with no moves it can be removed.
size_t Allocator::choose_leading_edge() {
  size_t best = 0;
  std::tuple best_merit(false, ptrdiff_t{-1}, false);
  for (size_t i = 0; i < block_->predecessors.size(); ++i) {
    const Block* from = block_->predecessor(i);
    if (order_[from].start >= point_) continue;
    const ptrdiff_t live = std::ranges::count_if(boundaries_.at_end(from), [&](const Holding& holding) {
      return !is_cheap(holding.value) && liveness_.is_live_after(holding.value, point_);
    });
    const std::tuple merit(!order_[from].cold, live, from->values.empty());
    if (merit <= best_merit && !shuffle_.overrules()) continue;
    best = i;
    best_merit = merit;
  }
  return best;
}

// Keeping a value that another path lacks makes that path load it, which pays only if it is used soon.
void Allocator::drop_doubtful_values(const Block* leader) {
  RegisterMask everywhere = file_.used();
  for (const Edge& edge : block_->predecessors) {
    const BlockPlace& place = order_[edge.block];
    if (edge.block == leader || place.start >= point_ || (place.cold && !order_[leader].cold)) continue;
    RegisterMask present = 0;
    for (const Holding& holding : boundaries_.at_end(edge.block)) present |= file_.registers_of(holding.value);
    everywhere &= present;
  }

  const BlockPlace& here = order_[block_];
  for_each_register(file_.used(), [&](Register r) {
    if ((file_.used() & mask_of(r)) == 0) return;
    const Value* v = file_[r].value;
    RegisterMask kept = file_.registers_of(v) & bank_of(v);
    narrow(kept, ~preferences_.crossed_by(v).overwritten);
    narrow(kept, preferences_.home(v));
    kept &= -kept;
    if ((kept & everywhere) == 0) {
      const Point next = liveness_.next_use(v, point_);
      const bool soon = here.region != nullptr ? liveness_.distance(v, point_) < Liveness::far : next <= here.end;
      if (!soon || (preferences_.between(point_, std::min(next, here.end)).overwritten & kept) != 0) kept = 0;
    }
    file_.release(file_.registers_of(v) & ~kept);
  });
}

RegisterMask Allocator::idle_registers() {
  RegisterMask idle = 0;
  for_each_register(file_.used(),
                    [&](Register r) { idle |= liveness_.is_idle(file_[r].value, point_) ? mask_of(r) : 0; });
  return idle;
}

void Allocator::place_phis() {
  const auto try_registers = [&](Value* phi, RegisterMask wanted) {
    const RegisterMask free = bank_of(phi) & ~file_.used();
    if (file_.registers_of(phi) != 0 || (wanted & free) == 0) return;
    // It is better to move once here than around each call.
    RegisterMask safe = bank_of(phi) & ~preferences_.crossed_by(phi).overwritten;
    if ((wanted & free & safe) == 0 && safe != 0 && (safe & (free | idle_registers())) != 0) return;
    narrow(wanted, free & safe);
    f_.locations[phi->id].reg = first_register(wanted & free);
    define(phi, f_.locations[phi->id].reg);
  };
  // First choice is the register of the loop's phi that this one flows back into; second, where its argument is.
  const Region* region = order_[block_].region;
  const Region* around = order_.starts_region(block_) ? region->outer : region;
  const RegisterMask expected = around != nullptr ? loop_registers_[around->index] : 0;
  for (const auto& [phi, registers] : phi_sources_) {
    try_registers(phi, preferences_.phi_register(phi) & (registers | expected));
  }
  for (const auto& [phi, registers] : phi_sources_) try_registers(phi, registers);
  for (const auto& [phi, registers] : phi_sources_) try_registers(phi, preferences_.home(phi));

  // If the rest do not all fit, those that are used first get the registers.
  std::erase_if(phi_sources_, [&](const PhiSource& source) { return file_.registers_of(source.phi) != 0; });
  std::ranges::sort(phi_sources_, {}, [&](const PhiSource& source) {
    return std::pair(liveness_.next_use(source.phi, point_), source.phi->id);
  });
  for (const PhiSource& source : phi_sources_) place_phi(source.phi);
}

void Allocator::place_phi(Value* phi) {
  RegisterMask candidates = bank_of(phi);
  const RegisterMask safe = candidates & ~preferences_.crossed_by(phi).overwritten;
  if (safe != candidates && (safe & ~file_.used()) == 0) narrow(candidates, safe & idle_registers());
  if ((candidates & ~file_.used()) == 0) {
    for_each_register(candidates,
                      [&](Register r) { candidates &= file_[r].value->block == block_ ? ~mask_of(r) : ~0ULL; });
    // A phi on the stack costs a store on every edge, so it gives way only to a value that is needed much sooner.
    if (candidates == 0 || eviction_score(file_[best_victim(candidates)].value) < liveness_.distance(phi, point_) / 2) {
      spills_.add_stack_phi(phi);
      return;
    }
  }
  f_.locations[phi->id].reg = choose(phi, candidates, true);
  define(phi, f_.locations[phi->id].reg);
}

// Promises the loop the values that it uses, in registers that it does not overwrite. The edges keep the promise.
void Allocator::prepare_loop(const Block* leader) {
  const Region& region = *order_[block_].region;
  const RegisterMask overwritten = preferences_.overwritten_in(region);
  RegisterMask idle = idle_registers();
  file_.release(idle & (region.height > max_tuned_height ? idle : overwritten));
  idle &= file_.used();

  chosen_.clear();
  if (region.height <= max_tuned_height) {
    liveness_.for_each_live_out(leader, [&](Value* v) {
      const bool is_safe = (file_.registers_of(v) & ~overwritten) != 0;
      if (!is_safe && liveness_.next_use(v, point_) <= region.end) chosen_.push_back(v);
    });
  }
  std::ranges::sort(chosen_, {},
                    [&](const Value* v) { return std::tuple(is_cheap(v), liveness_.next_use(v, point_), v->id); });
  for (Value* v : chosen_) {
    const RegisterMask available = bank_of(v) & (~file_.used() | idle);
    RegisterMask candidates = available & ~overwritten;
    if (is_cheap(v)) candidates &= ~unsaved_;
    if (candidates == 0 || (file_.registers_of(v) == 0 && std::popcount(available) <= spare_registers)) continue;
    const Register r = choose(v, candidates, true);
    file_.release(file_.registers_of(v));
    occupy(r, v, make_twin(v, Op::Invalid, v->type, r));
    idle &= ~mask_of(r);
  }

  loop_registers_[region.index] = file_.used() & ~idle;
  for_each_register(file_.used(), [&](Register r) { preferences_.set_home(file_[r].value, r); });
}

// A value that lost its register before the loop read it there would be reloaded in each iteration for nothing. No
// instruction depends on that register, so the loop can be made never to have had it.
void Allocator::finish_loop(const Region& region) {
  if (region.height > max_tuned_height) return;
  const Block* header = f_.blocks[region.first_block];
  std::array<const Value*, 64> forgotten{};
  for (const Edge& edge : header->predecessors) {
    if (order_[edge.block].start < region.start || order_[edge.block].cold) continue;
    file_.restore(boundaries_.at_end(edge.block));
    for (const Holding& holding : boundaries_.at_merge(header)) {
      const bool unread = holding.value->block != header && last_read_[holding.copy->id] < region.start;
      if (unread && file_.registers_of(holding.value) == 0) forgotten[holding.reg] = holding.copy;
    }
  }
  if (std::ranges::count(forgotten, nullptr) == std::ssize(forgotten)) return;

  const auto forget = [&](Snapshot& snapshot) {
    const auto gone = std::ranges::remove_if(snapshot, [&](const Holding& h) { return forgotten[h.reg] == h.copy; });
    snapshot = snapshot.first(snapshot.size() - gone.size());
  };
  for (const Block* b : std::span(f_.blocks).subspan(region.first_block)) {
    if (order_[b].start > region.end) break;
    forget(boundaries_.at_merge(b));
    forget(boundaries_.at_end(b));
  }
}

}  // namespace assay
