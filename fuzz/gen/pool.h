// The values that dominate the point being generated, and what is known about each.
#pragma once

#include "backend/ir/value.h"
#include "fuzz/gen/op_catalog.h"
#include "fuzz/gen/random.h"

namespace assay {

// A pointer is nil or points to a whole, initialised value of its element type; so does a slice, up to its capacity.
// Traits say what else may be so of a value. Memory, results and other aggregates never hold a confined value.
using Traits = uint8_t;
namespace trait {
inline constexpr Traits maybe_nil = 1;
inline constexpr Traits on_stack = 2;   // It may point into a frame.
inline constexpr Traits read_only = 4;  // It may point to what must not be written.
inline constexpr Traits inexact = 8;    // It may hold a NaN whose bits differ between targets.
inline constexpr Traits doubtful = 16;  // It is often nil or short, so a check of it would end many runs.
inline constexpr Traits pending = 32;   // Nothing has used it yet.
inline constexpr Traits confined = on_stack | read_only;
inline constexpr Traits unknown = maybe_nil | inexact | doubtful;  // Of what comes from memory or a call.
}  // namespace trait

class Pool {
 public:
  void clear();
  size_t size() const { return values_.size(); }
  Value* operator[](size_t i) const { return values_[i]; }
  void truncate(size_t size);

  // Makes the value available, and pending.
  Value* offer(Value* v, Traits traits = 0);
  // Any value may have traits, available or not.
  Traits traits(const Value* v) const { return v->id < traits_.size() ? traits_[v->id] & ~trait::pending : 0; }
  Value* mark(Value* v, Traits traits);
  bool is_pending(const Value* v) const { return v->id < traits_.size() && (traits_[v->id] & trait::pending) != 0; }
  Value* use(Value* v) {
    if (!is_pending(v)) return v;
    traits_[v->id] &= ~trait::pending;
    return first_uses.emplace_back(v);
  }
  std::vector<Value*> first_uses;  // Values as they cease to be pending. The builder empties it.

  // These look at a bounded number of values, prefer pending ones, use what they find, and may give null.
  Value* pick(Random& random, Sort sort);
  Value* pick(Random& random, Type type, Traits forbidden);
  template <class Accept>
  Value* pick_if(Random& random, Accept accept) {
    return search(random, values_, accept);
  }

 private:
  static constexpr size_t window = 12;

  template <class Accept>
  Value* search(Random& random, std::span<Value* const> values, Accept accept) {
    if (values.empty()) return nullptr;
    const size_t count = std::min(values.size(), window);
    if (!random.one_in(8)) {
      for (size_t i = 1; i <= count; ++i) {
        Value* v = values[values.size() - i];
        if (is_pending(v) && accept(v)) return use(v);
      }
    }
    // Half the time start anywhere, so that some values live long.
    size_t at = random.one_in(2) ? random.below(values.size()) : values.size() - 1 - random.below((count + 1) / 2);
    for (size_t i = 0; i < count; ++i, at = (at == 0 ? values.size() : at) - 1) {
      if (accept(values[at])) return use(values[at]);
    }
    return nullptr;
  }

  std::vector<Value*>& of_sort(Sort sort) { return by_sort_[static_cast<size_t>(sort)]; }

  std::vector<Value*> values_;
  std::array<std::vector<Value*>, sort_count> by_sort_;
  std::vector<Traits> traits_;  // By value id.
};

}  // namespace assay
