// Builds a Rule: the match first, then its tests and conditions. rule_result.cpp adds the result.
#include "backend/lang/rule_lowering.h"

#include <fmt/core.h>

#include <algorithm>

namespace assay::lang {
namespace {

// Rules hold for both word sizes, so an aux that is a word has the wider one's type.
constexpr unsigned rule_word_size = 8;

bool takes(const OpInfo& op, size_t count) {
  if (count == Dialect::any_count) return true;
  const size_t fixed = op.parameters.size() - op.variadic;
  if (op.is_block) return count >= fixed;
  return op.variadic ? count >= fixed : count == fixed;
}

}  // namespace

RuleLowering::RuleLowering(const OpTable& ops, std::string_view arch, const Dialect* dialect, Package& package)
    : ops_(ops), arch_(arch), dialect_(dialect), executor_(package, *this) {
  value_handle_ = executor_.pointer_to(executor_.named_type("Value", nullptr));
  type_handle_ = executor_.pointer_to(executor_.named_type("Type", nullptr));
  symbol_handle_ = executor_.pointer_to(executor_.named_type("Symbol", nullptr));
  op_type_ = executor_.named_type("Op", nullptr);
}

void RuleLowering::lower(const RuleSyntax& syntax, Rule& rule, std::pmr::memory_resource& arena) {
  rule_ = &rule;
  arena_ = &arena;
  moves_ = syntax.block != nullptr;
  successors_ = nullptr;
  whole_result_ = syntax.result;
  made_early_.clear();
  bindings_.clear();
  tests_.clear();
  found_.clear();
  ancestors_.clear();
  result_names_.clear();
  match_.clear();
  result_.clear();
  executor_.start(rule.graph);

  if (syntax.match->is_ellipsis() || syntax.result->is_ellipsis()) {
    rename(syntax);
  } else {
    match(*syntax.match, true);
    for (const Test& test : tests_) {
      require(executor_.equal(read(test.node, test.field), executor_.evaluate(*test.expected), test.expected->at));
    }
    if (syntax.condition != nullptr) conditions(*syntax.condition);
    if (syntax.block != nullptr) place(*syntax.block);
    result(*syntax.result, true);
    if (ops_[match_[0].op].is_block != ops_[result_.back().op].is_block) {
      fail(syntax.result->at, "a block must become a block, and a value a value");
    }
  }
  rule.crashes = executor_.crashes() != Term::None ? executor_.crashes() : rule.graph.boolean(false);
  rule.match.assign(std::move_iterator(match_.begin()), std::move_iterator(match_.end()));
  rule.result.assign(std::move_iterator(result_.begin()), std::move_iterator(result_.end()));
}

// Of several ops that fit, the table's own hides a generic one.
Dialect::Found RuleLowering::resolve(const Pattern& pattern, size_t argument_count) const {
  if (dialect_ != nullptr) {
    Dialect::Found found = dialect_->find_op(pattern.op, argument_count);
    if (!found.missing.empty()) fail_unsupported(pattern.at, found.missing);
    return found;
  }
  const std::span<const Op> candidates = ops_.find(pattern.op);
  if (candidates.empty()) fail_unsupported(pattern.at, fmt::format("the op {}", pattern.op));
  Op best = Op::Invalid;
  for (const Op op : candidates) {
    if (takes(ops_[op], argument_count)) best = std::max(best, op);
  }
  if (best == Op::Invalid) fail(pattern.at, fmt::format("{} does not take {} arguments", pattern.op, argument_count));
  return {best};
}

void RuleLowering::check_attributes(const Pattern& pattern, const Dialect::Found& found) {
  const OpInfo& op = ops_[found.op];
  const GoType* joint = joint_aux_type(found, pattern.at);
  if (pattern.aux_int != nullptr && (!op.aux_int || (joint != nullptr && joint->fields.size() == 1))) {
    fail(pattern.aux_int->at, fmt::format("{} has no aux int", op.name));
  }
  if (pattern.aux != nullptr && op.aux == AuxKind::None && joint == nullptr) {
    fail(pattern.aux->at, fmt::format("{} has no aux", op.name));
  }
  if (pattern.type != nullptr && op.is_block) fail(pattern.type->at, "a block has no type");
}

const RuleLowering::Binding* RuleLowering::find_binding(std::string_view name) const {
  const auto found = std::ranges::find(bindings_, name, &Binding::name);
  return found != bindings_.end() ? &*found : nullptr;
}

const GoType* RuleLowering::aux_int_type(const Dialect::Found& op, const char* at) {
  if (!op.aux_int_type.empty()) return executor_.named_type(op.aux_int_type, at);
  return executor_.operand_type(ops_[op.op].aux_int->operand, rule_word_size, at);
}

const GoType* RuleLowering::aux_type(Op op) const {
  return ops_[op].aux == AuxKind::Type ? type_handle_ : symbol_handle_;
}

// An aux that is only a few bits is kept in the aux int, whose type is then a struct of an AuxInt, if the op has one,
// and an Aux. Null for any other op.
const GoType* RuleLowering::joint_aux_type(const Dialect::Found& op, const char* at) {
  if (op.aux_int_type.empty()) return nullptr;
  const GoType* type = aux_int_type(op, at);
  return !type->fields.empty() && type->fields.back().name == "Aux" ? type : nullptr;
}

Datum RuleLowering::read(uint16_t node, MatchField field) {
  const char* at = rule_->text.data();
  const bool is_aux = field == MatchField::AuxInt || field == MatchField::Aux;
  if (const GoType* joint = is_aux ? joint_aux_type(found_[node], at) : nullptr) {
    const Datum both = executor_.unpack(joint, rule_->graph.input(64, match_input(node, MatchField::AuxInt)), at);
    return field == MatchField::Aux ? both.elements.back() : both.elements.front();
  }
  const Term input = rule_->graph.input(64, match_input(node, field));
  switch (field) {
    case MatchField::Value: return {value_handle_, input};
    case MatchField::Type: return {type_handle_, input};
    case MatchField::AuxInt: return executor_.unpack(aux_int_type(found_[node], at), input, at);
    default: return {aux_type(match_[node].op), input};
  }
}

std::optional<uint16_t> RuleLowering::matched_node(Term handle) const {
  const TermNode& term = rule_->graph[handle];
  constexpr unsigned stride = match_input(1, MatchField::Value);
  if (term.kind != TermKind::Input || term.immediate % stride != 0) return std::nullopt;
  return term.immediate / stride;
}

std::optional<Datum> RuleLowering::variable(std::string_view name) {
  if (const Binding* binding = find_binding(name)) return read(binding->node, binding->field);
  if (name == "v") return read(0, MatchField::Value);
  if (name == "b") return executor_.member(read(0, MatchField::Value), "Block", start_of(name));
  return std::nullopt;
}

std::optional<Datum> RuleLowering::predeclared(std::string_view name) {
  if (!name.starts_with("Op")) return std::nullopt;
  std::optional<uint16_t> number;
  if (dialect_ != nullptr) {
    number = dialect_->op_number(name);
  } else {
    name.remove_prefix(2);
    const bool is_machine = !arch_.empty() && name.starts_with(arch_);
    for (const Op op : ops_.find(is_machine ? name.substr(arch_.size()) : name)) {
      if (!ops_[op].is_block && (!number || is_generic(op) != is_machine)) number = static_cast<uint16_t>(op);
    }
  }
  if (!number) return std::nullopt;
  return Datum{op_type_, rule_->graph.constant(op_type_->bits, *number)};
}

std::optional<Datum> RuleLowering::field(const Datum& owner, std::string_view name, Term index) {
  const std::optional<uint16_t> node = owner.type == value_handle_ ? matched_node(owner.term) : std::nullopt;
  if (!node) return std::nullopt;
  TermGraph& graph = rule_->graph;
  if (name == "Type") return read(*node, MatchField::Type);
  if (name == "Aux") return read(*node, MatchField::Aux);
  if (name == "AuxInt") return Datum{integer_type(64, true), graph.input(64, match_input(*node, MatchField::AuxInt))};
  const MatchNode& matched = match_[*node];
  if (matched.op == Op::Invalid) return std::nullopt;
  if (name == "Op") return Datum{op_type_, graph.constant(op_type_->bits, static_cast<uint16_t>(matched.op))};
  if (name == "ArgCount" && !matched.more_args) return Datum{int_type(), graph.constant(64, matched.args.size())};
  if (name != "Args" || index == Term::None || !graph.is_constant(index)) return std::nullopt;
  // The pattern does not say which way round a commutative op's arguments are.
  const uint64_t position = graph[index].immediate;
  if (position >= matched.args.size() || (position < 2 && ops_[matched.op].commutative)) return std::nullopt;
  return read(matched.args[position], MatchField::Value);
}

uint16_t RuleLowering::match_node(std::string_view name, const char* at) {
  const bool named = !name.empty() && name != "_";
  if (const Binding* known = named ? find_binding(name) : nullptr) {
    if (known->field != MatchField::Value) fail(at, fmt::format("{} is not a value", name));
    if (std::ranges::count(ancestors_, known->node) != 0) fail_unsupported(at, "a value that is its own argument");
    return known->node;
  }
  if (match_.size() == max_nodes) fail(at, fmt::format("the match has more than the limit of {} values", max_nodes));
  const auto node = static_cast<uint16_t>(match_.size());
  match_.emplace_back();
  found_.emplace_back();
  if (named) {
    match_[node].name = name;
    bindings_.push_back({name, node, MatchField::Value});
  }
  return node;
}

void RuleLowering::match_attribute(const Node* attribute, uint16_t node, MatchField field) {
  if (attribute == nullptr) return;
  const std::string_view name = attribute->kind == NodeKind::Name ? attribute->text : std::string_view();
  if (name == "_") return;
  if (name.empty() || name == "true" || name == "false" || name == "nil" || find_binding(name) != nullptr) {
    tests_.push_back({attribute, node, field});
  } else {
    bindings_.push_back({name, node, field});
  }
}

uint16_t RuleLowering::match(const Pattern& pattern, bool is_root) {
  if (pattern.code != nullptr || pattern.name == "..." || pattern.name == "___") {
    fail(pattern.at, "expected a name, `_` or an op in parentheses");
  }
  const uint16_t node = match_node(pattern.name, pattern.at);
  if (pattern.op.empty()) return node;
  if (match_[node].op != Op::Invalid) fail(pattern.at, fmt::format("{} is matched twice", pattern.name));
  found_[node] = resolve(pattern, pattern.arg_count);
  const OpInfo& op = ops_[found_[node].op];
  if (op.is_block && !is_root) fail(pattern.at, fmt::format("{} is a block, not a value", op.name));
  if (is_binding_form(op)) fail_unsupported(pattern.at, fmt::format("{} in a match", op.name));
  match_[node].op = found_[node].op;
  check_attributes(pattern, found_[node]);
  match_attribute(pattern.type, node, MatchField::Type);
  match_attribute(pattern.aux_int, node, MatchField::AuxInt);
  match_attribute(pattern.aux, node, MatchField::Aux);

  ancestors_.push_back(node);
  match_[node].args.reserve(pattern.arg_count);
  const Pattern* argument = pattern.args;
  for (size_t i = 0; i < (op.is_block ? op.parameters.size() : pattern.arg_count); ++i, argument = argument->next) {
    if (argument->name == "___" && argument->next == nullptr && op.variadic) {
      match_[node].more_args = true;
    } else {
      const uint16_t child = match(*argument, false);
      match_[node].args.push_back(child);
    }
  }
  ancestors_.pop_back();
  if (op.is_block) successors_ = argument;
  return node;
}

void RuleLowering::require(Term condition) {
  if (rule_->graph.is_constant(condition, 1)) return;
  rule_->conditions.push_back(condition);
  executor_.assume(condition);
}

void RuleLowering::conditions(const Node& condition) {
  if (condition.kind != NodeKind::Binary || condition.operation != TokenKind::AndAnd) {
    return require(executor_.evaluate_condition(condition));
  }
  conditions(*condition.a);
  conditions(*condition.b);
}

// `(A ...) => (B ...)` changes nothing but the op.
void RuleLowering::rename(const RuleSyntax& syntax) {
  const Pattern& from = *syntax.match;
  const Pattern& to = *syntax.result;
  for (const Pattern* side : {&from, &to}) {
    if (!side->is_ellipsis() || side->type != nullptr || side->aux_int != nullptr || side->aux != nullptr ||
        syntax.condition != nullptr || syntax.block != nullptr) {
      fail(side->at, "a rule with `...` has the form (A ...) => (B ...)");
    }
  }
  // Of two ops with one name, the generic one is meant.
  const std::span<const Op> candidates = ops_.find(from.op);
  const Op old_op =
      dialect_ == nullptr && !candidates.empty() ? std::ranges::min(candidates) : resolve(from, Dialect::any_count).op;
  const OpInfo& old_info = ops_[old_op];
  ResultNode root{.op = resolve(to, dialect_ != nullptr ? Dialect::any_count : old_info.parameters.size()).op};
  const OpInfo& new_info = ops_[root.op];
  if (old_info.is_block || new_info.is_block) fail(from.at, "`...` is for values");
  // A call does not look at its arguments, so one of them stands for all.
  const bool are_calls = dialect_ != nullptr && old_info.is_call() && new_info.is_call();
  if ((old_info.variadic && !are_calls) || !takes(new_info, old_info.parameters.size())) {
    fail_unsupported(from.at, "`...` for any number of arguments");
  }
  if (old_info.aux_int && new_info.aux_int) {
    if (operand_bits(old_info.aux_int->operand, rule_word_size) !=
        operand_bits(new_info.aux_int->operand, rule_word_size)) {
      fail(to.at, fmt::format("{} and {} have aux ints of different widths", from.op, to.op));
    }
    root.aux_int = rule_->graph.input(64, match_input(0, MatchField::AuxInt));
  }
  if (old_info.aux != AuxKind::None && old_info.aux == new_info.aux) {
    root.aux = rule_->graph.input(64, match_input(0, MatchField::Aux));
  }
  match_.resize(old_info.parameters.size() + 1);
  match_[0].op = old_op;
  for (size_t i = 1; i < match_.size(); ++i) {
    match_[0].args.push_back(i);
    root.args.push_back(i - 1);
    result_.push_back({.kind = ResultNode::Kind::Matched, .matched = static_cast<uint16_t>(i)});
  }
  result_.push_back(std::move(root));
}

}  // namespace assay::lang
