// Writes addresses, and what is stored through them: by names, fields and indices where it can, or else by `unsafe`.
#include <fmt/core.h>

#include "backend/ir/module.h"
#include "fuzz/go/value_writer.h"

namespace assay {
namespace {

bool differ_only_in_sign(Type a, Type b) {
  return a->is_integer() && b->is_integer() && a->size.narrow == b->size.narrow && a->size.wide == b->size.wide;
}

// The selectors and indices that lead to the `wanted` at that offset, if it is there on both word sizes.
std::optional<std::string> path_to(Type type, int64_t offset, Type wanted) {
  if (type == wanted && offset == 0) return "";
  const auto within = [&](const std::string& step, Type part, int64_t start) -> std::optional<std::string> {
    const std::optional<std::string> rest = path_to(part, offset - start, wanted);
    return rest ? std::optional(step + *rest) : std::nullopt;
  };
  if (offset < 0 || offset >= type->size.narrow) return std::nullopt;
  if (type->is(TypeKind::Array)) {
    const ByWordSize size = type->element->size;
    const int64_t index = size.narrow == size.wide ? offset / size.wide : 0;
    return within(fmt::format("[{}]", index), type->element, index * size.wide);
  }
  for (size_t i = 0; type->is(TypeKind::Struct) && i < type->fields.size(); ++i) {
    const Field& field = type->fields[i];
    if (field.offset.narrow != field.offset.wide) break;
    if (auto path = within(fmt::format(".F{}", i), field.type, field.offset.wide)) return path;
  }
  return std::nullopt;
}

}  // namespace

GoExpression ValueWriter::address_of(const std::string& place, Type type) {
  return {"&" + place, f_.module->types.pointer_to(type), GoExpression::unary};
}

GoExpression ValueWriter::element(const ValuePlan::Element& element) {
  const GoExpression sequence = operand(element.sequence, element.sequence->type);
  const bool is_array = sequence.type->is_pointer();
  const Type whole = is_array ? sequence.type->element : sequence.type;
  // Go refuses a constant index that it can see is out of range.
  const Value* index = source(element.index);
  const bool stays =
      index->op == Op::ConstW && index->aux_int >= 0 && index->aux_int < (is_array ? whole->length : INT32_MAX);
  GoExpression number = stays ? names_.constant(types::int_, index->aux_int) : operand(index);
  if (!number.type->is_integer()) number = names_.cast(number, types::int_);
  return {fmt::format("{}[{}]", go_container(sequence), number.text),
          whole->is(TypeKind::String) ? types::uint8 : whole->element};
}

GoExpression ValueWriter::address(const Value* v, bool is_accessed) {
  if (const ValuePlan::Element* indexed = plan_.element_at(v)) {
    const GoExpression place = element(*indexed);
    return address_of(place.text, place.type);
  }
  const Value* base = v->arg(0);
  const bool is_typed = base->type->is(TypeKind::Pointer) && (is_accessed || is_never_nil(base));
  const Type pointee = is_typed ? base->type->element : types::void_;
  switch (v->op) {
    case Op::Addr:
    case Op::LocalAddr:
      if (v->symbol()->in_runtime) unsupported(v);
      if (v->symbol()->kind == SymbolKind::Function) return {names_.symbol(v->symbol()), v->symbol()->type};
      return address_of(names_.symbol(v->symbol()), v->symbol()->type);
    case Op::SelectNAddr: return address_of(variable(base, v->aux_int), variable_types(base)[v->aux_int]);
    case Op::FieldPtr: {
      const Type type = v->aux_type();
      const Field& field = type->fields[v->aux_int];
      if (type == pointee && type->is(TypeKind::Struct))
        return address_of(fmt::format("{}.F{}", go_container(operand(base, base->type)), v->aux_int), field.type);
      if (field.offset.narrow == field.offset.wide) return offset_from(v, '+', std::to_string(field.offset.wide));
      if (!type->is(TypeKind::Struct)) return offset_from(v, '+', fmt::format("{}*wordSize", v->aux_int));
      return offset_from(v, '+', fmt::format("unsafe.Offsetof({}.F{})", names_.zero(type).text, v->aux_int));
    }
    case Op::OffPtr: {
      const Type wanted = v->type->is(TypeKind::Pointer) ? v->type->element : nullptr;
      if (const auto path = path_to(pointee, v->aux_int, wanted); path && !path->empty())
        return address_of(go_container(operand(base, base->type)) + *path, wanted);
      if (v->aux_int == 0) return operand(base, v->type);
      if (v->aux_int > INT32_MIN && v->aux_int <= INT32_MAX)
        return offset_from(v, v->aux_int > 0 ? '+' : '-', std::to_string(std::abs(v->aux_int)));
      return offset_from(v, '+', fmt::format("uintptr(word({}))", v->aux_int));
    }
    case Op::PtrIndex: {
      if (v->type->element == types::void_) return operand(base, v->type);
      const std::string count = operand(v->arg(1), types::uintptr).at_least(GoExpression::unary);
      return offset_from(v, '+', fmt::format("{}*unsafe.Sizeof({})", count, names_.zero(v->type->element).text));
    }
    default:
      return offset_from(v, v->op == Op::AddPtr ? '+' : '-',
                         read(v->arg(1), types::uintptr).at_least(GoExpression::unary));
  }
}

GoExpression ValueWriter::offset_from(const Value* v, char sign, const std::string& bytes) {
  const std::string base = operand(v->arg(0), types::uintptr).at_least(GoExpression::unary);
  return names_.cast({fmt::format("unsafe.Pointer({} {} {})", base, sign, bytes), types::unsafe_pointer}, v->type);
}

// It may have the other sign than `type`.
GoExpression ValueWriter::at(const Value* pointer, Type type) {
  pointer = source(pointer);
  const bool is_path = (pointer->op == Op::OffPtr || pointer->op == Op::FieldPtr) && plan_.is_inlined(pointer);
  const GoExpression p = is_path ? address(pointer, true) : operand(pointer);
  if (p.type->is(TypeKind::Pointer)) {
    if (const auto path = path_to(p.type->element, 0, type); path && !path->empty())
      return {go_container(p) + *path, type};
  }
  const bool serves = p.type->is(TypeKind::Pointer) && differ_only_in_sign(p.type->element, type);
  return go_dereference(serves ? p : names_.cast(p, f_.module->types.pointer_to(type)));
}

void ValueWriter::write_memory(const Value* v, GoStatements& statements) {
  if (v->op == Op::NilCheck) {
    const GoExpression p = operand(v->arg(0));
    if (p.is_address()) return;
    const bool typed = p.type->is(TypeKind::Pointer) && p.type->element->size.narrow != 0;
    statements.push_back(
        {GoStatement::Kind::Check, go_dereference(typed ? p : names_.cast(p, types::byte_pointer)).text});
    return;
  }
  Type type = v->aux_type();
  if ((v->op == Op::Zero || v->op == Op::Move) &&
      (type == nullptr || type->size.narrow != v->aux_int || type->size.wide != v->aux_int)) {
    type = f_.module->types.array_of(types::uint8, v->aux_int);
  }
  if (type->size.wide == 0) return;
  const GoExpression target = at(v->arg(0), type);
  statements.push_back(GoStatement::assign(target.text, v->op == Op::Store ? read(v->arg(1), target.type)
                                                        : v->op == Op::Zero || v->op == Op::ZeroValue
                                                            ? names_.zero(target.type)
                                                            : names_.cast(at(v->arg(1), type), target.type)));
}

}  // namespace assay
