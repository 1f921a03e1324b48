// The numbers that compilers get wrong: limits, powers of two, runs of ones, and earlier numbers again.
#pragma once

#include <array>

#include "backend/ir/type.h"
#include "fuzz/gen/random.h"

namespace assay {

// Integers are sign-extended from `bits`, and floats are bit patterns, as in Value::aux_int.
int64_t boundary_integer(Random& random, unsigned bits);
int64_t boundary_float(Random& random, unsigned bits);
int64_t float_bits(double value, unsigned bits);

constexpr int64_t min_integer(unsigned bits) { return static_cast<int64_t>(~uint64_t{0} << (bits - 1)); }
constexpr int64_t max_integer(unsigned bits) { return ~min_integer(bits); }
constexpr int64_t low_mask(unsigned bits) { return bits >= 64 ? -1 : static_cast<int64_t>((uint64_t{1} << bits) - 1); }
constexpr int64_t wrapping_add(int64_t x, int64_t y) {
  return static_cast<int64_t>(static_cast<uint64_t>(x) + static_cast<uint64_t>(y));
}

// The bits of a scalar type on every target: 32 for a word.
inline unsigned portable_bits(Type type) { return 8 * static_cast<unsigned>(type->size.narrow); }

// One program's integer constants. Many rules need two constants that are equal, opposite or adjacent.
class ConstantHistory {
 public:
  void clear() { count_ = 0; }
  int64_t next(Random& random, unsigned bits);

 private:
  std::array<int64_t, 8> recent_{};
  uint32_t count_ = 0;
};

}  // namespace assay
