// Parameters are a function's first stack symbols. A block returns a MakeResult, or only memory.
#include "fuzz/reduce/function_ends.h"

namespace assay {

std::vector<const Symbol*> parameters_of(const Function& f) {
  std::vector<const Symbol*> parameters;
  for (size_t i = 0; i < f.signature()->fields.size(); ++i) parameters.push_back(f.stack_symbol(i));
  return parameters;
}

std::vector<Type> field_types(std::span<const Field> fields) {
  std::vector<Type> types;
  for (const Field& field : fields) types.push_back(field.type);
  return types;
}

std::vector<Block*> returning_blocks(const Function& f) {
  std::vector<Block*> blocks = f.blocks;
  std::erase_if(blocks, [](const Block* block) { return block->kind() != Op::Ret; });
  return blocks;
}

std::vector<Value*> results_of(const Block* block) {
  if (block->control()->op != Op::MakeResult) return {};
  return {block->control()->args().begin(), block->control()->args().end() - 1};
}

Value* memory_at_return(const Block* block) {
  return block->control()->type->is_memory() ? block->control() : block->control()->memory_arg();
}

}  // namespace assay
