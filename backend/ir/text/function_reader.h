// Reads the body of a function: its stage, stack symbols, blocks and values.
#pragma once

#include "backend/ir/text/type_reader.h"

namespace assay {

// Reads up to the offset `end`. Returns where each value and terminator was written, by id.
std::vector<size_t> read_function_body(Function& f, Scanner& in, size_t end, TypeReader& types, bool sees_runtime);

// How a function's stack symbols are declared, other than parameters.
inline constexpr std::pair<SymbolKind, std::string_view> stack_symbol_keywords[] = {
    {SymbolKind::Local, "var"}, {SymbolKind::SpillSlot, "slot"}, {SymbolKind::StackArguments, "arguments"}};

}  // namespace assay
