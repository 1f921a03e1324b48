// Addresses as a base, a scaled index and a constant offset, so that neighbouring accesses can be told.
#pragma once

#include <optional>

#include "backend/ir/function.h"

namespace assay {

// base + (index << scale) + offset
struct MemoryPlace {
  const Value* base = nullptr;
  const Value* index = nullptr;
  int64_t scale = 0;
  uint64_t offset = 0;

  MemoryPlace() = default;
  explicit MemoryPlace(const Value* pointer);

  // How far past `origin` this is, if that is a small constant. It may be negative.
  std::optional<int64_t> distance_from(const MemoryPlace& origin) const;
  // The global or local that the base is the address of, or null.
  const Symbol* variable() const {
    return base->op == Op::Addr || base->op == Op::LocalAddr ? base->symbol() : nullptr;
  }
};

// A narrow load or store, and which bits of a wider value it holds.
struct AccessPart {
  Value* access = nullptr;
  MemoryPlace place;
  int64_t size = 0;
  int64_t shift = 0;
};

// One access that could stand for several.
struct WideAccess {
  const AccessPart* lowest;  // In memory.
  int64_t size;

  // How far up a part's bits are in the wide value, if that is read in the given byte order.
  int64_t shift_of(const AccessPart& part, bool big_endian) const {
    const auto offset = static_cast<int64_t>(part.place.offset - lowest->place.offset);
    return 8 * (big_endian ? size - offset - part.size : offset);
  }
};

// Nothing unless the parts, in some order, tile bytes that the target can load or store at once.
std::optional<WideAccess> cover(std::span<const AccessPart> parts, const Function& f);

// The bits of the parts are those of the wide value, moved up by `shift`, and with its bytes reversed if `swapped`.
struct BitLayout {
  int64_t shift;
  bool swapped;
};
std::optional<BitLayout> find_layout(std::span<const AccessPart> parts, const WideAccess& wide, const Function& f);

inline Op byte_swap_op(int64_t size) { return size == 2 ? Op::Bswap16 : size == 4 ? Op::Bswap32 : Op::Bswap64; }

}  // namespace assay
