// Plants the inner nodes of a pattern: its numbers, choices and aggregates.
#include "backend/ir/signature.h"
#include "fuzz/gen/planter.h"

namespace assay {

// A name that a rule uses as operands of different sorts matches nothing, but the program must still be well typed.
// A pointer is one that the pool could hold.
Value* Planter::value(size_t node, Type type) {
  const Op op = nodes_[node].op;
  const bool is_whole = op == Op::Invalid || op == Op::ConstNil || op == Op::Load || op == Op::CondSelect;
  if (gives_memory(op) || (type_of(node)->is_pointer() && !is_whole) || type_of(node)->is_memory()) {
    return builder_.operand(type);
  }
  Value* v = plant(node);
  if (!is_number(v->type) || !is_number(type)) return v->type == type ? v : builder_.operand(type);
  if (sort_of(v->type) == sort_of(type)) return v;
  return builder_.pool_.mark(builder_.convert(v, type), v->type->is_float() ? trait::inexact : 0);
}

Value* Planter::plant(size_t node) {
  if (planted_[node].value != nullptr) return planted_[node].value;
  const Op op = nodes_[node].op;
  const std::span<const uint16_t> args = nodes_[node].args;
  const Type type = type_of(node);
  const auto made = [&](Value* v) { return planted_[node].value = v; };
  switch (op) {
    case Op::Invalid: return made(builder_.operand(type));
    case Op::Select0:
    case Op::Select1:
    case Op::SelectN: return made(member(node));
    case Op::MakeTuple: {
      const auto any_number = [&](size_t arg) {
        return value(arg, is_number(type_of(arg)) ? type_of(arg) : types::int32);
      };
      const std::array pair = {any_number(args[0]), any_number(args[1])};
      return made(builder_.add(op, builder_.types().tuple_of(pair[0]->type, pair[1]->type), {pair[0], pair[1]}));
    }
    case Op::CondSelect:
    case Op::Phi: {
      if (args.size() < 2) return made(builder_.operand(type));
      Value* x = value(args[0], type);
      Value* y = value(args[1], type);
      Value* chosen = op == Op::Phi ? builder_.choose_by_branch(builder_.condition(), x, y)
                                    : builder_.add(op, type, {x, y, value(args[2], types::bool_)});
      chosen->type = type;
      return made(builder_.pool_.mark(chosen, builder_.pool_.traits(x) | builder_.pool_.traits(y)));
    }
    case Op::ConstNil:
      return made(builder_.pool_.mark(builder_.function().constant(op, types::byte_pointer), trait::unknown));
    case Op::IsNonNil: return made(builder_.add(op, types::bool_, {compared_pointer(args[0])}));
    case Op::EqPtr:
    case Op::NeqPtr:
      return made(builder_.add(op, types::bool_, {compared_pointer(args[0]), compared_pointer(args[1])}));
    case Op::Load: return made(load(node));
    default: break;
  }
  if (is_planted_constant(op)) return made(builder_.constant(type, instance_.aux_int(node)));
  if (op_catalog().find(op) != nullptr) return made(scalar(node));
  return made(builder_.pool_.mark(generic_ops()[op].structure == Structure::Part ? part(node) : aggregate(node),
                                  trait::unknown));
}

Value* Planter::scalar(size_t node) {
  const std::span<const uint16_t> args = nodes_[node].args;
  const ScalarOp& op = *op_catalog().find(nodes_[node].op);
  std::array<Value*, ScalarOp::max_arguments> operands{};
  for (size_t i = 0; i < args.size(); ++i) {
    const Type any_integer = type_of(args[i])->is_integer() ? type_of(args[i]) : types::int64;
    operands[i] = value(args[i], op.parameters[i] != nullptr ? op.parameters[i] : any_integer);
  }
  if (generic_ops()[op.op].commutative && random_.one_in(2)) std::swap(operands[0], operands[1]);
  auto guarded = operands;
  Value* v = builder_.compute(op, std::span(guarded).first(args.size()), instance_.aux_int(node) != 0, true);
  if (sort_of(v->type) == sort_of(type_of(node)) && is_number(v->type)) v->type = type_of(node);
  if (guarded == operands) return v;
  // Operands that are known to be fit need no guard between them and the op.
  for (size_t i = 0; i < args.size(); ++i) v->set_arg(i, operands[i]);
  if (known(v)) return v;
  known_.pop_back();
  for (size_t i = 0; i < args.size(); ++i) v->set_arg(i, guarded[i]);
  return v;
}

Value* Planter::member(size_t node) {
  const size_t whole = nodes_[node].args[0];
  const ScalarOp* op = op_catalog().find(nodes_[whole].op);
  if (nodes_[whole].op != Op::MakeTuple && (op == nullptr || op->results.size() != 2))
    return builder_.variable(is_number(type_of(node)) ? type_of(node) : types::int64);
  Value* pair = plant(whole);
  const int64_t index = nodes_[node].op == Op::Select1 ? 1 : instance_.aux_int(node);
  Value* v = builder_.add(nodes_[node].op, pair->type->fields[index].type, {pair}, instance_.aux_int(node));
  return builder_.pool_.mark(v, trait::inexact);
}

// The number, if it is a constant in range, and otherwise its low bits.
Value* Planter::length(size_t node, int64_t most) {
  Value* v = value(node, types::int_);
  const Known number = known(v);
  if (number && (*number)[0] == (*number)[1] && (*number)[0] >= 0 && (*number)[0] <= most) return v;
  if (number) return builder_.word((*number)[0] & (most / 2 - 1));
  return builder_.with_constant(Stem::And, v, most / 2 - 1);
}

Value* Planter::aggregate(size_t node) {
  const Op op = nodes_[node].op;
  const std::span<const uint16_t> args = nodes_[node].args;
  const Type type = type_of(node);
  constexpr int64_t capacity = 8;
  const auto elements = [&](SymbolKind kind) {
    const Symbol* array = builder_.draft_.add_global(kind, builder_.types().array_of(types::uint8, capacity));
    return builder_.offset_address(builder_.address(array), types::uint8, 0);
  };
  switch (op) {
    case Op::ComplexMake:
      return builder_.add(op, type, {value(args[0], type->fields[0].type), value(args[1], type->fields[1].type)});
    case Op::StringMake: return builder_.add(op, type, {elements(SymbolKind::ReadOnly), length(args[1], capacity)});
    case Op::SliceMake: {
      Value* used = length(args[1], capacity);
      Value* room = args[2] == args[1] ? used : builder_.word(capacity);
      return builder_.add(op, type, {elements(SymbolKind::Global), used, room});
    }
    case Op::IMake:
      return builder_.add(op, type, {builder_.operand(types::uintptr), value(args[1], types::byte_pointer)});
    case Op::ConstString: return builder_.string_constant();
    default: return builder_.add(op, type);
  }
}

Value* Planter::part(size_t node) {
  const Op op = nodes_[node].op;
  const size_t whole = nodes_[node].args[0];
  const TypeSet allowed = types_of(generic_ops()[op].parameters[0].operand);
  Type type = type_of(whole);
  if (!accepts(generic_ops()[op].parameters[0].operand, type, 8, false)) {
    type = plantable_types()[std::countr_zero(allowed)];
    if (type->is(TypeKind::Slice)) type = builder_.types().slice_of(type->element);
  }
  const Type field = op == Op::ITab ? types::uintptr : type->fields[generic_ops()[op].structure_index].type;
  return builder_.add(op, field, {value(whole, type)});
}

}  // namespace assay
