// Go's type rules: type expressions, assignability, conversions, and the types that untyped constants take.
#include <fmt/core.h>

#include <algorithm>

#include "backend/lang/executor.h"

namespace assay::lang {
namespace {

constexpr size_t max_array_length = 1024;

bool is_sole_host(std::string_view name) {
  return name == "Config" || name == "Types" || name == "Func" || name == "Pass" || name == "Frontend";
}

bool same_underlying(const GoType& x, const GoType& y) {
  return x.sort == y.sort && x.bits == y.bits && x.is_signed == y.is_signed && x.element == y.element &&
         x.length == y.length && x.fields == y.fields;
}

[[noreturn]] void mismatch(const GoType& from, const GoType& to, const char* at) {
  fail(at, fmt::format("cannot use {} as {}", to_string(from), to_string(to)));
}

}  // namespace

const GoType* Executor::type_of(const Node& node) {
  const Datum found = evaluate(node);
  if (!found.is(Sort::TypeName)) fail(node.at, "expected a type");
  return found.as_type();
}

const GoType* Executor::named_type(std::string_view name, const char* at) {
  const Frame caller = enter();
  const GoType* type = type_of({.kind = NodeKind::Name, .at = at, .text = name});
  leave(caller);
  return type;
}

const GoType* Executor::operand_type(Operand operand, unsigned word_size, const char* at) {
  if (operand >= Operand::Any) return basic_type(Sort::Opaque);
  const unsigned bits = operand_bits(operand, word_size);
  switch (operand) {
    case Operand::Bool: return basic_type(Sort::Bool);
    case Operand::Mem: return basic_type(Sort::Memory);
    case Operand::Flags: return named_type("flags", at);
    case Operand::Float32:
    case Operand::Float64: return float_type(bits);
    default: return integer_type(bits, operand <= Operand::Int64 || operand == Operand::Word);
  }
}

const GoType* Executor::pointer_to(const GoType* element) {
  const bool is_host = element->sort == Sort::Host;
  return package_.intern({.sort = is_host ? Sort::Handle : Sort::Pointer,
                          .bits = static_cast<uint16_t>(is_host ? 64 : 0),
                          .element = element});
}

size_t Executor::constant_size(const Node& expression) {
  const Term size = convert(evaluate(expression), int_type(), expression.at).term;
  if (!graph_->is_constant(size) || (*graph_)[size].immediate > max_array_length) {
    fail_unsupported(expression.at, fmt::format("a size that is not a constant from 0 to {}", max_array_length));
  }
  return (*graph_)[size].immediate;
}

const GoType* Executor::type_literal(const Node& node) {
  if (node.kind == NodeKind::ArrayType) {
    const int64_t length = node.a != nullptr ? static_cast<int64_t>(constant_size(*node.a)) : -1;
    return package_.intern({.sort = Sort::Array, .element = type_of(*node.b), .length = length});
  }
  GoType type{Sort::Struct};
  for (const Node* field = node.a; field != nullptr; field = field->next) {
    if (field->text.empty()) fail_unsupported(field->at, "an embedded field");
    type.fields.push_back({field->text, type_of(*field->a)});
  }
  return package_.intern(std::move(type));
}

const GoType* Executor::define_type(const Node& definition, Declaration* declaration) {
  const Node& meaning = *definition.a;
  const GoType* type = nullptr;
  if (definition.flag) {
    type = type_of(meaning);
  } else if (declaration != nullptr && declaration->origin == Origin::Host && meaning.kind == NodeKind::StructType) {
    type = package_.define(
        {.sort = Sort::Host, .name = definition.text, .sole = is_sole_host(definition.text), .host_fields = meaning.a});
  } else {
    GoType underlying = *type_of(meaning);
    underlying.name = declaration != nullptr ? declaration->name : definition.text;
    type = package_.define(std::move(underlying));
  }
  if (declaration != nullptr) declaration->type = type;
  return type;
}

bool Executor::satisfies(const GoType* type, const Node& constraint) {
  if (constraint.kind == NodeKind::Binary) return satisfies(type, *constraint.a) || satisfies(type, *constraint.b);
  if (constraint.operation == TokenKind::Tilde) return same_underlying(*type, *type_of(*constraint.a));
  // Any other constraint is an interface, which the body's own operations check well enough.
  const GoType* exact = constraint.kind == NodeKind::Name ? predeclared_type(constraint.text) : nullptr;
  return exact == nullptr || exact == type;
}

Datum Executor::zero(const GoType* type, const char* at) {
  const Step step(*this, at);
  if (type->sort == Sort::Struct || type->sort == Sort::Array) {
    const bool is_struct = type->sort == Sort::Struct;
    const std::span<Datum> elements = allocate<Datum>(is_struct ? type->fields.size() : std::max(type->length, 0L));
    for (size_t i = 0; i < elements.size(); ++i)
      elements[i] = zero(is_struct ? type->fields[i].type : type->element, at);
    return {.type = type, .elements = elements};
  }
  if (type->bits == 0) fail_unsupported(at, "the zero of " + to_string(*type));
  return {type, graph_->constant(type->bits, type->sort == Sort::Handle && type->element->sole)};
}

Datum Executor::give_type(const Datum& value, const GoType* type, const char* at) {
  if (!type->is_number()) mismatch(*value.type, *type, at);
  if (value.pending != TokenKind::End) {
    const Datum first = give_type(value.elements[0], type, at);
    if (value.elements.size() == 1) return unary(value.pending, first, at);
    return binary(value.pending, first, value.elements[1], at);
  }
  if (type->sort == Sort::Float) {
    if (const auto bits = float_bits(value.constant, type->bits)) return {type, graph_->constant(type->bits, *bits)};
  } else if (fits(value.constant, type->bits, type->is_signed)) {
    Term term = graph_->constant(std::min<unsigned>(type->bits, 64), bits_from(value.constant, 0));
    if (value.constant.big == nullptr) return {type, graph_->resize(term, type->bits, value.constant.small < 0)};
    for (unsigned low = 64; low < type->bits; low += 64) {
      const Term high = graph_->constant(std::min(type->bits - low, 64U), bits_from(value.constant, low));
      term = graph_->binary(TermKind::Concat, high, term);
    }
    return {type, term};
  }
  fail(at, fmt::format("the constant {} does not fit in {}", to_string(value.constant), to_string(*type)));
}

Datum Executor::with_default_type(const Datum& value, const char* at) {
  if (value.is(Sort::Nil) || value.is(Sort::Tuple) || value.is(Sort::TypeName)) {
    fail(at, "expected a typed value, but found " + to_string(*value.type));
  }
  if (!value.type->is_untyped()) return value;
  return give_type(value, value.is(Sort::UntypedFloat) ? float_type(64) : int_type(), at);
}

Datum Executor::assignable(const Datum& value, const GoType* type, const char* at) {
  if (value.type == type) return value;
  if (value.type->is_untyped()) return give_type(value, type, at);
  if (value.is(Sort::Nil) && type->sort == Sort::Handle) return {type, graph_->constant(64, 0)};
  if (value.is(Sort::Nil) && type->sort == Sort::Pointer) return new_cell(zero(type->element, at), true);
  // Bools and strings may be untyped, and a composite type is assignable to and from its unnamed form.
  const bool loose = value.type->name.empty() || type->name.empty() || value.is(Sort::Bool) || value.is(Sort::String);
  if (type->is_number() || !loose || !same_underlying(*value.type, *type)) mismatch(*value.type, *type, at);
  Datum result = value;
  result.type = type;
  return result;
}

// An op's result may have either signedness.
Datum Executor::as_operand(const Datum& value, const GoType* type, const char* at) {
  const bool same_bits = value.is(Sort::Integer) && type->sort == Sort::Integer && value.type->bits == type->bits;
  return same_bits ? Datum{type, value.term} : assignable(value, type, at);
}

void Executor::unify(Datum& x, Datum& y, const char* at) {
  const auto is_open = [](const Datum& value) { return value.type->is_untyped() || value.is(Sort::Nil); };
  if (is_open(x) && is_open(y)) {
    Datum& leader = y.is(Sort::UntypedFloat) ? y : x;
    leader = with_default_type(leader, at);
  }
  if (is_open(x)) {
    x = assignable(x, y.type, at);
  } else if (is_open(y) || x.type == y.type || !x.type->is_number()) {
    y = assignable(y, x.type, at);
  } else {
    fail(at, fmt::format("mismatched types {} and {}", to_string(*x.type), to_string(*y.type)));
  }
}

Datum Executor::convert(const Datum& value, const GoType* type, const char* at) {
  const GoType& from = *value.type;
  if (same_underlying(from, *type)) {
    Datum result = value;
    result.type = type;
    return result;
  }
  if (!from.is_number() || !type->is_number()) return assignable(value, type, at);
  TermKind kind = TermKind::FloatToFloat;
  if (from.sort == Sort::Integer) {
    if (type->sort == Sort::Integer) return {type, graph_->resize(value.term, type->bits, from.is_signed)};
    kind = from.is_signed ? TermKind::SignedToFloat : TermKind::UnsignedToFloat;
  } else if (type->sort == Sort::Integer) {
    kind = type->is_signed ? TermKind::FloatToSigned : TermKind::FloatToUnsigned;
  }
  if (std::max(from.bits, type->bits) > 64) fail_unsupported(at, "a conversion between a float and a wide integer");
  return {type, graph_->make(kind, type->bits, {value.term})};
}

Datum Executor::merge(Term condition, const Datum& x, const Datum& y, const char* at) {
  if (graph_->is_constant(condition)) return graph_->is_constant(condition, 1) ? x : y;
  if (x.is(Sort::Pointer)) {
    const bool x_is_nil = graph_->is_constant(x.term, 0);
    if (x_is_nil || graph_->is_constant(y.term, 0) || x.constant.small == y.constant.small) {
      Datum pointer = x_is_nil ? y : x;
      pointer.term = graph_->select(condition, x.term, y.term);
      return pointer;
    }
  } else if (x.term != y.term) {
    if (x.is(Sort::Memory)) fail_unsupported(at, "a choice between two memories");
    return {x.type, graph_->select(condition, x.term, y.term)};
  }
  if (x.constant.small != y.constant.small || x.referent != y.referent || x.elements.size() != y.elements.size()) {
    fail_unsupported(at, "a choice between two values of " + to_string(*x.type));
  }
  if (x.elements.data() == y.elements.data()) return x;
  const std::span<Datum> elements = allocate<Datum>(x.elements.size());
  for (size_t i = 0; i < elements.size(); ++i) elements[i] = merge(condition, x.elements[i], y.elements[i], at);
  return {.type = x.type, .elements = elements};
}

Term Executor::pack(const Datum& value, const char* at) {
  if (value.type->is_term()) return value.term;
  Term packed = Term::None;
  for (const Datum& element : value.elements) {
    const Term high = pack(element, at);
    const unsigned width = graph_->width(high) + (packed == Term::None ? 0 : graph_->width(packed));
    if (width > 64) fail(at, to_string(*value.type) + " has more than 64 bits");
    packed = packed == Term::None ? high : graph_->make(TermKind::Concat, width, {high, packed});
  }
  if (packed == Term::None) fail(at, to_string(*value.type) + " has no bits");
  return packed;
}

Datum Executor::unpack(const GoType* type, Term bits, const char* at) {
  unsigned low = 0;
  const auto take = [&](const auto& self, const GoType* part) -> Datum {
    if (part->sort == Sort::Struct) {
      const std::span<Datum> elements = allocate<Datum>(part->fields.size());
      for (size_t i = 0; i < elements.size(); ++i) elements[i] = self(self, part->fields[i].type);
      return {.type = part, .elements = elements};
    }
    if (part->bits == 0 || low + part->bits > graph_->width(bits))
      fail(at, to_string(*type) + " does not fit its operand");
    low += part->bits;
    if (part->bits == graph_->width(bits)) return {part, bits};
    return {part, graph_->make(TermKind::Extract, part->bits, {bits}, low - part->bits)};
  };
  return take(take, type);
}

}  // namespace assay::lang
