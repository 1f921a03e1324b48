// Calls: conversions, methods, generic functions and function literals, inlined; host functions, as queries.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "backend/lang/executor.h"

namespace assay::lang {

Executor::Frame Executor::enter() {
  return std::exchange(frame_, {locals_.size(), guards_.size(), exits_.size(), true});
}

void Executor::leave(const Frame& caller) {
  locals_.resize(frame_.locals);
  frame_ = caller;
}

Datum Executor::call(const Node& node) {
  if (!frame_.is_call) outermost_call_ = node.at;
  const Node& head = *node.a;
  Datum function;
  if (head.kind != NodeKind::Selector) {
    function = evaluate(head);
  } else if (Declaration* declaration = qualified(head)) {
    function = declared(*declaration);
  } else {
    const Datum receiver = evaluate(*head.a);
    const GoType& type =
        receiver.is(Sort::Handle) || receiver.is(Sort::Pointer) ? *receiver.type->element : *receiver.type;
    Declaration* method = package_.find(type.name, head.text);
    if (method == nullptr) fail_unsupported(head.at, fmt::format("the method {}.{}", to_string(type), head.text));
    const std::span<const Datum> rest = evaluate_list(node.b);
    const std::span<Datum> arguments = allocate<Datum>(rest.size() + 1);
    arguments[0] = receiver;
    std::ranges::copy(rest, arguments.begin() + 1);
    if (!frame_.is_call) outermost_call_ = node.at;
    return invoke(declared(*method), arguments, node.at, &node);
  }

  if (function.is(Sort::TypeName)) {
    if (count(node.b) != 1) fail(node.at, "a conversion takes one value");
    return convert(evaluate(*node.b), function.as_type(), node.at);
  }
  if (!function.is(Sort::Function)) fail(node.at, "cannot call " + to_string(*function.type));
  if (function.referent == nullptr) return call_builtin(function, node);
  const std::span<const Datum> arguments = evaluate_list(node.b);
  if (!frame_.is_call) outermost_call_ = node.at;
  return invoke(function, arguments, node.at, &node);
}

// A helper of Go's that walks down the graph is followed for two levels. Below those, its answer is unknown.
bool Executor::recurs_without_bound(std::span<const Datum> arguments) const {
  unsigned levels = 0;
  for (const Frame* frame = frame_.caller; frame != nullptr; frame = frame->caller) {
    levels += frame_.function != nullptr && frame->function == frame_.function;
  }
  return levels >= 2 &&
         std::ranges::any_of(arguments, [](const Datum& argument) { return argument.is(Sort::Handle); }) &&
         std::ranges::all_of(arguments, [&](const Datum& argument) {
           return argument.term != Term::None && !graph_->is_constant(argument.term);
         });
}

Datum Executor::invoke(const Datum& function, std::span<const Datum> arguments, const char* at, const Node* site) {
  if (!function.is(Sort::Function)) fail(at, "expected a function");
  const bool is_literal = function.pending != TokenKind::End;
  const auto* declaration = is_literal ? nullptr : static_cast<const Declaration*>(function.referent);
  const Node& node = is_literal ? *static_cast<const Node*>(function.referent) : *declaration->syntax;
  const Frame caller = enter();
  frame_.is_own = is_literal ? caller.is_own : declaration->origin != Origin::Foreign;
  frame_.import = is_literal ? caller.import : declaration->import;
  frame_.function = declaration;
  frame_.caller = &caller;
  if (is_literal) {
    // A literal is never returned or stored, so the variables around it are still on the stack.
    const auto range = static_cast<uint64_t>(function.constant.small);
    for (size_t i = range >> 32; i < std::min<size_t>(range & UINT32_MAX, frame_.locals); ++i) {
      locals_.push_back({locals_[i].name, locals_[i].value, false, locals_[i].is_constant});
    }
  }
  if (node.d != nullptr) bind_type_parameters(node, function.elements, arguments, at);
  const size_t first_parameter = locals_.size();
  bind_parameters(node, arguments, site != nullptr && site->flag, at);

  const std::span<const GoType*> result_types = allocate<const GoType*>(count(node.b));
  const Node* result = node.b;
  for (const GoType*& type : result_types) {
    type = type_of(*std::exchange(result, result->next)->a);
    if (type->sort == Sort::Function) fail_unsupported(node.at, "a function that returns a function");
  }

  std::span<const Datum> results;
  const bool is_cut_off = !frame_.is_own && result_types.size() == 1 && recurs_without_bound(arguments);
  if (node.c != nullptr && !is_cut_off) {
    frame_.result_names = node.b != nullptr && !node.b->text.empty() ? node.b : nullptr;
    results = run(*node.c, result_types);
  } else if (is_cut_off || (declaration->origin == Origin::Host && result_types.size() == 1)) {
    const std::span<Datum> operands = allocate<Datum>(locals_.size() - first_parameter);
    for (size_t i = 0; i < operands.size(); ++i) operands[i] = locals_[first_parameter + i].value;
    const Datum answer = query(declaration->name, operands, result_types[0], at);
    leave(caller);
    return answer;
  } else {
    fail_unsupported(at, fmt::format("the function {}, which has no body", declaration->name));
  }
  leave(caller);
  return results.size() == 1 ? results[0] : Datum{.type = basic_type(Sort::Tuple), .elements = results};
}

// A type parameter that is not given is the type of the first typed argument that has it.
void Executor::bind_type_parameters(const Node& function, std::span<const Datum> given,
                                    std::span<const Datum> arguments, const char* at) {
  size_t position = 0;
  for (const Node* parameter = function.d; parameter != nullptr; parameter = parameter->next, ++position) {
    const GoType* type = nullptr;
    if (position < given.size() && given[position].is(Sort::TypeName)) {
      type = given[position].as_type();
    }
    for (const bool typed : {true, false}) {
      const Node* use = function.a;
      for (size_t i = 0; type == nullptr && use != nullptr && i < arguments.size(); ++i, use = use->next) {
        if (use->a->text != parameter->text || arguments[i].type->is_untyped() == typed) continue;
        type = with_default_type(arguments[i], at).type;
      }
    }
    if (type == nullptr) fail_unsupported(at, fmt::format("inferring the type {}", parameter->text));
    if (!satisfies(type, *parameter->a)) {
      fail(at, fmt::format("{} does not take {}", function.text, to_string(*type)));
    }
    locals_.push_back({parameter->text, type_name(type), false});
  }
}

void Executor::bind_parameters(const Node& function, std::span<const Datum> arguments, bool spread, const char* at) {
  const auto miscounted = [&](std::string_view how) {
    fail(at, fmt::format("too {} arguments for {}", how, function.text));
  };
  // All types are resolved before any name is declared, since a parameter may hide a type or a package.
  const std::span<Datum> values = allocate<Datum>(count(function.a));
  const Node* parameter = function.a;
  for (Datum& value : values) {
    const GoType* type = type_of(*parameter->a);
    if (parameter->flag) type = package_.intern({.sort = Sort::Array, .element = type});
    if (parameter->flag && !spread) {
      const std::span<Datum> rest = copy(std::exchange(arguments, {}));
      for (Datum& element : rest) element = assignable(element, type->element, at);
      value = {.type = type, .elements = rest};
    } else {
      if (arguments.empty()) miscounted("few");
      const bool is_receiver = function.flag && parameter == function.a;
      if (is_receiver && type->sort == Sort::Pointer && !arguments[0].is(Sort::Pointer)) {
        fail_unsupported(at, "taking an address");
      }
      const bool indirect = is_receiver && arguments[0].is(Sort::Pointer) && type->sort != Sort::Pointer;
      value = assignable(indirect ? dereference(arguments[0], at) : arguments[0], type, at);
      arguments = arguments.subspan(1);
    }
    parameter = parameter->next;
  }
  if (!arguments.empty()) miscounted("many");
  parameter = function.a;
  for (const Datum& value : values) declare(std::exchange(parameter, parameter->next)->text, value);
}

}  // namespace assay::lang
