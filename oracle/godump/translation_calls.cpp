// Arguments, calls, returns and panics. Go names the register of an argument, where the IR names its piece.
#include <fmt/core.h>

#include <algorithm>

#include "oracle/godump/aux_number.h"
#include "oracle/godump/brackets.h"
#include "oracle/godump/translation.h"
#include "oracle/interp/leaves.h"

namespace assay::godump {
namespace {

struct CallForm {
  std::string_view written, expanded, lowered;
  Op before_expansion, after_expansion;
  size_t leading;  // Arguments that say where the call goes.
};

constexpr CallForm call_forms[] = {
    {"StaticLECall", "StaticCall", "CALLstatic", Op::StaticLECall, Op::StaticCall, 0},
    {"InterLECall", "InterCall", "CALLinter", Op::InterLECall, Op::InterCall, 1},
    {"ClosureLECall", "ClosureCall", "CALLclosure", Op::ClosureLECall, Op::ClosureCall, 2},
};

// Whether the pointer is a variable's address, or is made by arithmetic. `phis` are those that lead to it.
bool is_computed(const Value* pointer, std::vector<const Value*>& phis) {
  switch (pointer->op) {
    case Op::Copy:
    case Op::Convert: return is_computed(pointer->arg(0), phis);
    case Op::Phi:
      if (std::ranges::count(phis, pointer) != 0) return true;
      phis.push_back(pointer);
      return phis.size() < 1000 &&
             std::ranges::all_of(pointer->args(), [&](const Value* v) { return is_computed(v, phis); });
    case Op::Addr:
    case Op::LocalAddr:
    case Op::AddPtr:
    case Op::OffPtr:
    case Op::SlicePtr:
    case Op::Add32:
    case Op::Add64:
    case Op::Sub32:
    case Op::Sub64: return true;
    default: return false;
  }
}

std::vector<Type> types_of(std::span<Value* const> values) {
  std::vector<Type> all;
  for (const Value* v : values) all.push_back(v->type);
  return all;
}

// Without the memory at its end.
std::vector<Type> members_of(Type type) {
  std::vector<Type> members;
  for (const Field& field : type->fields) members.push_back(field.type);
  if (!members.empty()) members.pop_back();
  return members;
}

}  // namespace

// `given` are the types of what stands for `values`: each whole, or once calls are expanded, the pieces in registers.
void Translation::check_pieces(std::span<const Piece> pieces, std::span<const Field> values,
                               std::span<const Type> given, std::string_view what) const {
  const auto fits = [](const Field& value, Type type) { return count_leaves(value.type) == count_leaves(type); };
  const bool is_right = options_.stage == Stage::Source
                            ? std::ranges::equal(values, given, fits)
                            : std::ranges::count_if(pieces, &Piece::in_register) == std::ssize(given) &&
                                  std::ranges::all_of(given, &TypeInfo::is_scalar);
  if (!is_right) throw Unmodelled{fmt::format("{} that do not follow Go's usual calling convention", what)};
}

bool Translation::convert_call(Value* v, const DumpValue& text) {
  const auto form = std::ranges::find_if(call_forms, [&](const CallForm& candidate) {
    return text.op == candidate.written || text.op == candidate.expanded || text.op == candidate.lowered;
  });
  if (form == std::end(call_forms)) return false;
  const bool is_source = options_.stage == Stage::Source;
  if (is_source != (text.op == form->written)) throw Unmodelled{"a call that is expanded at another time than others"};
  become(v, is_source ? form->before_expansion : form->after_expansion, text);
  if (v->arg_count() <= form->leading || v->memory_arg() == nullptr || !v->type->gives_memory()) {
    throw Objection{fmt::format("the call v{} has no memory", v->label)};
  }
  const GoSignature& signature = scope_.signature_of(text);
  v->aux = form->leading == 0 ? static_cast<const void*>(scope_.callee(text)) : static_cast<Type>(&signature);
  const std::span<Value* const> passed = v->args().subspan(form->leading, v->arg_count() - form->leading - 1);
  check_pieces(signature.layout.arguments, signature.fields, types_of(passed), "a call's arguments");
  check_pieces(signature.layout.results, signature.results, members_of(v->type), "a call's results");
  const auto has_pointers = [](const Field& result) { return result.type->has_pointers; };
  if (options_.screens_runs && callee_name(text).starts_with("runtime.") &&
      std::ranges::any_of(signature.results, has_pointers)) {
    add(op_named("Unrunnable"), types::bool_);
  }
  return true;
}

void Translation::check_return(const Value* results) const {
  const GoSignature& signature = scope_.signature();
  if (!results->type->gives_memory()) throw Objection{"it returns without memory"};
  check_pieces(signature.layout.results, signature.results, members_of(results->type), "results");
}

const Symbol* Translation::stack_arguments() {
  if (stack_arguments_ != nullptr) return stack_arguments_;
  const Type area = f_.types().array_of(types::uint8, scope_.signature().layout.stack_bytes);
  return stack_arguments_ = f_.add_stack_symbol(SymbolKind::StackArguments, "arguments", area);
}

// Gives the value the bits above its type that a reload would.
void Translation::extend(Value* v) {
  const int64_t size = v->type->size(word_size_);
  if (!(v->type->is_integer() || v->type->is_bool()) || size >= word_size_) return;
  Value* narrow = add(v->op, v->type, {}, v->aux_int, v->aux);
  for (Value* operand : v->args()) narrow->add_arg(operand);
  const bool is_signed = v->type->is_signed() && !go_.description.reloads_with_zeros;
  v->reset(op_named(fmt::format("{}Ext{}to{}", is_signed ? "Sign" : "Zero", 8 * size, 8 * word_size_)), {narrow});
}

void Translation::load_argument(Value* v, int64_t offset) {
  Value* area = add(Op::LocalAddr, types::unsafe_pointer, {stack_pointer_, entry_memory_}, 0, stack_arguments());
  v->reset(Op::Load, {add(Op::OffPtr, types::unsafe_pointer, {area}, offset), entry_memory_});
  extend(v);
}

bool Translation::convert_argument(Value* v, const DumpValue& text) {
  if (text.op.ends_with("GetCallerSP") || text.op.ends_with("GetCallerPC")) {
    Value* address = add(Op::Addr, types::unsafe_pointer, {add(Op::SB, types::uintptr)}, 0,
                         scope_.unknown_word(text.op.substr(text.op.size() - 8)));
    v->reset(Op::Load, {address, entry_memory_});
  }
  if (text.op.ends_with("GetClosurePtr")) v->reset(Op::GetClosurePtr);
  if (text.op != "Arg" && text.op != "ArgIntReg" && text.op != "ArgFloatReg") return v->op != Op::Invalid;
  if (count_leaves(v->type) == 0) {
    v->reset(Op::Empty);
    return true;
  }
  const GoSignature& signature = scope_.signature();
  const std::span<const Piece> pieces = signature.layout.arguments;
  int64_t number = to_integer(text.number).value_or(0);
  std::optional<size_t> parameter = scope_.parameter_named(text.symbol);
  if (text.op != "Arg") {
    const bool is_float = text.op == "ArgFloatReg";
    const auto piece = std::ranges::find(pieces, number + (is_float ? Convention::first_float : 0), &Piece::reg);
    if (piece == pieces.end()) throw Unmodelled{"parameters that do not follow Go's usual calling convention"};
    v->reset(is_float ? Op::ArgFloatReg : Op::ArgIntReg);
    v->aux_int = piece - pieces.begin();
    if (options_.stage != Stage::Source) return true;
    parameter = piece->parameter;
    uint32_t leaf = 0;
    for_each_leaf(signature.fields[*parameter].type, word_size_, [&](Type, int64_t offset) {
      if (leaf++ == piece->leaf) number = offset;
    });
  }
  if (!parameter) throw Unmodelled{fmt::format("the argument {}, which the source does not declare", text.symbol)};
  if (options_.stage == Stage::Source) {
    v->reset(Op::Arg);
    v->aux = f_.stack_symbol(*parameter);
    v->aux_int = number;
  } else if (const std::optional<int64_t> offset = signature.parameter_offsets[*parameter]) {
    load_argument(v, *offset + number);
  } else {
    throw Unmodelled{"parameters that do not follow Go's usual calling convention"};
  }
  return true;
}

// It becomes a call, so that its kind and the two numbers that it prints are compared. The last two letters of a
// lowered one may say which of them is a constant. Of an index that is wider than a word, the low word is compared.
bool Translation::convert_bounds_panic(Value* v, const DumpValue& text) {
  const bool is_wide = text.op.find("PanicExtend") != std::string::npos;
  if (!is_wide && text.op.find("PanicBounds") == std::string::npos) return false;
  const std::vector<int64_t> constants = read_panic_constants(text);
  const std::string_view forms = constants.size() > 1 ? std::string_view(text.op).substr(text.op.size() - 2) : "RR";
  size_t next_constant = 1, next_argument = is_wide;
  std::vector<Value*> words;
  for (const char form : forms) {
    if (form == 'C' && next_constant < constants.size()) {
      words.push_back(add(word_size_ == 8 ? Op::Const64 : Op::Const32, types::int_, {},
                          sign_extend(constants[next_constant++], word_size_)));
    } else {
      words.push_back(argument(text, next_argument++));
    }
  }
  v->reset(options_.stage == Stage::Source ? Op::StaticLECall : Op::StaticCall,
           {words[0], words[1], argument(text, next_argument)});
  v->aux = scope_.routine(fmt::format("runtime.panicBounds#{}", constants[0]), 2, 0);
  if (v->memory_arg() == nullptr || !v->type->is_memory()) throw Unmodelled{"the op " + text.op};
  return true;
}

// Up to Go 1.20, one op logs both pointers and then stores.
void Translation::convert_barrier(Value* v, const DumpValue& text) {
  const Type word = types::uintptr;
  Value *slot = argument(text, 0), *pointer = argument(text, 1), *memory = argument(text, 2);
  Value* old = add(Op::Load, word, {slot, memory});
  Value* barrier = add(Op::WB, f_.types().tuple_of(word, types::mem), {memory}, 2);
  Value* room = add(Op::Select0, word, {barrier});
  memory = add(Op::Store, types::mem, {room, pointer, add(Op::Select1, types::mem, {barrier})}, 0, word);
  memory = add(Op::Store, types::mem, {add(Op::OffPtr, word, {room}, word_size_), old, memory}, 0, word);
  v->reset(Op::Store, {slot, pointer, memory});
  v->aux = types::unsafe_pointer;
}

// A new object is not at nil, and holds zeros.
void Translation::convert_allocation(Value* v, const DumpValue& text) {
  give_meaning(v, text);
  Value* call = v->arg(0);
  const std::span<const Field> results = scope_.signature_of(*allocations_[call->label]).results;
  if (v->op != Op::SelectN || results.size() != 1 || !results[0].type->is(TypeKind::Pointer)) return;
  const Type pointer = results[0].type;
  if (!v->type->is_memory()) {
    if (options_.assumes_facts) v->reset(op_named("AssumeNotNil"), {add(Op::SelectN, v->type, {call}, v->aux_int)});
  } else if (const int64_t size = pointer->element->size(word_size_); size != 0) {
    Value* memory = add(Op::SelectN, types::mem, {call}, v->aux_int);
    v->reset(Op::Zero, {add(Op::SelectN, pointer, {call}), memory});
    v->aux_int = size;
    v->aux = types::uint8;
  }
}

// The rules of package unsafe keep a pointer in its object, and a slice's is taken only after a bounds check.
void Translation::assume_arithmetic_avoids_nil(Block* block) {
  block_ = block;
  for (Value* check : std::vector(block->values.begin(), block->values.end())) {
    std::vector<const Value*> phis;
    if ((check->op != Op::NilCheck && check->op != Op::IsNonNil) || !is_computed(check->arg(0), phis)) continue;
    next_label_ = check->label + label_step;
    check->set_arg(0, add(op_named("AssumeNotNil"), check->arg(0)->type, {check->arg(0)}));
  }
}

void Translation::assume_lengths(Value* v) {
  if (options_.stage != Stage::Source && go_.release > 16) return;
  if (v->op == Op::StringLen) add(op_named("AssumeLength"), types::bool_, {v});
  if ((v->op == Op::SliceLen || v->op == Op::SliceCap) && v->arg(0)->type->is(TypeKind::Slice)) {
    Value* length = add(Op::SliceLen, types::int_, {v->arg(0)});
    add(op_named("AssumeCapacity"), types::bool_, {length, add(Op::SliceCap, types::int_, {v->arg(0)})});
  }
}

}  // namespace assay::godump
