// Builds a function from a front end's point of view: statements in order, with variables that can be assigned again.
// It threads the memory, and makes the phis.
#pragma once

#include "backend/ir/module.h"

namespace assay {

class FunctionBuilder {
 public:
  enum class Local : uint32_t {};

  // Adds the function to the module, and starts its entry block. Raises InputError if the name is taken.
  FunctionBuilder(Module& module, const std::string& name, const std::vector<Field>& parameters,
                  const std::vector<Type>& results);
  ~FunctionBuilder();

  Function& function() { return f_; }
  Value* parameter(size_t index) const { return parameters_.at(index); }
  void set_line(uint32_t line) { position_ = {line, true}; }  // For what is added from here on.

  // Values. An op that takes memory gets it as its last argument, and one that gives memory replaces it.
  Value* add(Op op, Type type, std::initializer_list<Value*> args = {}, int64_t aux_int = 0, const void* aux = nullptr);
  Value* integer(Type type, int64_t value) { return f_.integer_constant(type, value); }
  Value* load(Type type, Value* pointer) { return add(Op::Load, type, {pointer}); }
  void store(Value* pointer, Value* value) { add(Op::Store, types::mem, {pointer, value}, 0, value->type); }
  Value* address_of(const Symbol* symbol);  // A global, a function, or one of function()'s stack symbols.
  std::vector<Value*> call(const Symbol* callee, const std::vector<Value*>& arguments);
  std::vector<Value*> call(Type signature, Value* code_pointer, const std::vector<Value*>& arguments);

  // Variables. One reads as zero until it is set. A debugger sees it under its name.
  Local declare(const std::string& name, Type type);
  void set(Local variable, Value* value);
  Value* get(Local variable);

  // Blocks. The last four end the current one, after which another must be started.
  Block* make_block() { return f_.add_block(); }
  void start(Block* block) { block_ = block; }
  void jump(Block* to) { end(Op::Plain, {}, {to}); }
  void branch(Value* condition, Block* yes, Block* no) { end(Op::If, {condition}, {yes, no}); }
  void panic(PanicKind kind) { end(Op::Exit, {add(Op::Panic, types::mem, {}, static_cast<int64_t>(kind))}, {}); }
  void return_(const std::vector<Value*>& results);

  // Completes the phis. Raises InputError if the function is well formed for neither word size.
  const Function& finish();

 private:
  struct Definitions;

  Block* current() const;
  Value* read(Local variable, Block* block);
  Value* zero(Type type);
  Value* with_memory(Value* value);
  std::vector<Value*> complete_call(Value* call, Type signature, const std::vector<Value*>& arguments);
  void end(Op kind, std::initializer_list<Value*> controls, std::initializer_list<Block*> successors);

  Function& f_;
  Block* block_;
  Position position_;
  std::vector<Value*> parameters_;
  std::unique_ptr<Definitions> definitions_;
};

}  // namespace assay
