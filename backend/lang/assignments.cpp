// Executes declarations and assignments, and keeps the cells that pointers point to.
#include <fmt/core.h>

#include <algorithm>

#include "backend/lang/executor.h"

namespace assay::lang {

std::span<const Datum> Executor::specified_values(const Node& specification) {
  const bool constant = specification.kind == NodeKind::Constants;
  const GoType* type = specification.b != nullptr ? type_of(*specification.b) : nullptr;
  if (constant) locals_.push_back({"iota", untyped(specification.number), false, true});
  const std::span<const Datum> given = evaluate_list(specification.c);
  if (constant) locals_.pop_back();
  const std::span<Datum> values = allocate<Datum>(count(specification.a));
  if (specification.c != nullptr && given.size() != values.size())
    fail(specification.at, "names and values differ in number");
  for (size_t i = 0; i < values.size(); ++i) {
    const char* at = specification.at;
    values[i] = given.empty()     ? zero(type, at)
                : type != nullptr ? assignable(given[i], type, at)
                : constant        ? given[i]
                                  : with_default_type(given[i], at);
  }
  return values;
}

void Executor::assignment(const Node& node) {
  if (node.operation != TokenKind::Assign && node.operation != TokenKind::Define) {
    const Datum old = evaluate(*node.a);
    return store(*node.a, binary(node.operation, old, node.b != nullptr ? evaluate(*node.b) : untyped(1), node.at));
  }
  const std::span<const Datum> values = evaluate_list(node.b);
  if (values.size() != count(node.a)) {
    if (node.b->kind == NodeKind::Assertion) fail_unsupported(node.b->at, "a test of a dynamic type");
    fail(node.at, "names and values differ in number");
  }
  const Node* target = node.a;
  for (const Datum& value : values) {
    const bool is_name = target->kind == NodeKind::Name;
    if (target->kind == NodeKind::Index && values.size() > 1) {
      fail_unsupported(target->at, "an element among several targets");
    }
    const Local* existing = is_name ? find_local(target->text) : nullptr;
    const bool is_new = existing == nullptr || existing < locals_.data() + scope_ || !existing->assignable;
    if (node.operation == TokenKind::Define && is_new) {
      if (!is_name) fail(target->at, "expected a name");
      declare(target->text, with_default_type(value, target->at));
    } else {
      store(*target, value);
    }
    target = target->next;
  }
}

void Executor::store(const Node& target, const Datum& value) {
  if (target.kind == NodeKind::Name) {
    if (target.text == "_") return;
    const Local* local = find_local(target.text);
    if (local == nullptr || !local->assignable || value.is(Sort::Function)) {
      fail_unsupported(target.at, fmt::format("assigning to {}", target.text));
    }
    const Datum converted = assignable(value, local->value.type, target.at);
    find_local(target.text)->value = converted;
    return;
  }
  if (target.kind == NodeKind::Unary && target.operation == TokenKind::Star) {
    return store_through(evaluate(*target.a), value, target.at);
  }
  if (target.kind != NodeKind::Selector && target.kind != NodeKind::Index) fail(target.at, "cannot assign to this");

  const Datum owner = evaluate(*target.a);
  Datum whole = owner.is(Sort::Pointer) ? dereference(owner, target.at) : owner;
  const std::span<Datum> elements = copy(whole.elements);
  if (target.kind == NodeKind::Selector && whole.is(Sort::Struct)) {
    const GoType* type = member(whole, target.text, target.at).type;
    const auto field = std::ranges::find(whole.type->fields, target.text, &GoField::name);
    elements[field - whole.type->fields.begin()] = assignable(value, type, target.at);
  } else if (target.kind == NodeKind::Index && whole.is(Sort::Array) && whole.type->length >= 0) {
    const Term position = checked_index(*target.b, elements.size());
    const Datum element = assignable(value, whole.type->element, target.at);
    for (size_t i = 0; i < elements.size(); ++i) {
      elements[i] = merge(equals(position, i), element, elements[i], target.at);
    }
  } else {
    fail_unsupported(target.at, "changing a part of " + to_string(*whole.type));
  }
  whole.elements = elements;
  return owner.is(Sort::Pointer) ? store_through(owner, whole, target.at) : store(*target.a, whole);
}

// Nil has a cell too, so that what follows a crash has a value to go on with.
Datum Executor::new_cell(const Datum& value, bool is_nil) {
  cells_.push_back({value, reached()});
  return {.type = pointer_to(value.type), .term = graph_->boolean(!is_nil), .constant = {std::ssize(cells_) - 1}};
}

const Datum& Executor::dereference(const Datum& pointer, const char* at) {
  if (!pointer.is(Sort::Pointer)) fail_unsupported(at, "dereferencing " + to_string(*pointer.type));
  crash_if(negation(pointer.term));
  return cells_[pointer.constant.small].value;
}

// Cells are shared by all paths, so a store takes effect only where it is reached.
void Executor::store_through(const Datum& pointer, const Datum& value, const char* at) {
  const Datum converted = assignable(value, dereference(pointer, at).type, at);
  Cell& cell = cells_[pointer.constant.small];
  const Term here = reached();
  cell.value = here == cell.made_when ? converted : merge(here, converted, cell.value, at);
}

}  // namespace assay::lang
