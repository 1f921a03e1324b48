// What the meaning of an op, or the condition of a rule, may know about the target.
#pragma once

#include <cstdint>
#include <string_view>

namespace assay {

struct Machine {
  uint8_t word_size = 8;  // In bytes: 4 or 8.
  bool big_endian = false;
  bool unaligned_access = false;  // Whether an integer load or store may be misaligned.
  std::string_view arch;          // As in GOARCH; empty for no target in particular.
};

}  // namespace assay
