// What a debugger needs to know about one compiled function. Offsets are from its first byte.
#pragma once

#include "backend/ir/function.h"
#include "backend/object/machine_code.h"

namespace assay {

// Where some bytes of a variable are.
struct VariablePiece {
  int64_t offset;  // In the variable.
  int64_t size;
  Register reg;          // Or no_register, and then:
  int64_t stack_offset;  // From the stack pointer.

  bool operator==(const VariablePiece&) const = default;
};

struct LocationRange {
  uint32_t begin, end;
  std::vector<VariablePiece> pieces;  // In order of offset; what they leave out is nowhere.
};

struct VariableDebug {
  std::string name;
  Type type;
  bool is_parameter;
  std::vector<LocationRange> ranges;
};

struct FunctionDebug {
  uint32_t prologue_end = 0;
  int64_t frame_bytes = 0;  // From the stack pointer after the prologue to the caller's before the call.
  std::vector<std::pair<Register, int64_t>> saved_registers;  // And their offsets from the stack pointer.
  std::vector<VariableDebug> variables;                       // Whole ones: their parts are pieces.
  std::vector<std::pair<int64_t, uint32_t>> inline_marks;     // Each InlMark's index, and its offset.
};

// Names each Arg after its parameter, unless the function already has a variable of that name.
void name_parameters(Function& source);
// Of an allocated function, whose code was made with `wants_offsets`.
FunctionDebug describe_for_debugger(const Function& f, const MachineCode& code);

}  // namespace assay
