// Learns from branch conditions, and answers whether one value is below another by a short search.
#include "backend/passes/prove/facts.h"

namespace assay {

using enum Signedness;

namespace {

constexpr int refresh_depth = 3;
constexpr int narrowing_depth = 3;

Ordering ordering_of_check(const Value* check, Signedness signedness) {
  return {check->arg(0), check->arg(1), signedness, check->op == Op::IsInBounds};
}

}  // namespace

std::optional<Ordering> ordering_of(const Value* comparison) {
  const IntegerOp family = family_of(comparison);
  if (family < IntegerOp::Less || family > IntegerOp::LeqU) return std::nullopt;
  return Ordering{comparison->arg(0), comparison->arg(1), family >= IntegerOp::LessU ? Unsigned : Signed,
                  family == IntegerOp::Less || family == IntegerOp::LessU};
}

// Shows that x <= y + slack, as numbers, by first replacing x with values that are no less, and then y with values
// that are no greater, until the two are the same value or their ranges settle it.
class FactTable::Search {
 public:
  Search(const FactTable& facts, Signedness signedness) : facts_(facts), signedness_(signedness) {}

  bool holds(Value* x, Value* y, Exact slack, bool may_raise = true) {
    if (x == y) return slack >= 0;
    const Bounds difference = bounds(x) - bounds(y);
    if (difference.high <= slack) return true;
    if (difference.low > slack || steps_ <= 0 || depth_ == max_depth) return false;
    --steps_;
    ++depth_;
    const bool found = (may_raise && raise(x, y, slack)) || lower(x, y, slack);
    --depth_;
    return found;
  }

  bool is_non_negative(Value* v) { return holds(nullptr, v, 0, false); }

 private:
  static constexpr int max_depth = 7;
  static constexpr int max_steps = 64;

  // Null stands for zero.
  Bounds bounds(const Value* v) const { return v != nullptr ? facts_.range(v).bounds(signedness_) : Bounds{0, 0}; }
  bool is_natural(const Value* v) const { return signedness_ == Unsigned || facts_.range(v).is_non_negative(); }
  bool fits(const Value* v, const Bounds& exact) const {
    return Bounds::of_type(signedness_, facts_.range(v).bits()).contains(exact);
  }
  bool applies(const Link& link) const {
    return link.signedness == signedness_ ||
           (facts_.range(link.low).is_non_negative() && facts_.range(link.high).is_non_negative());
  }
  bool is_exact_sum(const Value* v) const { return fits(v, bounds(v->arg(0)) + bounds(v->arg(1))); }
  bool is_exact_difference(const Value* v) {
    Value* a = v->arg(0);
    Value* b = v->arg(1);
    return fits(v, bounds(a) - bounds(b)) || (is_natural(b) && facts_.lists_[b->id].above != no_link && holds(b, a, 0));
  }

  bool raise(Value* x, Value* y, Exact slack) {
    if (const auto [base, offset] = facts_.split_exactly(x, signedness_); base != x) {
      if (holds(base, y, slack - offset)) return true;
    } else if (raise_to_operand(x, y, slack)) {
      return true;
    }
    for (uint32_t i = facts_.lists_[x->id].above; i != no_link && steps_-- > 0; i = facts_.links_[i].next_above) {
      const Link& link = facts_.links_[i];
      if (applies(link) && holds(link.high, y, slack - link.slack)) return true;
    }
    return false;
  }

