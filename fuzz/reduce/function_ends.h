// What a function takes and returns, for the edits that change its signature.
#pragma once

#include "backend/ir/function.h"

namespace assay {

std::vector<const Symbol*> parameters_of(const Function& f);
std::vector<Type> field_types(std::span<const Field> fields);

std::vector<Block*> returning_blocks(const Function& f);
// Of one of those.
std::vector<Value*> results_of(const Block* block);
Value* memory_at_return(const Block* block);

}  // namespace assay
