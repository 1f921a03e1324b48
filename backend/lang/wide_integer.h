// An unsigned integer of 256 bits, for the few terms that do not fit a register.
#pragma once

#include <bit>
#include <compare>
#include <cstdint>

namespace assay {

// Behaves like a built-in unsigned type. Shift counts are below 256, and divisors are not zero.
class WideInteger {
 public:
  using Half = unsigned __int128;

  constexpr WideInteger(uint64_t value = 0) : high_(0), low_(value) {}
  constexpr WideInteger(Half high, Half low) : high_(high), low_(low) {}
  explicit constexpr operator uint64_t() const { return static_cast<uint64_t>(low_); }

  friend constexpr auto operator<=>(const WideInteger&, const WideInteger&) = default;
  friend WideInteger operator~(WideInteger x) { return {~x.high_, ~x.low_}; }
  friend WideInteger operator&(WideInteger x, WideInteger y) { return {x.high_ & y.high_, x.low_ & y.low_}; }
  friend WideInteger operator|(WideInteger x, WideInteger y) { return {x.high_ | y.high_, x.low_ | y.low_}; }
  friend WideInteger operator^(WideInteger x, WideInteger y) { return {x.high_ ^ y.high_, x.low_ ^ y.low_}; }
  friend WideInteger operator+(WideInteger x, WideInteger y) {
    const Half low = x.low_ + y.low_;
    return {x.high_ + y.high_ + (low < x.low_), low};
  }
  friend WideInteger operator-(WideInteger x, WideInteger y) {
    return {x.high_ - y.high_ - (x.low_ < y.low_), x.low_ - y.low_};
  }
  friend WideInteger operator<<(WideInteger x, unsigned count) {
    if (count == 0) return x;
    if (count >= 128) return {x.low_ << (count - 128), 0};
    return {x.high_ << count | x.low_ >> (128 - count), x.low_ << count};
  }
  friend WideInteger operator>>(WideInteger x, unsigned count) {
    if (count == 0) return x;
    if (count >= 128) return {0, x.high_ >> (count - 128)};
    return {x.high_ >> count, x.low_ >> count | x.high_ << (128 - count)};
  }
  friend WideInteger operator*(WideInteger x, WideInteger y);
  friend WideInteger operator/(WideInteger x, WideInteger y);
  friend WideInteger operator%(WideInteger x, WideInteger y) { return x - x / y * y; }

  // The bits of the full product from bit `from` up, for 0 < from <= 256.
  friend WideInteger product_from(WideInteger x, WideInteger y, unsigned from);
  friend unsigned bit_length(WideInteger x);
  friend unsigned one_count(WideInteger x);

 private:
  Half high_, low_;
};

inline uint64_t product_from(uint64_t x, uint64_t y, unsigned from) {
  return static_cast<uint64_t>(WideInteger::Half{x} * y >> from);
}
inline unsigned bit_length(uint64_t x) { return std::bit_width(x); }
inline unsigned one_count(uint64_t x) { return std::popcount(x); }

}  // namespace assay
