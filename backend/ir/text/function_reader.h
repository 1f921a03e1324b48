// Reads the body of a function: its stage, stack symbols, blocks and values.
#pragma once

#include "backend/ir/text/type_reader.h"

namespace assay {

struct FunctionBody {
  std::vector<size_t> offsets;         // Where each value and terminator was written, by id.
  std::vector<const Symbol*> strings;  // The future string constants that it names, in order.
};

// Reads up to the offset `end`. Threads may read different functions of one module at once.
FunctionBody read_function_body(Function& f, Scanner& in, size_t end, TypeReader& types);

// How a function's stack symbols are declared, other than parameters.
inline constexpr std::pair<SymbolKind, std::string_view> stack_symbol_keywords[] = {
    {SymbolKind::Local, "var"}, {SymbolKind::SpillSlot, "slot"}, {SymbolKind::StackArguments, "arguments"}};

}  // namespace assay
