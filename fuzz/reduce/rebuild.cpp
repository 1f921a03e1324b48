// Copies a function's blocks and values back into it, one by one.
#include "fuzz/reduce/rebuild.h"

namespace assay {
namespace {

std::vector<const Value*> in_order(const Block& block, uint32_t first_new_value) {
  std::vector<const Value*> values;
  for (const Value* v : block.values) {
    if (v->id < first_new_value || v->arg_count() != 0) values.push_back(v);
  }
  auto place = std::ranges::find_if(values, [](const Value* v) { return v->op != Op::InitMem && v->op != Op::Arg; });
  for (const Value* v : block.values) {
    if (v->id >= first_new_value && v->arg_count() == 0) place = values.insert(place, v) + 1;
  }
  return values;
}

}  // namespace

void rebuild(Function& f, std::span<const Symbol* const> parameters, uint32_t first_new_value) {
  Function old;
  old.copy_from(f);
  std::vector<std::string> names;
  std::vector<uint32_t> old_numbers;
  for (const Symbol* parameter : parameters) {
    names.push_back(parameter->name);
    old_numbers.push_back(parameter->index);
  }
  f.reset(*old.module, old.symbol, names);
  if (old.target() != nullptr) f.bind(*old.target());
  f.stage = old.stage;
  f.variables = old.variables;

  std::vector<const Symbol*> symbols(old.stack_symbol_count());
  for (size_t i = 0; i < old_numbers.size(); ++i) symbols[old_numbers[i]] = f.stack_symbol(i);
  const auto own = [&](const Symbol* s) {
    if (s == nullptr || !s->on_stack()) return s;
    if (symbols[s->index] == nullptr) symbols[s->index] = f.add_stack_symbol(s->kind, s->name, s->type);
    return symbols[s->index];
  };

  std::vector<Block*> blocks(old.block_limit());
  std::vector<Value*> values(old.value_limit());
  for (const Block* original : old.blocks) {
    Block* block = blocks[original->id] = f.add_block(original->kind());
    block->likelihood = original->likelihood;
    block->predecessors = original->predecessors;
    block->successors = original->successors;
    values[original->terminator->id] = block->terminator;
    for (const Value* v : in_order(*original, first_new_value)) values[v->id] = block->add(v->op, v->type);
  }
  for (Block* block : f.blocks) {
    for (Edge& edge : block->predecessors) edge.block = blocks[edge.block->id];
    for (Edge& edge : block->successors) edge.block = blocks[edge.block->id];
  }
  if (!old.locations.empty()) f.locations.resize(f.value_limit());
  old.for_each_value([&](const Value* original) {
    Value* v = values[original->id];
    v->position = original->position;
    v->aux_int = original->aux_int;
    v->aux = old.info(original).aux == AuxKind::Symbol ? own(original->symbol()) : original->aux;
    for (const Value* arg : original->args()) v->add_arg(values[arg->id]);
    if (original->id >= old.locations.size()) return;
    f.locations[v->id] = old.locations[original->id];
    f.locations[v->id].slot = own(f.locations[v->id].slot);
  });
  for (const Naming& naming : old.namings) f.namings.push_back({naming.variable, values[naming.value->id]});
}

}  // namespace assay
