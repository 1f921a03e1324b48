// What is known at one point of a walk of the dominator tree: a range for each value, and orderings between values.
#pragma once

#include <optional>

#include "backend/ir/function.h"
#include "backend/passes/prove/range.h"

namespace assay {

// low <= high, or low < high.
struct Ordering {
  Value* low;
  Value* high;
  Signedness signedness;
  bool strict;

  Ordering negated() const { return {high, low, signedness, !strict}; }
};

// What Less, Leq and their unsigned forms say when they are true.
std::optional<Ordering> ordering_of(const Value* comparison);

inline bool is_bounds_check(const Value* v) { return v->op == Op::IsInBounds || v->op == Op::IsSliceInBounds; }

// Every method takes bounded time. A fact that contradicts the others is dropped: no run gets to that point.
class FactTable {
 public:
  struct Checkpoint {
    size_t narrowings, links;
  };

  explicit FactTable(const Function& f);

  Checkpoint checkpoint() const { return {narrowings_.size(), links_.size()}; }
  void restore(const Checkpoint& checkpoint);

  const ValueRange& range(const Value* v) const { return ranges_[v->id]; }
  // What holds wherever the value is available. `restore` does not take it back.
  void define(const Value* v, const ValueRange& range) { ranges_[v->id] = range; }
  void define(const Value* v) { define(v, range_of_op(v, ranges_, word_size_)); }
  // The range, after catching up with what has been learnt of the value's operands since its definition.
  const ValueRange& current_range(Value* v);

  void narrow(Value* v, const ValueRange& range);
  void assume(const Ordering& ordering);
  void assume(Value* condition, bool outcome, int depth = condition_depth);

  bool proves(const Ordering& ordering);
  std::optional<bool> decide(Value* condition, int depth = condition_depth);

 private:
  static constexpr int condition_depth = 3;  // Of Not, AndB and OrB.
  static constexpr uint32_t no_link = UINT32_MAX;

  // low <= high + slack, as numbers. It is on a list of each of its ends.
  struct Link {
    Value* low;
    Value* high;
    Exact slack;
    Signedness signedness;
    uint32_t next_above, next_below;
  };
  struct Lists {
    uint32_t above = no_link, below = no_link;
  };
  struct Narrowing {
    uint32_t id;
    ValueRange before;
  };
  class Search;

  bool intersect(const Value* v, const ValueRange& range);
  void refresh(Value* v, int depth);
  void link(Value* low, Value* high, Exact slack, Signedness signedness);
  // `v` as a base and an offset whose sum does not wrap; the base is `v` itself if there is no such pair.
  OffsetValue split_exactly(Value* v, Signedness signedness) const;
  void assume_equal(Value* x, Value* y);
  void assume_different(Value* x, Value* y);
  void assume_non_negative(Value* v);
  bool follows(const Ordering& ordering) const;
  std::optional<bool> decide_equal(Value* x, Value* y);
  std::optional<bool> decide_bounds_check(const Value* check);

  unsigned word_size_;
  std::span<ValueRange> ranges_;
  std::span<Lists> lists_;
  ArenaVector<Link> links_;
  ArenaVector<Narrowing> narrowings_;
};

}  // namespace assay