  bool raise_to_operand(Value* x, Value* y, Exact slack) {
    const auto through = [&](size_t i, Exact excess = 0) { return holds(x->arg(i), y, slack - excess); };
    const auto natural = [&](size_t i) { return is_natural(x->arg(i)); };
    const auto non_negative = [&](size_t i) { return facts_.range(x->arg(i)).is_non_negative(); };
    switch (family_of(x)) {
      case IntegerOp::Add:
        return is_exact_sum(x) && (through(0, bounds(x->arg(1)).high) || through(1, bounds(x->arg(0)).high));
      case IntegerOp::Sub: return is_exact_difference(x) && through(0, -bounds(x->arg(1)).low);
      case IntegerOp::And: return (natural(0) && through(0)) || (natural(1) && through(1));
      case IntegerOp::ModU: return (natural(1) && through(1, -1)) || (natural(0) && through(0));
      case IntegerOp::Mod: return non_negative(0) && non_negative(1) && (through(1, -1) || through(0));
      case IntegerOp::RshU: return natural(0) && through(0, -shrinkage(x, 1));
      case IntegerOp::Rsh: return non_negative(0) && through(0, -shrinkage(x, 1));
      case IntegerOp::DivU: return natural(0) && through(0, -shrinkage(x, 2));
      case IntegerOp::Div: return non_negative(0) && non_negative(1) && through(0, -shrinkage(x, 2));
      default: return x->op == (signedness_ == Signed ? Op::Min64 : Op::Min64u) && (through(0) || through(1));
    }
  }

  // A positive number gets smaller if what it is shifted or divided by is at least `halving`.
  Exact shrinkage(const Value* v, Exact halving) const {
    return bounds(v->arg(0)).low > 0 && facts_.range(v->arg(1)).bounds(Unsigned).low >= halving ? 1 : 0;
  }

  bool lower(Value* x, Value* y, Exact slack) {
    if (const auto [base, offset] = facts_.split_exactly(y, signedness_); base != y) {
      if (holds(x, base, slack + offset, false)) return true;
    } else if (lower_to_operand(x, y, slack)) {
      return true;
    }
    for (uint32_t i = facts_.lists_[y->id].below; i != no_link && steps_-- > 0; i = facts_.links_[i].next_below) {
      const Link& link = facts_.links_[i];
      if (applies(link) && holds(x, link.low, slack - link.slack, false)) return true;
    }
    return false;
  }

  bool lower_to_operand(Value* x, Value* y, Exact slack) {
    const auto through = [&](size_t i, Exact excess = 0) { return holds(x, y->arg(i), slack + excess, false); };
    switch (family_of(y)) {
      case IntegerOp::Add:
        return is_exact_sum(y) && (through(0, bounds(y->arg(1)).low) || through(1, bounds(y->arg(0)).low));
      case IntegerOp::Sub: return is_exact_difference(y) && holds(y->arg(1), y->arg(0), slack - bounds(x).high);
      default: return y->op == (signedness_ == Signed ? Op::Max64 : Op::Max64u) && (through(0) || through(1));
    }
  }

