// The arithmetic of float terms, on the host's IEEE 754 unit, and of wide terms.
#include "backend/lang/term_arithmetic.h"

#include <cmath>

namespace assay {
namespace {

template <class Float>
Float from_bits(uint64_t bits) {
  return std::bit_cast<Float>(static_cast<std::conditional_t<sizeof(Float) == 4, uint32_t, uint64_t>>(bits));
}
uint64_t to_bits(float x) { return std::bit_cast<uint32_t>(x); }
uint64_t to_bits(double x) { return std::bit_cast<uint64_t>(x); }
double as_double(uint64_t bits, unsigned width) {
  return width == 32 ? from_bits<float>(bits) : from_bits<double>(bits);
}

template <class Number>
uint64_t convert_to_float(Number x, unsigned width) {
  return width == 32 ? to_bits(static_cast<float>(x)) : to_bits(static_cast<double>(x));
}

template <class Float>
Float round_to_integral(Float x, Rounding rounding) {
  switch (rounding) {
    case Rounding::NearestEven: return std::nearbyint(x);
    case Rounding::NearestAway: return std::round(x);
    case Rounding::Down: return std::floor(x);
    case Rounding::Up: return std::ceil(x);
    default: return std::trunc(x);
  }
}

template <class Float>
uint64_t compute_at_one_width(Operation operation, uint64_t first, uint64_t second, uint64_t third) {
  const Float x = from_bits<Float>(first), y = from_bits<Float>(second);
  switch (operation.kind) {
    case TermKind::FloatAdd: return to_bits(x + y);
    case TermKind::FloatSubtract: return to_bits(x - y);
    case TermKind::FloatMultiply: return to_bits(x * y);
    case TermKind::FloatDivide: return to_bits(x / y);
    case TermKind::FloatSquareRoot: return to_bits(std::sqrt(x));
    case TermKind::FloatFusedMultiplyAdd: return to_bits(std::fma(x, y, from_bits<Float>(third)));
    case TermKind::FloatEqual: return x == y;
    case TermKind::FloatLess: return x < y;
    case TermKind::FloatLessEqual: return x <= y;
    default: return to_bits(round_to_integral(x, static_cast<Rounding>(operation.immediate)));
  }
}

bool conversion_fits(Operation operation, uint64_t x) {
  const double whole = std::trunc(as_double(x, operation.operand_width));
  const double half_range = static_cast<double>(uint64_t{1} << (operation.width - 1));
  if (operation.kind == TermKind::FloatToSigned) return whole >= -half_range && whole < half_range;
  return whole >= 0 && whole < 2 * half_range;
}

}  // namespace

uint64_t compute_float(Operation operation, uint64_t x, uint64_t y, uint64_t z) {
  const unsigned from = operation.operand_width;
  switch (operation.kind) {
    case TermKind::FloatToFloat: return convert_to_float(as_double(x, from), operation.width);
    case TermKind::SignedToFloat:
      return convert_to_float(static_cast<int64_t>(x << (64 - from)) >> (64 - from), operation.width);
    case TermKind::UnsignedToFloat: return convert_to_float(x, operation.width);
    case TermKind::FloatToSigned: return conversion_fits(operation, x) ? static_cast<int64_t>(as_double(x, from)) : 0;
    case TermKind::FloatToUnsigned:
      return conversion_fits(operation, x) ? static_cast<uint64_t>(as_double(x, from)) : 0;
    default:
      return from == 32 ? compute_at_one_width<float>(operation, x, y, z)
                        : compute_at_one_width<double>(operation, x, y, z);
  }
}

bool float_result_is_specified(Operation operation, uint64_t x, uint64_t result) {
  if (operation.kind == TermKind::FloatToSigned || operation.kind == TermKind::FloatToUnsigned) {
    return conversion_fits(operation, x);
  }
  return operation.width == 1 || !std::isnan(as_double(result, operation.width));
}

WideInteger compute_wide(Operation operation, WideInteger x, WideInteger y, WideInteger z) {
  return compute(operation, x, y, z, [] { return WideInteger(); }) & low_bits<WideInteger>(operation.width);
}

}  // namespace assay
