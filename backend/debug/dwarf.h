// Writes DWARF 4 for a module: lines, frames, types, and variables with their location lists.
#pragma once

#include "backend/debug/function_debug.h"
#include "backend/object/object_image.h"

namespace assay {

struct DebugUnit {
  struct PlacedFunction {
    const MachineCode* code;
    const FunctionDebug* debug;
    uint64_t offset;  // In `text`.
  };
  struct PlacedGlobal {
    const Symbol* symbol;
    uint32_t object_symbol;
  };

  std::string_view source_name;  // The file that positions are lines of.
  const ObjectSection* text;
  std::vector<PlacedFunction> functions;
  std::vector<PlacedGlobal> globals;
};

// Each returns its section.
ObjectSection& add_line_table(ObjectImage& image, const DebugUnit& unit);
ObjectSection& add_call_frames(ObjectImage& image, const DebugUnit& unit);
ObjectSection& add_debug_info(ObjectImage& image, const DebugUnit& unit, const ObjectSection& line_table);

inline unsigned dwarf_number(const Target& target, Register r) {
  return target.object.dwarf_register(target.ops->registers()[r]);
}

// Writes the length of what follows, which is filled in when this goes out of scope.
class LengthPrefix {
 public:
  explicit LengthPrefix(ObjectSection& section, unsigned size = 4)
      : section_(section), size_(size), offset_(section.reserve(size, 1)) {}
  ~LengthPrefix() { section_.patch(offset_, size_, section_.size() - offset_ - size_); }

 private:
  ObjectSection& section_;
  unsigned size_;
  uint64_t offset_;
};

}  // namespace assay
