// Go's unary and binary operators, on terms and on untyped constants.
#include <fmt/core.h>

#include "backend/lang/executor.h"

namespace assay::lang {
namespace {

using enum TokenKind;

[[noreturn]] void undefined(const Datum& x, const char* at) {
  fail(at, "the operator is not defined on " + to_string(*x.type));
}

std::optional<TermKind> arithmetic_kind(TokenKind operation, const GoType& type) {
  if (type.sort == Sort::Float) {
    switch (operation) {
      case Plus: return TermKind::FloatAdd;
      case Minus: return TermKind::FloatSubtract;
      case Star: return TermKind::FloatMultiply;
      case Slash: return TermKind::FloatDivide;
      default: return std::nullopt;
    }
  }
  if (type.sort != Sort::Integer) return std::nullopt;
  switch (operation) {
    case Plus: return TermKind::Add;
    case Minus: return TermKind::Subtract;
    case Star: return TermKind::Multiply;
    case Slash: return type.is_signed ? TermKind::DivideSigned : TermKind::DivideUnsigned;
    case Percent: return type.is_signed ? TermKind::RemainderSigned : TermKind::RemainderUnsigned;
    case Or: return TermKind::Or;
    case Xor: return TermKind::Xor;
    default: return TermKind::And;
  }
}

}  // namespace

Datum Executor::postpone(TokenKind operation, const GoType* type, std::initializer_list<Datum> operands) {
  return {.type = type, .pending = operation, .elements = copy(operands)};
}

Datum Executor::unary(TokenKind operation, const Datum& x, const char* at) {
  if (operation == Star) {
    return x.is(Sort::TypeName) ? type_name(pointer_to(x.as_type())) : dereference(x, at);
  }
  if (operation == And) {
    if (!x.is(Sort::Handle) || !x.type->element->sole) fail_unsupported(at, "taking an address");
    return x;
  }
  if (operation == Not) return x.is(Sort::Bool) ? Datum{x.type, negation(x.term)} : (undefined(x, at), x);
  const bool is_float = x.is(Sort::Float) || x.is(Sort::UntypedFloat);
  if (operation == Tilde || (operation == Xor && is_float) || !(x.type->is_number() || x.type->is_untyped())) {
    undefined(x, at);
  }
  if (operation == Plus) return x;
  if (x.is_constant()) {
    return {.type = x.type, .constant = constants_.apply(Minus, {operation == Xor ? -1 : 0}, x.constant, false, at)};
  }
  if (x.type->is_untyped()) return postpone(operation, x.type, {x});
  if (!is_float) return {x.type, graph_->unary(operation == Xor ? TermKind::Not : TermKind::Negate, x.term)};
  const Term sign = graph_->constant(x.type->bits, uint64_t{1} << (x.type->bits - 1));
  return {x.type, graph_->binary(TermKind::Xor, x.term, sign)};
}

Datum Executor::logical(const Node& node) {
  const bool is_and = node.operation == AndAnd;
  const Term left = evaluate_condition(*node.a);
  if (graph_->is_constant(left, !is_and)) return boolean(left);
  guards_.push_back({left, is_and});
  const Term right = evaluate_condition(*node.b);
  guards_.pop_back();
  return boolean(is_and ? both(left, right) : either(left, right));
}

Datum Executor::binary(TokenKind operation, Datum x, Datum y, const char* at) {
  if (is_shift(operation)) return shift(operation, x, y, at);
  if (is_comparison(operation)) return boolean(comparison(operation, x, y, at));
  if (x.type->is_untyped() && y.type->is_untyped()) {
    const GoType* type = x.is(Sort::UntypedFloat) ? x.type : y.type;
    const bool is_float = type->sort == Sort::UntypedFloat;
    if (is_float && !arithmetic_kind(operation, *float_type(64))) undefined({type}, at);
    if (!x.is_constant() || !y.is_constant()) return postpone(operation, type, {x, y});
    return {.type = type, .constant = constants_.apply(operation, x.constant, y.constant, !is_float, at)};
  }
  unify(x, y, at);
  if (x.is(Sort::String) && operation == Plus) fail_unsupported(at, "joining strings");
  const std::optional<TermKind> kind = arithmetic_kind(operation, *x.type);
  if (!kind) undefined(x, at);
  if (x.is(Sort::Integer) && (operation == Slash || operation == Percent)) {
    crash_if(equals(y.term, 0));
  }
  return {x.type, graph_->binary(*kind, x.term, operation == AndNot ? negation(y.term) : y.term)};
}

Datum Executor::shift(TokenKind operation, const Datum& x, const Datum& count, const char* at) {
  if (count.is_constant() && !fits(count.constant, 64, false)) fail(at, "the shift count is not a natural number");
  if (x.is_constant() && count.is_constant()) {
    return {.type = basic_type(Sort::UntypedInteger),
            .constant = constants_.apply(operation, x.constant, count.constant, true, at)};
  }
  const Datum by = count.type->is_untyped() ? give_type(count, integer_type(64, false), at) : count;
  if (!by.is(Sort::Integer)) fail(at, "the shift count must be an integer");
  if (x.type->is_untyped()) return postpone(operation, x.type, {x, by});
  if (!x.is(Sort::Integer)) undefined(x, at);

  if (by.type->is_signed) crash_if(graph_->binary(TermKind::LessSigned, by.term, graph_->constant(by.type->bits, 0)));
  const unsigned bits = x.type->bits;
  const TermKind kind = operation == ShiftLeft ? TermKind::ShiftLeft
                        : x.type->is_signed    ? TermKind::ShiftRightSigned
                                               : TermKind::ShiftRightUnsigned;
  // A count that is wider than the operand saturates, so that narrowing it loses nothing.
  Term narrow = graph_->resize(by.term, bits, false);
  if (by.type->bits > bits) {
    const Term in_range = graph_->binary(TermKind::LessUnsigned, by.term, graph_->constant(by.type->bits, bits));
    narrow = graph_->select(in_range, narrow, graph_->constant(bits, bits));
  }
  return {x.type, graph_->binary(kind, x.term, narrow)};
}

Term Executor::equal(const Datum& x, const Datum& y, const char* at) { return comparison(Equal, x, y, at); }

Term Executor::comparison(TokenKind operation, Datum x, Datum y, const char* at) {
  if (operation == NotEqual) return negation(comparison(Equal, x, y, at));
  if (operation == Greater || operation == GreaterEqual) {
    return comparison(operation == Greater ? Less : LessEqual, y, x, at);
  }
  if (x.is_constant() && y.is_constant()) {
    const int order = compare(x.constant, y.constant);
    return graph_->boolean(operation == Equal ? order == 0 : operation == Less ? order < 0 : order <= 0);
  }
  if (x.is(Sort::Nil)) std::swap(x, y);
  if (operation == Equal && x.is(Sort::Pointer) && y.is(Sort::Nil)) return negation(x.term);
  // A string aux is a symbol, of which only the length is known.
  if (x.is(Sort::String) && y.is(Sort::Handle)) std::swap(x, y);
  if (x.is(Sort::Handle) && y.is(Sort::String)) {
    if (operation != Equal || !graph_->is_constant(y.term, 0)) fail_unsupported(at, "the text of a string aux");
    return equal(member(x, "length", at), untyped(0), at);
  }
  unify(x, y, at);
  if (x.is(Sort::Float)) {
    const TermKind ordering = operation == Less ? TermKind::FloatLess : TermKind::FloatLessEqual;
    return graph_->binary(operation == Equal ? TermKind::FloatEqual : ordering, x.term, y.term);
  }
  if (operation != Equal) {
    if (x.is(Sort::String)) fail_unsupported(at, "ordering strings");
    if (!x.is(Sort::Integer)) undefined(x, at);
    const TermKind less = x.type->is_signed ? TermKind::LessSigned : TermKind::LessUnsigned;
    return operation == Less ? graph_->binary(less, x.term, y.term) : negation(graph_->binary(less, y.term, x.term));
  }
  if (x.type->bits != 0) return graph_->binary(TermKind::Equal, x.term, y.term);
  if ((!x.is(Sort::Struct) && !x.is(Sort::Array)) || x.elements.size() != y.elements.size()) undefined(x, at);
  Term all = graph_->boolean(true);
  for (size_t i = 0; i < x.elements.size(); ++i) all = both(all, equal(x.elements[i], y.elements[i], at));
  return all;
}

}  // namespace assay::lang
