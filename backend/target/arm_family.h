// What the encoders of arm and arm64 share.
#pragma once

#include <cstdint>
#include <optional>

namespace assay {

// The eight bits that stand for a float with a small exponent and four bits of fraction, if this is one.
inline std::optional<uint32_t> arm_float_immediate(unsigned width, uint64_t bits) {
  const unsigned dropped = width == 64 ? 48 : 19;
  const uint64_t middle = uint64_t{1} << (width - dropped - 8);  // The exponent's upper bits are 100... or 011...
  const uint64_t upper = bits >> (dropped + 6) & (2 * middle - 1);
  if (bits << (64 - dropped) != 0 || (upper != middle && upper != middle - 1)) return std::nullopt;
  return (bits >> (width - 1) & 1) << 7 | (bits >> dropped & 0x7f);
}

}  // namespace assay
