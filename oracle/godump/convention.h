// Go's calling convention: a value travels in registers if all of it fits those that are left, and else on the stack.
#pragma once

#include <optional>

#include "backend/target/abi.h"

namespace assay::godump {

struct Convention {
  static constexpr Register first_float = 32;  // A Piece's `reg` is its place among those of its bank, from here or 0.

  size_t integers = 0, floats = 0;  // Registers.
  int64_t stack_start = 0;          // From the stack pointer.
  unsigned word_size = 8;
};

// A function's type that carries its own layout, so that one function's calls can follow several conventions. Every
// signature in a module that was read from dumps is one.
struct GoSignature : TypeInfo {
  GoSignature(Type type, const Convention& convention);
  static void lay_out_call(Type signature, CallLayout& layout);  // For an Abi.

  CallLayout layout;
  std::vector<std::optional<int64_t>> parameter_offsets, result_offsets;  // Of those on the stack.
};

}  // namespace assay::godump
