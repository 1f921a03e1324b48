// Appends code to a function, keeping track of the current block, memory and position.
#pragma once

#include "backend/ir/module.h"
#include "fuzz/gen/op_catalog.h"

namespace assay {

// A place to jump to. It merges memory, and whatever its phis carry.
struct JoinLabel {
  static constexpr size_t max_phis = 6;

  Block* block = nullptr;
  Value* memory = nullptr;  // A phi that is in no block's list until the label is entered.
  std::array<Value*, max_phis> phi_storage{};
  uint32_t phi_count = 0;

  std::span<Value* const> phis() const { return {phi_storage.data(), phi_count}; }
  bool reached() const { return !block->predecessors.empty(); }
};

class ValueEmitter {
 public:
  // Gives an empty function its entry block, and starts there.
  void begin(Function& f);

  Function& function() const { return *f_; }
  TypeTable& types() const { return f_->module->types; }
  uint32_t value_count() const { return f_->value_limit() - f_->block_limit() - discarded_; }
  bool reachable() const { return block_ != nullptr; }  // False from the end of a block to the start of the next.
  void set_position(Position position) { position_ = position; }

  Value* add(Op op, Type type, std::initializer_list<Value*> args = {}, int64_t aux_int = 0,
             const void* aux = nullptr) {
    Value* v = block_->add(op, type, args, aux_int, aux, position_);
    position_.statement = 0;
    return v;
  }
  Value* argument(size_t parameter);

  // Of a number or bool type, with `bits` as in aux_int. A word's constant is cut to 32 bits, to fit every target.
  Value* constant(Type type, int64_t bits);
  Value* word(int64_t value) { return constant(types::int_, value); }
  Value* unary(Stem stem, Value* x) { return add(catalog_.sized(stem, x->type), x->type, {x}); }
  Value* binary(Stem stem, Value* x, Value* y);
  Value* with_constant(Stem stem, Value* x, int64_t y) { return binary(stem, x, constant(x->type, y)); }
  Value* shift(Shift shift, Value* x, Value* count) {
    return add(catalog_.shift(shift, x->type, count->type), x->type, {x, count});
  }
  Value* shift(Shift how, Value* x, int64_t count) { return shift(how, x, constant(types::uint64, count)); }
  Value* resize(Value* x, Type type) { return x->type == type ? x : add(catalog_.resize(x->type, type), type, {x}); }

  Value* memory() const { return memory_; }
  void set_memory(Value* memory) { memory_ = memory; }
  // An op that takes memory after `args`, and gives the next memory.
  void effect(Op op, std::initializer_list<Value*> args, int64_t aux_int = 0, const void* aux = nullptr);
  Type pointer_to(Type element);
  Value* address(const Symbol* symbol);  // Of a global, a function, a local or a parameter in memory.
  Value* load(Value* p) { return add(Op::Load, p->type->element, {p, memory_}); }
  void store(Value* p, Value* x) { effect(Op::Store, {p, x}, 0, x->type); }

  JoinLabel label();
  Value* add_phi(JoinLabel& label, Type type);
  // Sets the current block's kind. Its edges follow, and then another block is entered.
  void terminate(Op kind, Value* control, Likelihood likelihood = Likelihood::Unknown);
  // Each phi of the label must have been given its argument for this edge.
  void edge_to(const JoinLabel& label);
  void jump(const JoinLabel& label);
  void branch(Value* condition, const JoinLabel& yes, const JoinLabel& no, Likelihood likelihood = Likelihood::Unknown);
  void enter(const JoinLabel& label);       // Once all its edges are made.
  void enter_loop(const JoinLabel& label);  // With more edges to come.
  void finish(Op kind, Value* control);     // Ends the block with no successor.

 protected:
  const OpCatalog& catalog_ = op_catalog();

 private:
  Function* f_ = nullptr;
  Block* block_ = nullptr;
  Value* memory_ = nullptr;
  Position position_;
  uint32_t discarded_ = 0;  // Phis of memory that were not needed.
  std::array<Type, types::builtin_count> pointers_{};
};

}  // namespace assay
