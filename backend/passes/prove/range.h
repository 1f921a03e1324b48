// The sets of integers that prove reasons with, and what each op does to them.
#pragma once

#include "backend/passes/integer_ops.h"

namespace assay {

// Holds any sum or difference of two 64-bit integers, and any signed product.
__extension__ using Exact = __int128;

// How bits are read as a number.
enum class Signedness : uint8_t { Signed, Unsigned };

struct Bounds {
  Exact low, high;

  static Bounds of_type(Signedness signedness, unsigned bits) {
    const Exact half = uint64_t{1} << (bits - 1);
    return signedness == Signedness::Signed ? Bounds{-half, half - 1} : Bounds{0, 2 * half - 1};
  }
  bool contains(const Bounds& other) const { return low <= other.low && other.high <= high; }
  Bounds operator+(const Bounds& other) const { return {low + other.low, high + other.high}; }
  Bounds operator-(const Bounds& other) const { return {low - other.high, high - other.low}; }
};

// An interval of values whose sign bit is clear, and one of values whose sign bit is set. Signed and unsigned order
// agree within each, so the two readings cannot drift apart. A bool is a byte that is 0 or 1.
class ValueRange {
 public:
  ValueRange() = default;
  static ValueRange none(unsigned bits) { return {{}, {}, bits}; }
  static ValueRange all(unsigned bits) {
    const auto max = static_cast<int64_t>((uint64_t{1} << (bits - 1)) - 1);
    return {{0, max}, {-max - 1, -1}, bits};
  }
  // `low` and `high` are sign-extended.
  static ValueRange between(int64_t low, int64_t high, unsigned bits) {
    return {Half::of(std::max<int64_t>(low, 0), high), Half::of(low, std::min<int64_t>(high, -1)), bits};
  }
  static ValueRange only(int64_t value, unsigned bits) { return between(value, value, bits); }
  // Those numbers, cut to the width.
  static ValueRange wrapped(const Bounds& bounds, unsigned bits);

  unsigned bits() const { return bits_; }
  bool is_empty() const { return clear_.is_empty() && set_.is_empty(); }
  bool is_non_negative() const { return set_.is_empty(); }
  bool is_constant() const { return min() == max(); }
  bool contains(int64_t value) const { return clear_.contains(value) || set_.contains(value); }
  int64_t min() const { return std::min(clear_.low, set_.low); }
  int64_t max() const { return std::max(clear_.high, set_.high); }
  Bounds bounds(Signedness signedness) const {
    if (signedness == Signedness::Signed || set_.is_empty()) return {min(), max()};
    const uint64_t mask = ~uint64_t{0} >> (64 - bits_);
    return {(clear_.is_empty() ? set_.low : clear_.low) & mask, set_.high & mask};
  }

  ValueRange operator&(const ValueRange& other) const { return {clear_ & other.clear_, set_ & other.set_, bits_}; }
  ValueRange operator|(const ValueRange& other) const { return {clear_ | other.clear_, set_ | other.set_, bits_}; }
  bool operator==(const ValueRange& other) const = default;
  // Loses the value only if it is at the end of an interval.
  ValueRange without(int64_t value) const { return {clear_.without(value), set_.without(value), bits_}; }
  ValueRange plus(int64_t offset) const;

 private:
  struct Half {
    int64_t low = INT64_MAX, high = INT64_MIN;

    static Half of(int64_t low, int64_t high) { return low <= high ? Half{low, high} : Half{}; }
    bool is_empty() const { return low > high; }
    bool contains(int64_t value) const { return low <= value && value <= high; }
    Half operator&(const Half& other) const { return of(std::max(low, other.low), std::min(high, other.high)); }
    Half operator|(const Half& other) const { return {std::min(low, other.low), std::max(high, other.high)}; }
    bool operator==(const Half& other) const = default;
    Half without(int64_t value) const {
      if (!contains(value)) return *this;
      return low == high ? Half{} : Half{low + (low == value), high - (high == value)};
    }
  };

  ValueRange(Half clear, Half set, unsigned bits) : clear_(clear), set_(set), bits_(bits) {}

  Half clear_, set_;
  unsigned bits_ = 8;
};

// Integers and bools, and pointers, which may stand for words.
inline bool has_range(const Value* v) { return v->type->is_scalar() && !v->type->is_float(); }

inline ValueRange range_of_type(Type type, unsigned word_size) {
  return type->is_bool() ? ValueRange::between(0, 1, 8) : ValueRange::all(8 * type->size(word_size));
}

// What the value can be, given the ranges of its arguments, which are indexed by id. Never empty.
ValueRange range_of_op(const Value* v, std::span<const ValueRange> ranges, unsigned word_size);

}  // namespace assay
