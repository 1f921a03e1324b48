// Named things that values refer to: globals, functions, parameters and stack variables.
#pragma once

#include <optional>

#include "backend/ir/literal.h"

namespace assay {

class Function;

enum class PanicKind : uint8_t { Nil, Divide, Index, Slice, Shift, Explicit };
inline constexpr std::string_view panic_names[] = {"nil", "divide", "index", "slice", "shift", "explicit"};

enum class SymbolKind : uint8_t {
  // Owned by a Module, or by the runtime's.
  Global,
  ReadOnly,  // A global that is never written, such as the bytes of a string constant.
  Function,
  // Owned by a Function.
  Parameter,
  Local,
  SpillSlot,
  StackArguments,  // The caller's memory that holds this function's stack arguments and results.
};

struct Symbol {
  SymbolKind kind;
  std::string name;
  Type type;                       // A function's is its signature.
  uint32_t index = 0;              // In its owner's list of symbols. Parameters come first in a function's.
  Literal initial;                 // Of a global. A string constant is a [n]uint8 whose initial value is a String.
  Function* body = nullptr;        // Of a function; null if it is external.
  bool in_runtime = false;         // Owned by runtime_module().
  std::optional<PanicKind> panic;  // Set for the runtime's external functions runtime.panicdivide, ...
  uint32_t line = 0;               // Of its declaration, if a module's symbol was read from a file.

  bool on_stack() const { return kind >= SymbolKind::Parameter; }
};

}  // namespace assay
