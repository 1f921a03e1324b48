// Values, accesses and events.
#include "oracle/validate/sides/follower.h"

#include <fmt/core.h>

#include <algorithm>

#include "oracle/interp/barrier_log.h"

namespace assay::validation {
namespace {

std::string name_of(const Value* v) {
  return v == v->block->terminator ? fmt::format("b{}", v->block->label) : fmt::format("v{}", v->label);
}

std::string describe(const Event& event) {
  constexpr std::string_view kinds[] = {"the call", "the return", "the panic", "the entry of the loop",
                                        "the next iteration of the loop"};
  return fmt::format("{} at {}", kinds[static_cast<size_t>(event.kind)], name_of(event.where));
}

// `at` is an offset from the access's base.
bool writes_pointer(const Access& access, int64_t at, unsigned word_size) {
  const int64_t offset = at - access.address.offset, step = access.type != nullptr ? access.type->size(word_size) : 0;
  return step != 0 && offset >= 0 && offset + word_size <= access.size &&
         has_pointer_at(access.type, offset % step, word_size);
}

}  // namespace

Follower::Follower(Attempt& attempt, Reference& reference)
    : attempt_(attempt),
      graph_(attempt.graph),
      guards_(attempt.guards),
      judge_(attempt.judge),
      reference_(reference),
      effort_(attempt.strategy.effort) {
  for (const Event& event : reference.events) unmatched_.push_back(event.paths);
}

// Wherever the sum is new and the function returns, the offset is added to something other than nil.
void Follower::check_offset(const Site& site, Term pointer) {
  const Value* same = attempt_.setting.before.value(site.value->label);
  const auto earlier = reference_.definitions.find(site.value->label, site.visit);
  if (!earlier || same->op != site.value->op || guards_.implies(site.paths, earlier->paths)) return;
  const Address address = graph_.address(pointer);
  if (address.object >= 0 || address.base == pointer) return;
  Paths returning = no_paths;
  for (const Event& event : reference_.events) {
    if (event.kind == Event::Kind::Return) returning = guards_.either(returning, event.paths);
  }
  const Paths added = guards_.both(guards_.both(site.paths, ~earlier->paths), returning);
  if (!judge_.holds(graph_.nonzero(address.base), added, effort_)) fail(name_of(site.value) + " adds no offset to nil");
}

void Follower::define(const Site& site, std::span<Term> leaves) {
  const bool is_offset = site.value->op == Op::OffPtr || site.value->op == Op::AddPtr;
  if (is_offset && site.value->type->is_pointer() && attempt_.setting.step.awaits_barriers)
    check_offset(site, leaves[0]);
  const bool is_sought = effort_ != Effort::Syntax && site.paths != no_paths && !site.value->type->is_flags();
  const auto earlier = is_sought ? reference_.definitions.find(site.value->label, site.visit) : std::nullopt;
  for (size_t i = 0; is_sought && i < leaves.size(); ++i) {
    Term& leaf = leaves[i];
    const Term same = earlier && earlier->leaves.size() == leaves.size() ? earlier->leaves[i] : Term::None;
    if (leaf == same || graph_.is_constant(leaf)) continue;
    const bool is_memory = graph_.width(leaf) == 0;
    if (same != Term::None && graph_.width(graph_.as_byte(leaf)) == graph_.width(graph_.as_byte(same))) {
      if (judge_.refines(leaf, same, site.paths, is_memory ? Effort::Glance : effort_)) {
        leaf = same;
        continue;
      }
      if (!is_memory && first_difference.paths == no_paths) first_difference = judge_.doubt;
    }
    if (is_memory || graph_.is_value(leaf)) continue;
    if (const Term equal = reference_.find_equal(leaf, site.paths, false); equal != Term::None) leaf = equal;
    graph_.mark_value(leaf);
  }
  if (!attempt_.setting.step.after.namings.empty()) definitions_.add(site, leaves);
}

// A lowered branch tests flags, and may have swapped its successors.
void Follower::branch(const Site& site, Term& condition) {
  if (effort_ == Effort::Syntax || graph_.is_constant(condition)) return;
  const auto earlier = reference_.conditions.find({site.value->block->label, site.visit});
  if (earlier != reference_.conditions.end()) {
    const Paths own = guards_.of(condition), other = guards_.of(earlier->second);
    if (own == other || own == ~other) return;
    std::array choices{earlier->second, graph_.negation(earlier->second)};
    const SampleSet same_as_first = attempt_.samples.agreeing(condition, choices[0]);
    if (std::popcount(same_as_first) < std::popcount(~same_as_first)) std::swap(choices[0], choices[1]);
    for (const Effort effort : {Effort::Glance, effort_}) {
      for (const Term same : choices) {
        if (!judge_.refines(condition, same, site.paths, effort)) continue;
        condition = same;
        return;
      }
    }
  }
  const bool is_negated = graph_[condition].kind == TermKind::Not;
  if (graph_.is_value(condition) || (is_negated && graph_.is_value(graph_[condition].operands()[0]))) return;
  if (const Term equal = reference_.find_equal(condition, site.paths, false); equal != Term::None) condition = equal;
}

void Follower::require(const Site& site, Term condition) {
  if (!graph_.is_true(condition) && !judge_.holds(condition, site.paths, effort_)) {
    fail(name_of(site.value) + " meets its precondition");
  }
}

// It is inside a variable, or touches bytes that the reference touches on the same paths, and is no less aligned.
bool Follower::is_allowed(const Access& access, Effort effort) {
  const int64_t start = access.address.offset, end = start + access.size;
  Paths aligned = access.alignment == 1 ? all_paths : no_paths;
  bool is_inside = false;
  if (const int32_t index = graph_.object_at(access.address.base); index >= 0) {
    const Object& object = graph_.objects[index];
    const bool is_read_only = object.global != nullptr && object.global->kind != SymbolKind::Global;
    is_inside = start >= 0 && end <= object.size && !(access.writes && is_read_only);
    if (object.alignment >= access.alignment && start % access.alignment == 0) aligned = all_paths;
  }
  if (is_inside && aligned == all_paths) return true;

  const auto found = reference_.accesses.find(access.address.base);
  const auto others =
      found != reference_.accesses.end() ? std::span<const Access>(found->second) : std::span<const Access>();
  for (const Access& other : others) {
    if (other.alignment >= access.alignment && (start - other.address.offset) % access.alignment == 0) {
      aligned = guards_.either(aligned, other.paths);
    }
  }
  Paths allowed = aligned;
  for (int64_t at = start, next = end; !is_inside && at < end; at = std::exchange(next, end)) {
    Paths touched = no_paths;
    graph_.spend(others.size());
    for (const Access& other : others) {
      const int64_t other_start = other.address.offset, other_end = other_start + other.size;
      if (other_end <= at || (access.writes && !other.writes)) continue;
      next = std::min(next, other_start > at ? other_start : other_end);
      if (other_start <= at) touched = guards_.either(touched, other.paths);
    }
    allowed = guards_.both(allowed, touched);
  }
  return judge_.impossible(guards_.both(access.paths, ~allowed), effort);
}

// Writes the address as one of the reference's, if it is always the same short way from one.
void Follower::find_address(Access& access) {
  constexpr int64_t max_distance = 1 << 16;
  const Term base = access.address.base;
  const SampleSet valid = judge_.valid_samples(access.paths);
  const size_t sample = valid != 0 ? std::countr_zero(valid) : 0;
  for (const Term other : reference_.bases) {
    const uint64_t own_value = attempt_.samples.of(base)[sample];
    const int64_t distance =
        sign_extend(static_cast<int64_t>(own_value - attempt_.samples.of(other)[sample]), graph_.machine.word_size);
    if (other == base || distance <= -max_distance || distance >= max_distance) continue;
    Access moved = access;
    moved.address = graph_.address(other) + (distance + access.address.offset);
    if (judge_.refines(base, graph_.add(other, distance), access.paths, Effort::Glance) && is_allowed(moved, effort_)) {
      access = moved;
      return;
    }
  }
}

// Where the write has no pointer and the reference writes one, the reference also writes something else.
bool Follower::keeps_pointers(const Access& access) {
  const auto found = reference_.accesses.find(access.address.base);
  const int32_t object = access.address.object;
  if (found == reference_.accesses.end() || (object >= 0 && graph_.objects[object].global == nullptr)) return true;
  const int64_t word_size = graph_.machine.word_size, start = access.address.offset, end = start + access.size;
  for (const Access& typed : found->second) {
    if (typed.type == nullptr || !typed.type->has_pointers) continue;
    const int64_t first = typed.address.offset, last = std::min(end, first + typed.size);
    for (int64_t at = first + std::max<int64_t>(start - first, 0) / word_size * word_size; at < last; at += word_size) {
      graph_.spend(1);
      if (!writes_pointer(typed, at, word_size) || writes_pointer(access, at, word_size)) continue;
      Paths lost = guards_.both(access.paths, typed.paths);
      for (const Access& other : found->second) {
        const bool overlaps = other.address.offset < at + word_size && at < other.address.offset + other.size;
        if (other.writes && overlaps && !writes_pointer(other, at, word_size)) lost = guards_.both(lost, ~other.paths);
      }
      if (!judge_.impossible(lost, effort_)) return false;
    }
  }
  return true;
}

void Follower::access(const Site& site, Access& access) {
  if (!is_allowed(access, Effort::Syntax)) {
    if (effort_ != Effort::Syntax) find_address(access);
    if (!is_allowed(access, effort_)) {
      if (access.address.object >= 0) judge_.doubt.condition = graph_.negation(attempt_.is_valid(access));
      fail(name_of(site.value) + " touches only memory that it may, and is aligned");
    }
  }
  if (access.writes && attempt_.setting.step.awaits_barriers && !keeps_pointers(access))
    fail(name_of(site.value) + " writes a pointer as one, for its write barrier");
}

bool Follower::is_same_kind(const Event& event, size_t index) const {
  const Event& other = reference_.events[index];
  if (event.kind != other.kind || event.operands.size() != other.operands.size()) return false;
  switch (event.kind) {
    case Event::Kind::Call:
      return event.callee == other.callee &&
             (event.signature == other.signature || to_string(event.signature) == to_string(other.signature));
    case Event::Kind::Return: return true;
    case Event::Kind::Panic: return event.panic == other.panic;
    case Event::Kind::RepeatLoop: return loops_[event.loop_number].other == other.loop_number;
    case Event::Kind::EnterLoop: break;
  }
  const CutLoop &own = *event.loop, &theirs = reference_.loops[other.loop_number];
  return loops_[own.number].other < 0 && own.cycle->entries.size() == theirs.cycle->entries.size() &&
         theirs.outer == (own.outer < 0 ? -1 : loops_[own.outer].other);
}

// The stack does not outlive a return or a panic.
void Follower::compare(const Event& event, const Event& other, Paths paths) {
  for (size_t i = 0; i < event.operands.size(); ++i) {
    if (judge_.refines(event.operands[i], other.operands[i], paths, effort_)) continue;
    fail(event.loop != nullptr ? describe(event) + " goes to the same block"
                               : fmt::format("{} has the same leaf {}", describe(event), i + 1));
  }
  const Window window{.has_stack = event.kind == Event::Kind::Call};
  if (event.heap != Term::None && !judge_.same_memory(event.heap, other.heap, window, paths, effort_)) {
    fail("memory is the same at " + describe(event));
  }
}

// Events are listed in an order that every path follows, so a path's next event is the first that is unmatched on it.
void Follower::meet(Event& event) {
  if (event.kind == Event::Kind::EnterLoop) loops_.emplace_back();
  while (first_unmatched_ < unmatched_.size() && unmatched_[first_unmatched_] == no_paths) ++first_unmatched_;
  std::vector<std::vector<Arm>> outputs(event.outputs.size());
  Paths left = event.paths;
  for (size_t i = first_unmatched_; i < unmatched_.size() && left != no_paths; ++i) {
    graph_.spend(1);
    const Paths both = guards_.both(unmatched_[i], left);
    if (both == no_paths) continue;
    unmatched_[i] = guards_.both(unmatched_[i], ~both);
    left = guards_.both(left, ~both);
    const Event& other = reference_.events[i];
    if (!is_same_kind(event, i)) {
      if (!judge_.impossible(both, effort_)) fail(describe(event) + " never takes the place of " + describe(other));
    } else if (both == event.paths || !judge_.impossible(both, attempt_.at_most(Effort::Glance))) {
      compare(event, other, both);
      if (event.kind == Event::Kind::EnterLoop) loops_.back().other = other.loop_number;
      for (size_t k = 0; k < outputs.size(); ++k) outputs[k].push_back({both, other.outputs[k]});
    }
  }
  if (!judge_.impossible(left, effort_)) fail(describe(event) + " is reached only when it was before");
  for (size_t k = 0; k < outputs.size() && !outputs[k].empty(); ++k) event.outputs[k] = guards_.merge(outputs[k]);
}

}  // namespace assay::validation
