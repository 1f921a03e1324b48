// Takes addresses apart, and fits narrow accesses together.
#include "backend/passes/memory_place.h"

#include "backend/passes/integer_ops.h"
#include "backend/target/target.h"

namespace assay {
namespace {

constexpr int max_steps = 8;
constexpr int64_t max_distance = TypeTable::max_size;

// A pointer's type promises nothing, so only a variable's alignment is known.
bool is_aligned(const MemoryPlace& place, int64_t size, unsigned word_size) {
  const Symbol* variable = place.variable();
  return variable != nullptr && variable->kind != SymbolKind::Parameter &&
         variable->type->alignment(word_size) >= size && place.offset % size == 0 &&
         (place.index == nullptr || (uint64_t{1} << place.scale) % size == 0);
}

}  // namespace

MemoryPlace::MemoryPlace(const Value* pointer) : base(pointer) {
  for (int step = 0; step < max_steps; ++step, base = base->arg(0)) {
    if (base->op == Op::OffPtr) {
      offset += base->aux_int;
    } else if (base->op == Op::AddPtr && index == nullptr) {
      OffsetValue term = split_constant(base->arg(1));
      offset += term.offset;
      if (family_of(term.base) == IntegerOp::Lsh && constant_shift(term.base, 32) >= 0) {
        scale = constant_shift(term.base, 32);
        term = split_constant(term.base->arg(0));
        offset += static_cast<uint64_t>(term.offset) << scale;
      }
      index = term.base;
    } else if (base->op != Op::NilCheck && base->op != Op::Copy) {
      break;
    }
  }
}

std::optional<int64_t> MemoryPlace::distance_from(const MemoryPlace& origin) const {
  const bool same_base = base == origin.base || (variable() != nullptr && variable() == origin.variable());
  if (!same_base || index != origin.index || scale != origin.scale) return std::nullopt;
  const auto distance = static_cast<int64_t>(offset - origin.offset);
  return distance >= -max_distance && distance <= max_distance ? std::optional(distance) : std::nullopt;
}

std::optional<WideAccess> cover(std::span<const AccessPart> parts, const Function& f) {
  WideAccess wide{parts.data(), 0};
  for (const AccessPart& part : parts) {
    const std::optional<int64_t> distance = part.place.distance_from(wide.lowest->place);
    if (!distance) return std::nullopt;
    if (*distance < 0) wide.lowest = &part;
    wide.size += part.size;
  }
  if (wide.size > f.word_size() || !std::has_single_bit(static_cast<uint64_t>(wide.size))) return std::nullopt;
  unsigned bytes = 0;
  for (const AccessPart& part : parts) {
    const uint64_t offset = part.place.offset - wide.lowest->place.offset;
    if (offset >= static_cast<uint64_t>(wide.size)) return std::nullopt;
    bytes |= ((1U << part.size) - 1) << offset;
  }
  if (bytes != (1U << wide.size) - 1) return std::nullopt;
  if (!f.target()->machine.unaligned_access && !is_aligned(wide.lowest->place, wide.size, f.word_size())) {
    return std::nullopt;
  }
  return wide;
}

std::optional<BitLayout> find_layout(std::span<const AccessPart> parts, const WideAccess& wide, const Function& f) {
  const int64_t shift = std::ranges::min(parts, {}, &AccessPart::shift).shift;
  for (const bool swapped : {false, true}) {
    // Reversing the whole would also reverse the bytes inside a part.
    const auto is_in_place = [&](const AccessPart& part) {
      return (!swapped || part.size == 1) &&
             part.shift == shift + wide.shift_of(part, f.target()->machine.big_endian != swapped);
    };
    if (std::ranges::all_of(parts, is_in_place)) return BitLayout{shift, swapped};
  }
  return std::nullopt;
}

}  // namespace assay
