// A variable that is read before its block sets it gets a phi there at once. Finishing gives each phi its arguments,
// which may make more phis further up. The pipeline removes those that are not needed.
#include "backend/builder/function_builder.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include "backend/ir/text.h"
#include "backend/ir/verifier.h"

namespace assay {
namespace {

// Other locals are indices into Function::variables.
constexpr auto memory = static_cast<FunctionBuilder::Local>(~uint32_t{0});

Function& define(Module& module, const std::string& name, const std::vector<Field>& parameters,
                 const std::vector<Type>& results) {
  if (module.find(name) != nullptr) throw InputError(fmt::format("{} is already declared", name));
  std::vector<Type> types;
  std::vector<std::string> names;
  for (const Field& parameter : parameters) {
    types.push_back(parameter.type);
    names.emplace_back(parameter.name);
  }
  return module.define(module.add_symbol(SymbolKind::Function, name, module.types.func_of(types, results)), names);
}

}  // namespace

struct FunctionBuilder::Definitions {
  absl::flat_hash_map<std::pair<Local, const Block*>, Value*> latest;
  std::vector<std::pair<Local, Value*>> phis;  // That have no arguments yet.
};

FunctionBuilder::FunctionBuilder(Module& module, const std::string& name, const std::vector<Field>& parameters,
                                 const std::vector<Type>& results)
    : f_(define(module, name, parameters, results)),
      block_(f_.add_block()),
      definitions_(std::make_unique<Definitions>()) {
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Symbol* symbol = f_.stack_symbol(i);
    parameters_.push_back(symbol->type->fits_ssa ? add(Op::Arg, symbol->type, {}, 0, symbol) : address_of(symbol));
  }
}

FunctionBuilder::~FunctionBuilder() = default;

Block* FunctionBuilder::current() const {
  if (block_ == nullptr)
    throw InputError(fmt::format("in {}: the block has ended, and no other was started", f_.symbol->name));
  return block_;
}

Value* FunctionBuilder::with_memory(Value* value) {
  value->add_arg(read(memory, block_));
  if (!value->type->gives_memory() || value->op == Op::MakeResult) return value;
  const int64_t last = std::ssize(value->type->fields) - 1;
  const Op select = f_.info(value).is_call() ? Op::SelectN : Op::Select1;
  definitions_->latest[{memory, block_}] =
      value->type->is_memory() ? value : add(select, types::mem, {value}, select == Op::SelectN ? last : 0);
  return value;
}

Value* FunctionBuilder::add(Op op, Type type, std::initializer_list<Value*> args, int64_t aux_int, const void* aux) {
  Value* value = current()->add(op, type, args, aux_int, aux, position_);
  position_.statement = false;
  const std::vector<Parameter>& parameters = f_.info(value).parameters;
  return !parameters.empty() && parameters.back().operand == Operand::Mem ? with_memory(value) : value;
}

Value* FunctionBuilder::address_of(const Symbol* symbol) {
  const Type type = symbol->kind == SymbolKind::Function ? types::uintptr : f_.types().pointer_to(symbol->type);
  Value* base = f_.constant(symbol->on_stack() ? Op::SP : Op::SB, types::uintptr);
  return add(symbol->on_stack() ? Op::LocalAddr : Op::Addr, type, {base}, 0, symbol);
}

std::vector<Value*> FunctionBuilder::complete_call(Value* call, Type signature, const std::vector<Value*>& arguments) {
  std::vector<Type> members;
  for (const Field& result : signature->results) members.push_back(result.type);
  members.push_back(types::mem);
  call->type = f_.types().tuple_of(members);
  for (Value* argument : arguments) call->add_arg(argument);
  with_memory(call);
  std::vector<Value*> results;
  for (const Field& result : signature->results) {
    const bool fits = result.type->fits_ssa;
    results.push_back(add(fits ? Op::SelectN : Op::SelectNAddr, fits ? result.type : f_.types().pointer_to(result.type),
                          {call}, std::ssize(results)));
  }
  return results;
}

std::vector<Value*> FunctionBuilder::call(const Symbol* callee, const std::vector<Value*>& arguments) {
  return complete_call(add(Op::StaticLECall, types::void_, {}, 0, callee), callee->type, arguments);
}

std::vector<Value*> FunctionBuilder::call(Type signature, Value* code_pointer, const std::vector<Value*>& arguments) {
  return complete_call(add(Op::InterLECall, types::void_, {code_pointer}, 0, signature), signature, arguments);
}

FunctionBuilder::Local FunctionBuilder::declare(const std::string& name, Type type) {
  if (!type->fits_ssa)
    throw InputError(fmt::format("{} is too large for a variable; use a stack symbol", to_string(type)));
  f_.variables.push_back({name, type});
  return static_cast<Local>(f_.variables.size() - 1);
}

void FunctionBuilder::set(Local variable, Value* value) {
  definitions_->latest[{variable, current()}] = value;
  f_.namings.push_back({static_cast<uint32_t>(variable), value});
}

Value* FunctionBuilder::get(Local variable) { return read(variable, current()); }

Value* FunctionBuilder::zero(Type type) {
  if (type->is_memory()) return f_.constant(Op::InitMem, type);
  if (type->size.wide == 0) return f_.constant(Op::Empty, type);
  if (type->is_pointer()) return f_.constant(Op::ConstNil, type);
  if (type->is_float()) return f_.constant(type == types::float32 ? Op::Const32F : Op::Const64F, type);
  if (type->is_scalar()) return integer(type, 0);
  constexpr Op makers[] = {Op::ComplexMake, Op::StringMake, Op::SliceMake, Op::IMake, Op::StructMake, Op::ArrayMake1};
  Value* whole =
      f_.entry()->add(makers[static_cast<size_t>(type->kind) - static_cast<size_t>(TypeKind::Complex)], type);
  for (const Field& field : type->fields) whole->add_arg(zero(field.type));
  return whole;
}

Value* FunctionBuilder::read(Local variable, Block* block) {
  Value*& latest = definitions_->latest[{variable, block}];
  if (latest != nullptr) return latest;
  const Type type = variable == memory ? types::mem : f_.variables[static_cast<size_t>(variable)].type;
  if (block == f_.entry()) return latest = zero(type);
  return latest = definitions_->phis.emplace_back(variable, block->add(Op::Phi, type)).second;
}

void FunctionBuilder::end(Op kind, std::initializer_list<Value*> controls, std::initializer_list<Block*> successors) {
  Block* block = current();
  block->terminator->reset(kind, controls);
  block->terminator->position = position_;
  for (Block* successor : successors) block->add_edge_to(successor);
  block_ = nullptr;
}

void FunctionBuilder::return_(const std::vector<Value*>& results) {
  std::vector<Type> members;
  for (const Value* result : results) members.push_back(result->type);
  members.push_back(types::mem);
  Value* made = add(Op::MakeResult, f_.types().tuple_of(members));
  for (Value* result : results) made->add_arg(result);
  end(Op::Ret, {with_memory(made)}, {});
}

const Function& FunctionBuilder::finish() {
  while (!definitions_->phis.empty()) {
    const auto [variable, phi] = definitions_->phis.back();
    definitions_->phis.pop_back();
    for (const Edge& edge : phi->block->predecessors) phi->add_arg(read(variable, edge.block));
    if (variable != memory) f_.namings.push_back({static_cast<uint32_t>(variable), phi});
  }
  if (const std::optional<CompilerFault> fault = find_fault(f_))
    throw InputError(fmt::format("in {}: {}", f_.symbol->name, describe(*fault)));
  return f_;
}

}  // namespace assay
