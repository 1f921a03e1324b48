// Leaves as bits: cutting them to their width, and counting them.
#pragma once

#include <bit>
#include <cstring>

#include "backend/ir/alignment.h"
#include "backend/ir/type.h"
#include "backend/object/byte_order.h"

namespace assay {

constexpr uint64_t byte_mask(uint64_t bytes) { return bytes >= 8 ? ~uint64_t{0} : (uint64_t{1} << 8 * bytes) - 1; }
constexpr bool is_nan(uint64_t bits, uint64_t bytes) {
  return bytes == 4 ? (bits & 0x7fffffff) > 0x7f800000 : bits << 1 > uint64_t{0x7ff} << 53;
}

size_t count_leaves(std::span<const Field> fields);

// How many times for_each_leaf visits, whether or not the type fits SSA.
inline size_t count_leaves(Type type) {
  if (!type->is_aggregate()) return type == types::void_ ? 0 : 1;
  if (type->is_tuple()) return count_leaves(type->fields);
  if (type->size.wide == 0) return 0;
  return type->is(TypeKind::Array) ? type->length * count_leaves(type->element) : count_leaves(type->fields);
}

inline size_t count_leaves(std::span<const Field> fields) {
  size_t count = 0;
  for (const Field& field : fields) count += count_leaves(field.type);
  return count;
}

// A reproducible stream of bits that stand for nothing.
class Junk {
 public:
  explicit Junk(uint64_t seed = 0) : state_(seed) {}

  void mix(uint64_t bits) { state_ = next() ^ bits; }
  uint64_t next() {
    state_ += 0x9e3779b97f4a7c15;
    const uint64_t product = (state_ ^ state_ >> 32) * 0xd6e8feb86659fd93;
    return product ^ product >> 32;
  }
  uint64_t above(uint64_t bits, unsigned bytes) { return (bits & byte_mask(bytes)) | (next() & ~byte_mask(bytes)); }

 private:
  uint64_t state_;
};

}  // namespace assay
