// Long multiplication and division of 256-bit integers.
#include "backend/lang/wide_integer.h"

namespace assay {
namespace {

using Half = WideInteger::Half;

WideInteger full_product(Half x, Half y) {
  const Half x_low = static_cast<uint64_t>(x), y_low = static_cast<uint64_t>(y);
  const WideInteger middle = WideInteger(0, (x >> 64) * y_low) + WideInteger(0, x_low * (y >> 64));
  return WideInteger((x >> 64) * (y >> 64), x_low * y_low) + (middle << 64);
}

}  // namespace

WideInteger operator*(WideInteger x, WideInteger y) {
  return full_product(x.low_, y.low_) + WideInteger(x.high_ * y.low_ + x.low_ * y.high_, 0);
}

WideInteger operator/(WideInteger x, WideInteger y) {
  if (x.high_ == 0 && y.high_ == 0) return {0, x.low_ / y.low_};
  if (bit_length(y) <= 64) {
    const Half upper = (x.high_ % y.low_) << 64 | x.low_ >> 64;
    const Half lower = (upper % y.low_) << 64 | static_cast<uint64_t>(x.low_);
    return {x.high_ / y.low_, (upper / y.low_) << 64 | lower / y.low_};
  }
  WideInteger quotient;
  while (x >= y) {
    unsigned shift = bit_length(x) - bit_length(y);
    if ((y << shift) > x) --shift;
    x = x - (y << shift);
    quotient = quotient | WideInteger(1) << shift;
  }
  return quotient;
}

WideInteger product_from(WideInteger x, WideInteger y, unsigned from) {
  const WideInteger first = full_product(x.high_, y.low_) + (full_product(x.low_, y.low_) >> 128);
  const WideInteger second = full_product(x.low_, y.high_) + WideInteger(0, first.low_);
  const WideInteger high = full_product(x.high_, y.high_) + (first >> 128) + (second >> 128);
  return from == 256 ? high : high << (256 - from) | (x * y) >> from;
}

unsigned bit_length(WideInteger x) {
  unsigned length = 0;
  for (; (x >> 64) != 0; x = x >> 64) length += 64;
  return length + bit_length(static_cast<uint64_t>(x));
}

unsigned one_count(WideInteger x) {
  unsigned count = 0;
  for (; x != 0; x = x >> 64) count += one_count(static_cast<uint64_t>(x));
  return count;
}

}  // namespace assay
