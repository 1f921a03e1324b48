// Appends values to a block on behalf of a value that a pass is replacing.
#pragma once

#include "backend/ir/function.h"

namespace assay {

class Builder {
 public:
  // New values get the line of `position`, but not its statement mark.
  Builder(Block* block, Position position) : block_(block), position_{.line = position.line} {}
  explicit Builder(const Value* replaced) : Builder(replaced->block, replaced->position) {}

  Block* block() const { return block_; }
  Function& function() const { return *block_->function; }
  Builder in(Block* other) const { return {other, position_}; }

  Value* add(Op op, Type type, std::initializer_list<Value*> args = {}, int64_t aux_int = 0,
             const void* aux = nullptr) const {
    return block_->add(op, type, args, aux_int, aux, position_);
  }

  Value* offset(Value* pointer, int64_t bytes) const {
    return bytes == 0 ? pointer : add(Op::OffPtr, types::unsafe_pointer, {pointer}, bytes);
  }
  Value* stack_pointer() const { return function().constant(Op::SP, types::uintptr); }
  Value* address_of(const Symbol* local, Value* memory) const {
    return add(Op::LocalAddr, types::unsafe_pointer, {stack_pointer(), memory}, 0, local);
  }
  Value* load(Type type, Value* pointer, Value* memory) const { return add(Op::Load, type, {pointer, memory}); }
  Value* store(Type type, Value* pointer, Value* value, Value* memory) const {
    return add(Op::Store, types::mem, {pointer, value, memory}, 0, type);
  }
  Value* move(Type type, Value* to, Value* from, Value* memory) const {
    return add(Op::Move, types::mem, {to, from, memory}, type->size(function().word_size()), type);
  }

 private:
  Block* block_;
  Position position_;
};

}  // namespace assay
