// Puts a module's compiled functions, its data, and as much of the runtime as they need into one image.
#pragma once

#include "backend/debug/function_debug.h"
#include "backend/ir/module.h"
#include "backend/object/object_image.h"
#include "backend/passes/compiler.h"

namespace assay {

struct CompiledFunction {
  MachineCode code;
  std::optional<FunctionDebug> debug;
};

// `functions` has one for each of the module's. The compiler is for runtime routines. With a `source_name`, the
// functions that have debug information are described in DWARF, their positions being lines of that file.
//
// The module's names are global, and its external functions undefined. The runtime's are weak, so that several objects
// link together and a program can supply its own runtime.panicdivide and the rest, which otherwise trap.
ObjectImage build_object(const Module& module, std::span<const CompiledFunction> functions, Compiler& compiler,
                         std::string_view source_name = "");

// Compiles with the built-in rules, and with no debug information.
ObjectImage build_object(const Module& module, const Target& target);

}  // namespace assay
