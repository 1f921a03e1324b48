// Reads and writes integers of 1 to 8 bytes in either byte order.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace assay {

// With the usual sizes spelled out, each is one move. The interpreter does this for every load and store.
inline void copy_integer_bytes(void* to, const void* from, unsigned size) {
  switch (size) {
    case 1: std::memcpy(to, from, 1); break;
    case 2: std::memcpy(to, from, 2); break;
    case 4: std::memcpy(to, from, 4); break;
    case 8: std::memcpy(to, from, 8); break;
    default: std::memcpy(to, from, size);
  }
}

constexpr uint64_t in_byte_order(uint64_t word, bool big_endian) {
  return big_endian == (std::endian::native == std::endian::big) ? word : __builtin_bswap64(word);
}

inline uint64_t read_integer(const uint8_t* field, unsigned size, bool big_endian) {
  uint64_t word = 0;
  copy_integer_bytes(&word, field, size);
  return in_byte_order(word, big_endian) >> (big_endian ? 64 - 8 * size : 0);
}

inline void write_integer(uint8_t* field, unsigned size, bool big_endian, uint64_t value) {
  const uint64_t word = in_byte_order(value << (big_endian ? 64 - 8 * size : 0), big_endian);
  copy_integer_bytes(field, &word, size);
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
