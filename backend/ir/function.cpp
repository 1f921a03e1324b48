// Making, copying and tidying functions.
#include "backend/ir/function.h"

#include <bit>

#include "backend/ir/module.h"
#include "backend/target/target.h"

namespace assay {

// Direct-mapped: a miss only costs a duplicate, which CSE removes. A hit is checked against the value itself, since
// passes rewrite, move and delete constants without telling the cache.
struct Function::ConstantCache {
  static constexpr unsigned index_bits = 7;

  Value*& slot(Op op, Type type, int64_t aux_int) {
    // Addresses differ between runs, and must not decide what is shared.
    const uint64_t key = static_cast<uint64_t>(aux_int) * 0x10001 + (static_cast<uint64_t>(op) << 8) +
                         static_cast<uint64_t>(type->kind) + (static_cast<uint64_t>(type->size.narrow) << 4);
    return slots[key * 0x9e3779b97f4a7c15 >> (64 - index_bits)];
  }

  std::array<Value*, size_t{1} << index_bits> slots{};
};

Function::Function() : ops_(&generic_ops()) {}
Function::~Function() = default;

void Function::clear() {
  stage = Stage::Source;
  blocks.clear();
  variables.clear();
  namings.clear();
  locations.clear();
  scratch.reset();
  arena_.reset();
  target_ = nullptr;
  ops_ = &generic_ops();
  word_size_ = 0;
  value_limit_ = block_limit_ = last_value_label_ = last_block_label_ = 0;
  stack_symbol_count_ = 0;
  if (constants_) *constants_ = {};
  invalidate_cfg();
}

void Function::reset(Module& owner, const Symbol* function_symbol, std::span<const std::string> parameter_names) {
  clear();
  module = &owner;
  symbol = function_symbol;
  for (size_t i = 0; i < parameter_names.size(); ++i) {
    add_stack_symbol(SymbolKind::Parameter, parameter_names[i], signature()->fields[i].type);
  }
}

void Function::copy_from(const Function& source) {
  clear();
  module = source.module;
  symbol = source.symbol;
  stage = source.stage;
  variables = source.variables;
  target_ = source.target_;
  ops_ = source.ops_;
  word_size_ = source.word_size_;
  value_limit_ = source.value_limit_;
  block_limit_ = source.block_limit_;
  reserve_labels(source.last_value_label_, source.last_block_label_);
  for (size_t i = 0; i < source.stack_symbol_count_; ++i) {
    const Symbol* original = source.stack_symbol(i);
    add_stack_symbol(original->kind, original->name, original->type);
  }
  const auto own = [&](const Symbol* s) { return s != nullptr && s->on_stack() ? stack_symbol(s->index) : s; };

  const std::span<Value*> value_copies = value_table<Value*>();
  const std::span<Block*> block_copies = block_table<Block*>();
  const auto copy_value = [&](const Value* original, Block* block) {
    Value* value = value_copies[original->id] = arena_.make<Value>();
    value->op = original->op;
    value->id = original->id;
    value->label = original->label;
    value->position = original->position;
    value->type = original->type;
    value->aux_int = original->aux_int;
    value->aux =
        original->aux != nullptr && info(original).aux == AuxKind::Symbol ? own(original->symbol()) : original->aux;
    value->block = block;
    return value;
  };
  for (const Block* original : source.blocks) {
    Block* block = block_copies[original->id] = blocks.emplace_back(arena_.make<Block>(&arena_));
    block->id = original->id;
    block->label = original->label;
    block->likelihood = original->likelihood;
    block->function = this;
    block->values.reserve(2 * original->values.size());  // Passes add about as many again.
    for (const Value* value : original->values) block->values.push_back(copy_value(value, block));
    block->terminator = copy_value(original->terminator, block);
    block->predecessors = original->predecessors;
    block->successors = original->successors;
  }
  for (Block* block : blocks) {
    for (Edge& edge : block->predecessors) edge.block = block_copies[edge.block->id];
    for (Edge& edge : block->successors) edge.block = block_copies[edge.block->id];
  }
  source.for_each_value([&](const Value* original) {
    for (const Value* arg : original->args()) value_copies[original->id]->add_arg(value_copies[arg->id]);
  });
  for (const Naming& naming : source.namings) namings.push_back({naming.variable, value_copies[naming.value->id]});
  locations = source.locations;
  for (Location& location : locations) location.slot = own(location.slot);
  scratch.reset();
}

void Function::bind(const Target& target) {
  target_ = &target;
  ops_ = target.ops;
  word_size_ = target.machine.word_size;
}

TypeTable& Function::types() const { return module->types; }

const Symbol* Function::add_stack_symbol(SymbolKind kind, std::string_view name, Type type) {
  if (stack_symbol_count_ == stack_symbols_.size()) stack_symbols_.push_back(std::make_unique<Symbol>());
  Symbol& added = *stack_symbols_[stack_symbol_count_];
  added.kind = kind;
  added.name = name;
  added.type = type;
  added.index = stack_symbol_count_++;
  return &added;
}

Block* Function::add_block(Op kind) {
  Block* block = blocks.emplace_back(arena_.make<Block>(&arena_));
  block->id = block_limit_++;
  block->label = ++last_block_label_;
  block->function = this;
  block->terminator = make_value(block, kind, types::void_);
  block->terminator->label = 0;
  --last_value_label_;
  invalidate_cfg();
  return block;
}

Value* Function::make_value(Block* block, Op op, Type type, Position position) {
  auto* value = arena_.make<Value>();
  value->op = op;
  value->id = value_limit_++;
  value->label = ++last_value_label_;
  value->position = position;
  value->type = type;
  value->block = block;
  return value;
}

Value* Function::constant(Op op, Type type, int64_t aux_int) {
  const auto fits = [&](const Value* v) {
    return v != nullptr && v->op == op && v->type == type && v->aux_int == aux_int && v->block == entry();
  };
  // These must be unique, and may be older than the cache.
  const bool unique = op == Op::InitMem || op == Op::SP || op == Op::SB;
  if (!constants_) constants_ = std::make_unique<ConstantCache>();
  Value*& cached = constants_->slot(op, type, aux_int);
  if (fits(cached)) return cached;
  if (unique) {
    const auto found = std::ranges::find(entry()->values, op, &Value::op);
    if (found != entry()->values.end()) return cached = *found;
  }
  return cached = entry()->add(op, type, {}, aux_int);
}

Value* Function::integer_constant(Type type, int64_t value) {
  if (type->is_bool()) return constant(Op::ConstBool, type, value != 0);
  if (word_size_ == 0 && type->is_word_sized()) return constant(Op::ConstW, type, value);
  constexpr Op by_size[] = {Op::Const8, Op::Const16, Op::Const32, Op::Const64};
  const int64_t size = type->size(word_size_);
  return constant(by_size[std::countr_zero(static_cast<uint64_t>(size))], type, sign_extend(value, size));
}

void Function::sweep() {
  for (Block* block : blocks) std::erase_if(block->values, [](const Value* v) { return v->op == Op::Invalid; });
  std::erase_if(namings, [](const Naming& naming) { return naming.value->op == Op::Invalid; });
}

void Function::reserve_labels(uint32_t last_value, uint32_t last_block) {
  last_value_label_ = std::max(last_value_label_, last_value);
  last_block_label_ = std::max(last_block_label_, last_block);
}

std::span<Block* const> Function::postorder() const {
  if (have_postorder_) return postorder_;
  postorder_.clear();
  const std::span<bool> seen = block_table<bool>();
  const std::span<Edge> stack = block_table<Edge>();  // Each block, and how many of its successors are done.
  size_t depth = 0;
  stack[depth++] = {entry(), 0};
  seen[entry()->id] = true;
  while (depth != 0) {
    Edge& top = stack[depth - 1];
    if (top.index == top.block->successors.size()) {
      postorder_.push_back(top.block);
      --depth;
    } else if (Block* next = top.block->successor(top.index++); !seen[next->id]) {
      seen[next->id] = true;
      stack[depth++] = {next, 0};
    }
  }
  have_postorder_ = true;
  return postorder_;
}

const DominatorTree& Function::dominators() const {
  if (!have_dominators_) dominators_.compute(*this);
  have_dominators_ = true;
  return dominators_;
}

const LoopNest& Function::loops() const {
  if (!have_loops_) loops_.compute(*this);
  have_loops_ = true;
  return loops_;
}

}  // namespace assay
