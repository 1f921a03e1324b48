// Appends values, blocks and edges.
#include "fuzz/gen/emitter.h"

namespace assay {

void ValueEmitter::begin(Function& f) {
  f_ = &f;
  block_ = f.add_block();
  memory_ = f.constant(Op::InitMem, types::mem);
  position_ = {};
  discarded_ = 0;
  pointers_.fill(nullptr);
}

Value* ValueEmitter::argument(size_t parameter) {
  const Symbol* symbol = f_->stack_symbol(parameter);
  return f_->entry()->add(Op::Arg, symbol->type, {}, 0, symbol, position_);
}

Value* ValueEmitter::constant(Type type, int64_t bits) {
  if (type->is_float()) return f_->constant(type == types::float32 ? Op::Const32F : Op::Const64F, type, bits);
  if (type->is_bool()) return f_->constant(Op::ConstBool, type, bits & 1);
  constexpr Op by_sort[integer_sorts] = {Op::Const8, Op::Const16, Op::Const32, Op::Const64, Op::ConstW};
  return f_->constant(by_sort[static_cast<size_t>(sort_of(type))], type, sign_extend(bits, type->size.narrow));
}

Value* ValueEmitter::binary(Stem stem, Value* x, Value* y) {
  const bool compares = stem >= Stem::Eq && stem <= Stem::LeqU;
  return add(catalog_.sized(stem, x->type), compares ? types::bool_ : x->type, {x, y});
}

void ValueEmitter::effect(Op op, std::initializer_list<Value*> args, int64_t aux_int, const void* aux) {
  Value* v = add(op, types::mem, args, aux_int, aux);
  v->add_arg(memory_);
  memory_ = v;
}

Type ValueEmitter::pointer_to(Type element) {
  if (std::less<>()(element, types::builtin) || !std::less<>()(element, types::builtin + types::builtin_count)) {
    return types().pointer_to(element);
  }
  Type& pointer = pointers_[element - types::builtin];
  if (pointer == nullptr) pointer = types().pointer_to(element);
  return pointer;
}

Value* ValueEmitter::address(const Symbol* symbol) {
  const Type type = symbol->kind == SymbolKind::Function ? symbol->type : pointer_to(symbol->type);
  if (symbol->on_stack()) return add(Op::LocalAddr, type, {f_->constant(Op::SP, types::uintptr), memory_}, 0, symbol);
  return add(Op::Addr, type, {f_->constant(Op::SB, types::uintptr)}, 0, symbol);
}

JoinLabel ValueEmitter::label() {
  Block* block = f_->add_block();
  return {.block = block, .memory = f_->make_value(block, Op::Phi, types::mem)};
}

Value* ValueEmitter::add_phi(JoinLabel& label, Type type) {
  return label.phi_storage[label.phi_count++] = label.block->add(Op::Phi, type, {}, 0, nullptr, {position_.line});
}

void ValueEmitter::terminate(Op kind, Value* control, Likelihood likelihood) {
  block_->terminator->reset(kind);
  if (control != nullptr) block_->terminator->add_arg(control);
  block_->terminator->position = position_;
  block_->likelihood = likelihood;
}

void ValueEmitter::edge_to(const JoinLabel& label) {
  block_->add_edge_to(label.block);
  label.memory->add_arg(memory_);
}

void ValueEmitter::jump(const JoinLabel& label) {
  edge_to(label);
  block_ = nullptr;
}

void ValueEmitter::branch(Value* condition, const JoinLabel& yes, const JoinLabel& no, Likelihood likelihood) {
  terminate(Op::If, condition, likelihood);
  edge_to(yes);
  jump(no);
}

void ValueEmitter::enter(const JoinLabel& label) {
  const std::span<Value* const> memories = label.memory->args();
  if (std::ranges::adjacent_find(memories, std::not_equal_to()) != memories.end()) return enter_loop(label);
  block_ = label.block;
  memory_ = memories[0];
  label.memory->invalidate();
  ++discarded_;
}

void ValueEmitter::enter_loop(const JoinLabel& label) {
  block_ = label.block;
  memory_ = label.memory;
  block_->values.push_back(memory_);
}

void ValueEmitter::finish(Op kind, Value* control) {
  terminate(kind, control);
  block_ = nullptr;
}

}  // namespace assay
