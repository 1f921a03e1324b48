// Reads and writes integers of 1 to 8 bytes in either byte order.
#pragma once

#include <cstdint>

namespace assay {

inline uint64_t read_integer(const uint8_t* field, unsigned size, bool big_endian) {
  uint64_t value = 0;
  for (unsigned i = 0; i < size; ++i) value |= uint64_t{field[big_endian ? size - 1 - i : i]} << 8 * i;
  return value;
}

inline void write_integer(uint8_t* field, unsigned size, bool big_endian, uint64_t value) {
  for (unsigned i = 0; i < size; ++i) field[big_endian ? size - 1 - i : i] = static_cast<uint8_t>(value >> 8 * i);
}

// Replaces the bits of the integer at `field` that `mask` selects.
inline void patch_integer(uint8_t* field, unsigned size, bool big_endian, uint64_t mask, uint64_t value) {
  write_integer(field, size, big_endian, (read_integer(field, size, big_endian) & ~mask) | (value & mask));
}

constexpr bool fits_signed(int64_t value, unsigned bits) {
  return -(int64_t{1} << (bits - 1)) <= value && value < int64_t{1} << (bits - 1);
}
constexpr bool fits_unsigned(int64_t value, unsigned bits) { return static_cast<uint64_t>(value) >> bits == 0; }

}  // namespace assay
