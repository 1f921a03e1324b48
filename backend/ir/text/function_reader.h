// Reads the body of a function: its stage, stack symbols, blocks and values.
#pragma once

#include "backend/ir/text/type_reader.h"

namespace assay {

struct FunctionBody {
  std::vector<size_t> offsets;  // Where each value and terminator was written, by id.
  std::vector<Value*> strings;  // Those whose aux is a string constant, in order.
};

// Reads up to the offset `end`. It changes only `f`, the module's types, and `strings`, which gets the string
// constants.
FunctionBody read_function_body(Function& f, Scanner& in, size_t end, TypeReader& types, Module& strings);

// How a function's stack symbols are declared, other than parameters.
inline constexpr std::pair<SymbolKind, std::string_view> stack_symbol_keywords[] = {
    {SymbolKind::Local, "var"}, {SymbolKind::SpillSlot, "slot"}, {SymbolKind::StackArguments, "arguments"}};

}  // namespace assay
