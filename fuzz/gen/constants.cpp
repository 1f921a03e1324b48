// Draws boundary integers and floats.
#include "fuzz/gen/constants.h"

#include <bit>
#include <cmath>
#include <limits>

#include "backend/ir/function.h"

namespace assay {
namespace {

uint64_t uncut_boundary_integer(Random& random, unsigned bits) {
  const uint64_t nudge = random.among({0, 0, 1, -1});
  const uint64_t sign = random.one_in(4) ? ~uint64_t{0} : 1;
  switch (random.below(16)) {
    case 0:
    case 1: return 0;
    case 2: return 1;
    case 3: return ~uint64_t{0};
    case 4:
    case 5: return sign * random.between(2, 17);
    case 6: return sign * random.below(300);
    case 7: return min_integer(bits) + nudge;
    case 8: return sign * (uint64_t{1} << random.below(bits));
    case 9: return sign * ((uint64_t{1} << random.below(bits)) + nudge);
    // The limits of narrower types, and of instructions' immediates.
    case 10:
    case 11: return sign * (uint64_t{1} << random.among({7, 8, 8, 11, 12, 15, 16, 16, 19, 20, 31, 31, 32, 32})) + nudge;
    case 12: {
      const uint64_t run = low_mask(random.between(1, bits)) ^ (sign == 1 ? 0 : sign);
      return run << random.below(bits);
    }
    case 13: {
      const uint64_t factor = random.among({3, 5, 7, 9, 11, 13, 25, 27, 45, 81, 255});
      return sign * factor << random.below(bits / 4);
    }
    case 14: {
      const uint64_t repeat = random.among<uint64_t>({0x0101010101010101, 0x0001000100010001, 0x0000000100000001});
      return repeat * random.among({0x01, 0x0f, 0x33, 0x55, 0x7f, 0x80, 0xaa, 0xff, 0xff00});
    }
    default: return random.next();
  }
}

}  // namespace

int64_t boundary_integer(Random& random, unsigned bits) {
  return sign_extend(static_cast<int64_t>(uncut_boundary_integer(random, bits)), bits / 8);
}

int64_t float_bits(double value, unsigned bits) {
  if (std::isnan(value)) return bits == 32 ? 0x7fc00000 : 0x7ff8000000000000;
  return bits == 32 ? std::bit_cast<int32_t>(static_cast<float>(value)) : std::bit_cast<int64_t>(value);
}

int64_t boundary_float(Random& random, unsigned bits) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const double sign = random.one_in(3) ? -1 : 1;
  switch (random.below(12)) {
    case 0: return float_bits(0.0, bits);
    case 1: return float_bits(sign * 0.0, bits);
    case 2:
    case 3: return float_bits(sign * random.among({1.0, 1.0, 2.0, 0.5}), bits);
    case 4: return float_bits(sign * random.below(40) / 2, bits);
    case 5: return float_bits(sign * random.below(10000) / 10, bits);
    case 6: return float_bits(random.among({infinity, -infinity, std::numeric_limits<double>::quiet_NaN()}), bits);
    case 7: return float_bits(static_cast<double>(boundary_integer(random, 64)), bits);
    case 8: {
      // Where rounding and conversion to integers change, and the floats on either side.
      const int64_t edge = float_bits(sign * std::ldexp(1.0, random.among({-1, 23, 24, 31, 32, 52, 53, 63, 64})), bits);
      return edge + random.among({0, 1, -1});
    }
    case 9: {
      // The least and greatest numbers, subnormal and normal.
      const int64_t least_normal = int64_t{1} << (bits == 32 ? 23 : 52);
      const int64_t magnitude =
          random.among<int64_t>({1, least_normal - 1, least_normal, float_bits(infinity, bits) - 1});
      return sign < 0 ? magnitude | min_integer(bits) : magnitude;
    }
    case 10: return float_bits(sign * std::ldexp(1.0, static_cast<int>(random.below(250)) - 125), bits);
    default: {
      const auto mantissa = static_cast<double>(random.next() >> 11);
      return float_bits(sign * std::ldexp(mantissa, -static_cast<int>(random.below(70))), bits);
    }
  }
}

int64_t ConstantHistory::next(Random& random, unsigned bits) {
  int64_t value = 0;
  if (count_ != 0 && random.percent(25)) {
    const int64_t old = recent_[random.below(std::min<size_t>(count_, recent_.size()))];
    value = random.among({old, old, old, ~old, wrapping_add(~old, 1), wrapping_add(old, 1), wrapping_add(old, -1)});
    value = sign_extend(value, bits / 8);
  } else {
    value = boundary_integer(random, bits);
  }
  recent_[count_++ % recent_.size()] = value;
  return value;
}

}  // namespace assay