  const FactTable& facts_;
  Signedness signedness_;
  int steps_ = max_steps;
  int depth_ = 0;
};

FactTable::FactTable(const Function& f)
    : word_size_(f.word_size()),
      ranges_(f.value_table<ValueRange>()),
      lists_(f.value_table<Lists>()),
      links_(&f.scratch),
      narrowings_(&f.scratch) {
  links_.reserve(16);
  narrowings_.reserve(32);
}

void FactTable::restore(const Checkpoint& checkpoint) {
  for (; narrowings_.size() > checkpoint.narrowings; narrowings_.pop_back()) {
    ranges_[narrowings_.back().id] = narrowings_.back().before;
  }
  for (; links_.size() > checkpoint.links; links_.pop_back()) {
    const Link& link = links_.back();
    lists_[link.low->id].above = link.next_above;
    lists_[link.high->id].below = link.next_below;
  }
}

// Returns whether the range changed.
bool FactTable::intersect(const Value* v, const ValueRange& range) {
  ValueRange& known = ranges_[v->id];
  const ValueRange narrower = known & range;
  if (narrower == known || narrower.is_empty()) return false;
  narrowings_.push_back({v->id, known});
  known = narrower;
  return true;
}

void FactTable::refresh(Value* v, int depth) {
  const IntegerOp family = family_of(v);
  if (family <= IntegerOp::Const || is_comparison(family)) return;
  if (depth > 1) {
    for (Value* argument : v->args()) refresh(argument, depth - 1);
  }
  intersect(v, range_of_op(v, ranges_, word_size_));
}

const ValueRange& FactTable::current_range(Value* v) {
  if (!narrowings_.empty()) refresh(v, refresh_depth);
  return range(v);
}

// An op that can be undone tells of its operand too.
void FactTable::narrow(Value* v, const ValueRange& range) {
  ValueRange learnt = range;
  for (int depth = 0; depth < narrowing_depth && intersect(v, learnt); ++depth) {
    const ValueRange& known = ranges_[v->id];
    if (const auto [base, offset] = split_constant(v); base != v) {
      learnt = known.plus(static_cast<int64_t>(-static_cast<uint64_t>(offset)));
      v = base;
    } else if (family_of(v) == IntegerOp::ZeroExt || family_of(v) == IntegerOp::SignExt) {
      learnt = ValueRange::wrapped(known.bounds(Signed), ranges_[v->arg(0)->id].bits());
      v = v->arg(0);
    } else {
      break;
    }
  }
}

OffsetValue FactTable::split_exactly(Value* v, Signedness signedness) const {
  const OffsetValue split = split_constant(v);
  if (split.base == v) return split;
  // If either end of the step from the base to the sum stays inside the type, both do.
  const Bounds type = Bounds::of_type(signedness, range(v).bits()), offset{split.offset, split.offset};
  const bool is_exact = type.contains(range(split.base).bounds(signedness) + offset) ||
                        type.contains(range(v).bounds(signedness) - offset);
  return is_exact ? split : OffsetValue{v};
}

void FactTable::link(Value* low, Value* high, Exact slack, Signedness signedness) {
  if (low == high || is_integer_constant(low) || is_integer_constant(high)) return;
  const auto index = static_cast<uint32_t>(links_.size());
  links_.push_back({low, high, slack, signedness, lists_[low->id].above, lists_[high->id].below});
  lists_[low->id].above = lists_[high->id].below = index;
}

void FactTable::assume(const Ordering& ordering) {
  const auto [low, high, signedness, strict] = ordering;
  const unsigned bits = range(low).bits();
  const Bounds a = current_range(low).bounds(signedness), b = current_range(high).bounds(signedness);
  if (a.high > b.high - strict) narrow(low, ValueRange::wrapped({a.low, b.high - strict}, bits));
  if (b.low < a.low + strict) narrow(high, ValueRange::wrapped({a.low + strict, b.high}, bits));
  link(low, high, -Exact{strict}, signedness);
  // A search goes from a sum to its base, but not the other way.
  const OffsetValue x = split_exactly(low, signedness), y = split_exactly(high, signedness);
  if (x.base != low || y.base != high) link(x.base, y.base, Exact{y.offset} - x.offset - strict, signedness);
}

void FactTable::assume_equal(Value* x, Value* y) {
  narrow(x, current_range(y));
  narrow(y, current_range(x));
  link(x, y, 0, Signed);
  link(y, x, 0, Signed);
}

void FactTable::assume_different(Value* x, Value* y) {
  if (range(x).is_constant()) std::swap(x, y);
  if (range(y).is_constant()) return narrow(x, current_range(x).without(range(y).min()));
  if (lists_[x->id].above == no_link && lists_[x->id].below == no_link && lists_[y->id].above == no_link &&
      lists_[y->id].below == no_link) {
    return;
  }
  for (const Signedness signedness : {Signed, Unsigned}) {
    if (follows({x, y, signedness, false})) return assume({x, y, signedness, true});
    if (follows({y, x, signedness, false})) return assume({y, x, signedness, true});
  }
}

void FactTable::assume_non_negative(Value* v) {
  const unsigned bits = range(v).bits();
  narrow(v, ValueRange::between(0, ValueRange::all(bits).max(), bits));
}

void FactTable::assume(Value* condition, bool outcome, int depth) {
  intersect(condition, ValueRange::only(outcome, 8));
  const IntegerOp family = family_of(condition);
  if (const std::optional<Ordering> ordering = ordering_of(condition)) {
    assume(outcome ? *ordering : ordering->negated());
  } else if (is_comparison(family)) {
    const bool equal = outcome == (family == IntegerOp::Eq);
    equal ? assume_equal(condition->arg(0), condition->arg(1)) : assume_different(condition->arg(0), condition->arg(1));
  } else if (is_bounds_check(condition)) {
    assume_non_negative(condition->arg(1));  // Its precondition.
    if (outcome) assume_non_negative(condition->arg(0));
    assume(outcome ? ordering_of_check(condition, Signed) : ordering_of_check(condition, Unsigned).negated());
  } else if (depth != 0 && condition->op == Op::Not) {
    assume(condition->arg(0), !outcome, depth - 1);
  } else if (depth != 0 && condition->op == (outcome ? Op::AndB : Op::OrB)) {
    for (Value* part : condition->args()) assume(part, outcome, depth - 1);
  }
}

bool FactTable::follows(const Ordering& ordering) const {
  return Search(*this, ordering.signedness).holds(ordering.low, ordering.high, -Exact{ordering.strict});
}

bool FactTable::proves(const Ordering& ordering) {
  current_range(ordering.low);
  current_range(ordering.high);
  return follows(ordering);
}

std::optional<bool> FactTable::decide_equal(Value* x, Value* y) {
  if ((current_range(x) & current_range(y)).is_empty()) return false;
  if (x == y || (range(x).is_constant() && range(y).is_constant())) return true;
  if (links_.empty()) return std::nullopt;
  for (const Signedness signedness : {Signed, Unsigned}) {
    if (follows({x, y, signedness, true}) || follows({y, x, signedness, true})) return false;
  }
  if (follows({x, y, Signed, false}) && follows({y, x, Signed, false})) return true;
  return std::nullopt;
}

// The check's precondition helps to decide it, but says nothing of the other values in its block, which have no order.
std::optional<bool> FactTable::decide_bounds_check(const Value* check) {
  const Checkpoint before = checkpoint();
  Value* index = check->arg(0);
  assume_non_negative(check->arg(1));
  const Ordering below = ordering_of_check(check, Signed), unsigned_below = ordering_of_check(check, Unsigned);
  std::optional<bool> outcome;
  if ((proves(below) && Search(*this, Signed).is_non_negative(index)) || follows(unsigned_below)) {
    outcome = true;
  } else if (range(index).max() < 0 || follows(below.negated())) {
    outcome = false;
  }
  restore(before);
  return outcome;
}

std::optional<bool> FactTable::decide(Value* condition, int depth) {
  if (range(condition).is_constant()) return range(condition).min() != 0;
  if (const std::optional<Ordering> ordering = ordering_of(condition)) {
    if (proves(*ordering)) return true;
    return follows(ordering->negated()) ? std::optional(false) : std::nullopt;
  }
  if (is_bounds_check(condition)) return decide_bounds_check(condition);
  if (const IntegerOp family = family_of(condition); is_comparison(family)) {
    const std::optional<bool> equal = decide_equal(condition->arg(0), condition->arg(1));
    return equal ? std::optional(*equal == (family == IntegerOp::Eq)) : std::nullopt;
  }
  if (depth == 0 || (condition->op != Op::Not && condition->op != Op::AndB && condition->op != Op::OrB)) {
    return std::nullopt;
  }
  for (Value* part : condition->args()) {
    if (const std::optional<bool> outcome = decide(part, depth - 1)) intersect(part, ValueRange::only(*outcome, 8));
  }
  const ValueRange outcome = range_of_op(condition, ranges_, word_size_);
  return outcome.is_constant() ? std::optional(outcome.min() != 0) : std::nullopt;
}

}  // namespace assay
