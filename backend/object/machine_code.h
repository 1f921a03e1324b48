// One function, encoded but not yet placed.
#pragma once

#include <cstdint>
#include <vector>

#include "backend/ir/value.h"

namespace assay {

struct Relocation {
  uint32_t offset;
  uint32_t elf_type;
  const Symbol* symbol;  // A global or a function, of the module or of the runtime.
  int64_t addend;
};

// From `offset` on, the code belongs to this position.
struct LineEntry {
  uint32_t offset;
  Position position;
};

struct MachineCode {
  static constexpr uint32_t alignment = 16;

  const Symbol* function = nullptr;
  std::vector<uint8_t> bytes;  // Entered at the first. Constant pools and jump tables follow the instructions.
  uint32_t instruction_bytes = 0;
  std::vector<Relocation> relocations;
  // The instructions whose fault on an address below nil_page_size is panic(nil), in order.
  std::vector<uint32_t> nil_checks;
  std::vector<LineEntry> lines;

  // Only if the caller sets `wants_offsets`: where the code of each block starts, and that of each value and
  // terminator ends, by id. The prologue ends where the entry block starts.
  bool wants_offsets = false;
  std::vector<uint32_t> block_starts, value_ends;
};

constexpr int64_t nil_page_size = 4096;

}  // namespace assay
