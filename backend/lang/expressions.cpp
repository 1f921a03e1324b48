// Evaluates names, literals, fields, indices and composites.
#include <fmt/core.h>

#include <algorithm>

#include "backend/lang/executor.h"
#include "backend/lang/queries.h"

namespace assay::lang {
namespace {

const Node* find_host_field(const GoType& handle, std::string_view name) {
  const Node* field = handle.sort == Sort::Handle ? handle.element->host_fields : nullptr;
  while (field != nullptr && field->text != name) field = field->next;
  return field;
}

}  // namespace

Executor::Step::Step(Executor& executor, const char* at) : depth(executor.depth_) {
  if (++depth > max_depth) fail_unsupported(at, "recursion that constants do not bound");
  if (++executor.steps_ > max_steps) fail_unsupported(at, fmt::format("more than {} steps of evaluation", max_steps));
}

void Executor::start(TermGraph& graph) {
  graph_ = &graph;
  arena_.release();
  frame_ = {};
  locals_.clear();
  scope_ = 0;
  guards_.clear();
  exits_.clear();
  cells_.clear();
  dead_ = false;
  crashes_ = Term::None;
  outermost_call_ = nullptr;
  depth_ = steps_ = arbitraries_ = 0;
}

std::span<Datum> Executor::copy(std::span<const Datum> values) {
  const std::span<Datum> result = allocate<Datum>(values.size());
  std::ranges::copy(values, result.begin());
  return result;
}

Datum Executor::evaluate(const Node& node) {
  const Step step(*this, node.at);
  switch (node.kind) {
    case NodeKind::Name:
      if (const std::optional<Datum> found = lookup(node.text, node.at)) return *found;
      fail_unsupported(node.at, fmt::format("the name {}", node.text));
    case NodeKind::Literal: return literal(node);
    case NodeKind::Unary:
    case NodeKind::Binary: return apply_operator(node);
    case NodeKind::Selector: return selector(node);
    case NodeKind::Assertion: {
      // The op table says what an aux is, so an assertion only changes which queries may be asked of it.
      const Datum value = evaluate(*node.a);
      const GoType* type = value.is(Sort::Handle) ? type_of(*node.b) : nullptr;
      if (type == nullptr || type->sort != Sort::Handle) fail_unsupported(node.at, "this type assertion");
      return {type, value.term};
    }
    case NodeKind::Index: return index(node);
    case NodeKind::Call: return call(node);
    case NodeKind::Composite: return composite(node, nullptr);
    case NodeKind::ArrayType:
    case NodeKind::StructType: return type_name(type_literal(node));
    case NodeKind::Function:
      if (node.c == nullptr) return type_name(basic_type(Sort::Function));
      return {.type = basic_type(Sort::Function),
              .pending = TokenKind::OpenBrace,
              .constant = {static_cast<int64_t>(frame_.locals << 32 | locals_.size())},
              .referent = &node};
    case NodeKind::Unknown: fail_unsupported(node.at, std::string(node.text));
    default: fail(node.at, "expected an expression");
  }
}

Datum Executor::evaluate_as(const Node& expression, const GoType* type) {
  return assignable(evaluate(expression), type, expression.at);
}

std::span<const Datum> Executor::evaluate_list(const Node* expressions) {
  const std::span<Datum> values = allocate<Datum>(count(expressions));
  for (Datum& value : values) {
    value = evaluate(*expressions);
    if (value.is(Sort::Tuple)) {
      if (values.size() == 1) return value.elements;
      fail(expressions->at, "expected one value");
    }
    expressions = expressions->next;
  }
  return values;
}

// A typed constant is a term like any other value. This handles the two places where Go treats it differently.
Datum Executor::apply_operator(const Node& node) {
  if (node.operation == TokenKind::AndAnd || node.operation == TokenKind::OrOr) return logical(node);
  const Datum left = evaluate(*node.a);
  Datum right = node.b != nullptr ? evaluate(*node.b) : Datum{};
  // An untyped constant that is shifted by a typed one stays exact.
  if (is_shift(node.operation) && left.is_constant() && right.is(Sort::Integer) && is_constant_expression(*node.b)) {
    right = untyped(static_cast<int64_t>(constant_size(*node.b)));
  }
  Datum result =
      node.b != nullptr ? binary(node.operation, left, right, node.at) : unary(node.operation, left, node.at);
  // No constant is a negative zero.
  if (result.is(Sort::Float) && graph_->is_constant(result.term, uint64_t{1} << (result.type->bits - 1)) &&
      is_constant_expression(node)) {
    result.term = graph_->constant(result.type->bits, 0);
  }
  return result;
}

bool Executor::is_constant_expression(const Node& node) {
  const auto declares_constant = [](const Declaration* declaration) {
    return declaration != nullptr && declaration->syntax->kind == NodeKind::Constants;
  };
  switch (node.kind) {
    case NodeKind::Literal: return true;
    case NodeKind::Name:
      if (const Local* local = find_local(node.text)) return local->is_constant;
      return (frame_.is_call || !setting_.variable(node.text)) && declares_constant(find_declaration(node.text));
    case NodeKind::Selector: return declares_constant(qualified(node));
    case NodeKind::Unary: return is_constant_expression(*node.a);
    case NodeKind::Binary: return is_constant_expression(*node.a) && is_constant_expression(*node.b);
    case NodeKind::Call:
      return node.a->kind == NodeKind::Name && evaluate(*node.a).is(Sort::TypeName) && is_constant_expression(*node.b);
    default: return false;
  }
}

Datum Executor::literal(const Node& node) {
  if (node.operation == TokenKind::Number) {
    return {.type = basic_type(is_float_literal(node.text) ? Sort::UntypedFloat : Sort::UntypedInteger),
            .constant = constants_.parse(node.text)};
  }
  const std::string bytes = unquote(node.text);
  if (node.operation == TokenKind::String)
    return {basic_type(Sort::String), graph_->constant(64, string_handle(bytes))};
  if (bytes.size() != 1) fail_unsupported(node.at, "a character of more than one byte");
  return untyped(static_cast<uint8_t>(bytes[0]));
}

Datum Executor::selector(const Node& node) {
  if (Declaration* declaration = qualified(node)) return declared(*declaration);
  return member(evaluate(*node.a), node.text, node.at);
}

Datum Executor::member(const Datum& owner, std::string_view name, const char* at) {
  if (owner.is(Sort::Pointer)) return member(dereference(owner, at), name, at);
  if (owner.is(Sort::Handle)) return host_field(owner, name, Term::None, at);
  const auto field = std::ranges::find(owner.type->fields, name, &GoField::name);
  if (field == owner.type->fields.end()) fail(at, fmt::format("{} has no field {}", to_string(*owner.type), name));
  return owner.elements[field - owner.type->fields.begin()];
}

Datum Executor::host_field(const Datum& handle, std::string_view name, Term index, const char* at) {
  const GoType& host = *handle.type->element;
  if (const std::optional<Datum> known = setting_.field(handle, name, index)) return *known;
  const Node* field = find_host_field(*handle.type, name);
  if (field == nullptr) {
    Declaration* getter = package_.find(host.name, name);
    if (getter == nullptr || getter->origin != Origin::Host) {
      fail_unsupported(at, fmt::format("the field {}.{}", host.name, name));
    }
    return invoke(declared(*getter), std::span(&handle, 1), at);
  }
  const Frame caller = enter();
  const GoType* type = type_of(index == Term::None ? *field->a : *field->a->b);
  leave(caller);
  const Datum operands[] = {handle, {int_type(), index}};
  query_name_.assign(host.name).append(1, '.').append(name);
  return query(query_name_, std::span(operands, index == Term::None ? 1 : 2), type, at);
}

// `x.Args[index]`, or with no index `len(x.Args)`. Nothing if the node is not an array of the host's.
std::optional<Datum> Executor::host_array(const Node& node, const Node* index) {
  if (node.kind != NodeKind::Selector || node.text != "Args") return std::nullopt;
  const Datum owner = evaluate(*node.a);
  if (find_host_field(*owner.type, node.text) == nullptr) return std::nullopt;
  if (index == nullptr) return host_field(owner, "ArgCount", Term::None, node.at);
  return host_field(owner, node.text, convert(evaluate(*index), int_type(), index->at).term, node.at);
}

Datum Executor::query(std::string_view name, std::span<const Datum> operands, const GoType* type, const char* at) {
  const auto is_sole = [](const GoType* t) { return t->sort == Sort::Handle && t->element->sole; };
  if (is_sole(type)) return {type, graph_->constant(64, 1)};
  std::array<Term, std::tuple_size_v<decltype(TermNode::operand_storage)>> terms{};
  size_t size = 0;
  bool expressible = type->is_term();
  for (const Datum& operand : operands) {
    if (is_sole(operand.type)) continue;
    expressible = expressible && operand.type->is_term() && size < terms.size();
    if (expressible) terms[size++] = operand.term;
  }
  if (!expressible) fail_unsupported(at, fmt::format("{}, other than on single values", name));
  return {type, graph_->query(name, type->bits, std::span(terms).first(size))};
}

Term Executor::checked_index(const Node& index, size_t length) {
  const Datum position = with_default_type(evaluate(index), index.at);
  if (!position.is(Sort::Integer)) fail(index.at, "an index must be an integer");
  const Term wide = convert(position, int_type(), index.at).term;
  crash_if(negation(graph_->binary(TermKind::LessUnsigned, wide, graph_->constant(64, length))));
  return wide;
}

Datum Executor::index(const Node& node) {
  if (const std::optional<Datum> element = host_array(*node.a, node.b)) return *element;
  Datum owner = evaluate(*node.a);
  if (owner.is(Sort::Function)) {
    owner.elements = evaluate_list(node.b);
    return owner;
  }
  if (!owner.is(Sort::Array)) fail_unsupported(node.at, fmt::format("indexing {}", to_string(*owner.type)));
  const Term position = checked_index(*node.b, owner.elements.size());
  if (owner.elements.empty()) return zero(owner.type->element, node.at);
  Datum result = owner.elements.back();
  for (size_t i = owner.elements.size() - 1; i-- > 0;) {
    result = merge(equals(position, i), owner.elements[i], result, node.at);
  }
  return result;
}

Datum Executor::composite(const Node& node, const GoType* type) {
  const Step step(*this, node.at);
  if (node.a != nullptr) type = type_of(*node.a);
  const bool is_struct = type->sort == Sort::Struct;
  if (!is_struct && type->sort != Sort::Array) fail_unsupported(node.at, "a composite of " + to_string(*type));
  const Datum empty = zero(type, node.at);
  std::vector<Datum> elements(empty.elements.begin(), empty.elements.end());
  size_t position = 0;
  for (const Node* element = node.b; element != nullptr; element = element->next, ++position) {
    const Node* value = element->kind == NodeKind::KeyValue ? element->b : element;
    if (value != element && is_struct) {
      position = std::ranges::find(type->fields, element->a->text, &GoField::name) - type->fields.begin();
    } else if (value != element) {
      position = constant_size(*element->a);
    }
    if (position >= elements.size()) {
      if (is_struct || type->length >= 0) fail(element->at, to_string(*type) + " has no such element");
      elements.resize(position + 1, zero(type->element, node.at));
    }
    const GoType* wanted = is_struct ? type->fields[position].type : type->element;
    const Datum given = value->kind == NodeKind::Composite ? composite(*value, wanted) : evaluate(*value);
    elements[position] = assignable(given, wanted, value->at);
  }
  return {.type = type, .elements = copy(elements)};
}

}  // namespace assay::lang
