// Executes statements along all paths at once. Where paths meet, their variables are merged with Select.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "backend/lang/executor.h"

namespace assay::lang {

Term Executor::guards_from(size_t first) {
  Term all = graph_->boolean(true);
  for (const Guard& guard : std::span(guards_).subspan(first)) {
    all = both(all, guard.holds ? guard.condition : negation(guard.condition));
  }
  return all;
}

// True wherever execution gets here. It may also be true where it has panicked.
Term Executor::reached() {
  Term all = guards_from(0);
  for (const Exit& earlier : exits_) all = both(all, negation(earlier.condition));
  return all;
}

void Executor::crash_if(Term condition) {
  if (graph_->is_constant(condition, 0)) return;
  const Term here = both(reached(), condition);
  crashes_ = crashes_ == Term::None ? here : either(crashes_, here);
}

std::span<const Datum> Executor::snapshot() {
  const std::span<Datum> values = allocate<Datum>(locals_.size() - frame_.locals);
  for (size_t i = 0; i < values.size(); ++i) values[i] = locals_[frame_.locals + i].value;
  return values;
}

// Leaves on this path; or, given `when`, on the part of it where that holds.
void Executor::exit(NodeKind kind, std::span<const Datum> values, Term when) {
  Term condition = guards_from(frame_.guards);
  if (when != Term::None) condition = both(condition, when);
  // Earlier returns take precedence to the end. Other exits are forgotten at their targets, so they are excluded here.
  for (const Exit& earlier : std::span(exits_).subspan(frame_.exits)) {
    if (earlier.kind != NodeKind::Return) condition = both(condition, negation(earlier.condition));
  }
  exits_.push_back({kind, condition, values});
  dead_ = when == Term::None;
}

// Brings the paths that left by `break` or `continue` back into this one.
void Executor::join(NodeKind kind, size_t first_exit, const char* at) {
  for (size_t e = exits_.size(); e-- > first_exit;) {
    const Exit arriving = exits_[e];
    if (arriving.kind != kind) continue;
    exits_.erase(exits_.begin() + static_cast<ptrdiff_t>(e));
    for (size_t i = frame_.locals; i < locals_.size(); ++i) {
      const Datum& value = arriving.values[i - frame_.locals];
      locals_[i].value = dead_ ? value : merge(arriving.condition, value, locals_[i].value, at);
    }
    dead_ = false;
  }
}

std::span<const Datum> Executor::run(const Node& body, std::span<const GoType* const> result_types) {
  frame_.result_types = result_types;
  frame_.first_result = locals_.size();
  size_t position = 0;
  for (const Node* name = frame_.result_names; name != nullptr; name = name->next) {
    declare(name->text, zero(result_types[position++], name->at));
  }
  // The body shares the parameters' scope, where := may assign to them.
  const size_t outer_scope = std::exchange(scope_, frame_.locals);
  execute_list(body.a);
  scope_ = outer_scope;
  if (!dead_ && !result_types.empty()) fail(body.at, "a path through this function does not return");
  dead_ = false;

  const std::span<Datum> results = allocate<Datum>(result_types.size());
  for (size_t i = 0; i < results.size() && exits_.size() == frame_.exits; ++i)
    results[i] = zero(result_types[i], body.at);
  for (bool last = true; exits_.size() > frame_.exits; last = false) {
    const Exit leaving = exits_.back();
    exits_.pop_back();
    if (leaving.kind != NodeKind::Return) fail(body.at, "this function has a break or continue outside a loop");
    for (size_t i = 0; i < results.size(); ++i) {
      results[i] = last ? leaving.values[i] : merge(leaving.condition, leaving.values[i], results[i], body.at);
    }
  }
  return results;
}

void Executor::execute_list(const Node* statements) {
  for (; statements != nullptr && !dead_; statements = statements->next) execute(*statements);
}

// Declarations made by `body` end with it.
template <class Body>
void Executor::scoped(const Body& body) {
  const size_t outer = std::exchange(scope_, locals_.size());
  body();
  locals_.resize(std::exchange(scope_, outer));
}

template <class Then, class Else>
void Executor::branch(Term condition, const char* at, const Then& then, const Else& otherwise) {
  if (graph_->is_constant(condition)) return graph_->is_constant(condition, 1) ? scoped(then) : scoped(otherwise);
  const std::span<const Datum> before = snapshot();
  guards_.push_back({condition, true});
  scoped(then);
  const bool then_dead = std::exchange(dead_, false);
  const std::span<const Datum> after = then_dead ? before : snapshot();
  for (size_t i = 0; i < before.size(); ++i) locals_[frame_.locals + i].value = before[i];
  guards_.back().holds = false;
  scoped(otherwise);
  guards_.pop_back();
  if (then_dead) return;
  for (size_t i = 0; i < after.size(); ++i) {
    Datum& value = locals_[frame_.locals + i].value;
    value = dead_ ? after[i] : merge(condition, after[i], value, at);
  }
  dead_ = false;
}

void Executor::execute(const Node& node) {
  const Step step(*this, node.at);
  switch (node.kind) {
    case NodeKind::Block: return scoped([&] { execute_list(node.a); });
    case NodeKind::Assignment: return assignment(node);
    case NodeKind::Variables:
    case NodeKind::Constants: {
      const Node* name = node.a;
      for (const Datum& value : specified_values(node)) {
        const bool constant = node.kind == NodeKind::Constants;
        locals_.push_back({std::exchange(name, name->next)->text, value, !constant, constant});
      }
      return;
    }
    case NodeKind::TypeDefinition: return locals_.push_back({node.text, type_name(define_type(node, nullptr)), false});
    case NodeKind::If:
      return scoped([&] {
        execute_list(node.a);
        branch(evaluate_condition(*node.b), node.at, [&] { execute(*node.c); }, [&] { execute_list(node.d); });
      });
    case NodeKind::Switch: return scoped([&] { switch_statement(node); });
    case NodeKind::For:
    case NodeKind::Range: return scoped([&] { loop(node); });
    case NodeKind::Return: return return_statement(node);
    case NodeKind::Break:
    case NodeKind::Continue: return exit(node.kind, snapshot());
    case NodeKind::Call:
      // The compiler's Fatalf, on whatever it is called, is a panic too.
      if (node.a->text != (node.a->kind == NodeKind::Name ? "panic" : "Fatalf"))
        return static_cast<void>(evaluate(node));
      crash_if(graph_->boolean(true));
      dead_ = true;
      return;
    default: fail(node.at, "the value of this expression is not used");
  }
}

void Executor::switch_statement(const Node& node) {
  execute_list(node.a);
  if (node.b != nullptr && (node.b->kind == NodeKind::Assignment || node.b->kind == NodeKind::Assertion)) {
    fail_unsupported(node.at, "a type switch");
  }
  const Datum tag = node.b != nullptr ? with_default_type(evaluate(*node.b), node.at) : Datum{};
  const size_t first_exit = exits_.size();
  cases(node.c, nullptr, tag);
  join(NodeKind::Break, first_exit, node.at);
}

// Tries the clauses from `clause` on. A switch without a tag has one of no type.
void Executor::cases(const Node* clause, const Node* fallback, const Datum& tag) {
  const auto body = [this](const Node* first) {
    for (bool more = true; first != nullptr && more; first = first->next) {
      scoped([&] { execute_list(first->b); });
      more = first->flag;
    }
  };
  if (clause == nullptr) return body(fallback);
  const Step step(*this, clause->at);
  if (clause->a == nullptr) return cases(clause->next, clause, tag);
  Term any = graph_->boolean(false);
  for (const Node* value = clause->a; value != nullptr && !graph_->is_constant(any, 1); value = value->next) {
    guards_.push_back({any, false});
    any = either(any, tag.type == nullptr ? evaluate_condition(*value) : equal(tag, evaluate(*value), value->at));
    guards_.pop_back();
  }
  branch(any, clause->at, [&] { body(clause); }, [&] { cases(clause->next, fallback, tag); });
}

void Executor::loop(const Node& node) {
  const bool is_range = node.kind == NodeKind::Range;
  Datum range;
  if (is_range) {
    range = with_default_type(evaluate(*node.b), node.at);
    const bool declares = node.a == nullptr || node.operation == TokenKind::Define;
    if (!declares || (!range.is(Sort::Array) && !range.is(Sort::Integer))) fail_unsupported(node.at, "this range");
  } else {
    execute_list(node.a);
  }
  const size_t first_exit = exits_.size();
  for (unsigned i = 0; !dead_; ++i) {
    Term more = graph_->boolean(!is_range || i < range.elements.size());
    if (is_range && range.is(Sort::Integer)) more = comparison(TokenKind::Less, untyped(i), range, node.at);
    if (!is_range && node.b != nullptr) more = evaluate_condition(*node.b);
    if (graph_->is_constant(more, 0)) break;
    if (i == max_iterations) {
      fail_unsupported(node.at, fmt::format("a loop that constants do not bound to {} iterations", max_iterations));
    }
    if (!graph_->is_constant(more)) exit(NodeKind::Break, snapshot(), negation(more));
    const size_t first_in_body = exits_.size();
    scoped([&] {
      if (is_range && node.a != nullptr) {
        declare(node.a->text, give_type(untyped(i), range.is(Sort::Integer) ? range.type : int_type(), node.at));
        if (node.a->next != nullptr && range.is(Sort::Array)) declare(node.a->next->text, range.elements[i]);
      }
      execute(*node.d);
    });
    join(NodeKind::Continue, first_in_body, node.at);
    execute_list(node.c);
  }
  join(NodeKind::Break, first_exit, node.at);
}

void Executor::return_statement(const Node& node) {
  const std::span<const GoType* const> types = frame_.result_types;
  if (node.a == nullptr && frame_.result_names != nullptr) {
    return exit(NodeKind::Return, snapshot().subspan(frame_.first_result - frame_.locals, types.size()));
  }
  // A variable whose address is returned is never named again, so a copy can stand for it.
  const bool is_address = count(node.a) == 1 && node.a->kind == NodeKind::Unary &&
                          node.a->operation == TokenKind::And && node.a->a->kind == NodeKind::Name;
  const Local* local = is_address ? find_local(node.a->a->text) : nullptr;
  const Datum address = local != nullptr && local->assignable ? new_cell(local->value) : Datum{};
  const std::span<Datum> values = copy(address.type != nullptr ? std::span(&address, 1) : evaluate_list(node.a));
  if (values.size() != types.size()) fail(node.at, fmt::format("expected {} results", types.size()));
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = frame_.is_call ? assignable(values[i], types[i], node.at) : as_operand(values[i], types[i], node.at);
  }
  exit(NodeKind::Return, values);
}

}  // namespace assay::lang
