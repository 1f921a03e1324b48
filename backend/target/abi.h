// Calling conventions. Scalars and pointers travel as they do in the platform's C; an aggregate that fits SSA travels
// as its leaves would; results past the C ones take further registers, then the stack, after the arguments.
#pragma once

#include <vector>

#include "backend/ir/type.h"
#include "backend/ops/registers.h"

namespace assay {

// As much of an argument or a result as travels in one place.
struct Piece {
  enum class Part : uint8_t {
    Whole,  // The leaf.
    Low,
    High,      // Half the bits of a 64-bit integer or float.
    InMemory,  // A whole parameter that does not fit SSA, copied to the stack.
  };

  uint32_t parameter = 0;  // The index of the argument or result.
  uint32_t leaf = 0;       // In for_each_leaf's order.
  Part part = Part::Whole;
  // As it travels. A float in an integer register travels as its bits. If this is wider than an integer or bool
  // leaf, the sender extends it as `sign_extended` says, and the receiver trusts only the leaf's own bits.
  Type type = nullptr;
  bool sign_extended = false;
  Register reg = no_register;
  int64_t stack_offset = 0;  // If in no register: from the caller's stack pointer just before the call.

  bool in_register() const { return reg != no_register; }
};

// Pieces are in order of parameter, then leaf.
struct CallLayout {
  std::vector<Piece> arguments;
  std::vector<Piece> results;
  int64_t stack_bytes = 0;  // What the caller must reserve at its stack pointer, with any area the platform requires.
  bool size_only = false;   // Set by a caller that wants stack_bytes alone: no pieces are listed.
};

struct Abi {
  // Overwrites `layout`, keeping its storage.
  void (*lay_out_call)(Type signature, CallLayout& layout) = nullptr;

  RegisterMask allocatable = 0;
  RegisterMask callee_saved = 0;  // Whole registers. A call may overwrite every other, and the flags.
  Register stack_pointer = no_register;
  Register static_base = no_register;    // The pseudo-register that SB lives in.
  Register link_register = no_register;  // None if a call pushes the return address.
  Register closure_context = no_register;
  RegisterMask code_pointer = 0;  // Where an indirect call may have its destination; apart from all arguments.
  int64_t stack_alignment = 16;   // Of the stack pointer just before a call.
};

}  // namespace assay
