// Builds the result of a Rule, from the values that its match has named.
#include <fmt/core.h>

#include <algorithm>

#include "backend/lang/rule_lowering.h"

namespace assay::lang {
namespace {

bool same_value(const ResultNode& x, const ResultNode& y) {
  return x.kind == y.kind && x.op == y.op && x.matched == y.matched && x.value == y.value && x.type == y.type &&
         x.aux_int == y.aux_int && x.aux == y.aux && x.args == y.args;
}

// The part of a result that gives a value this name, or null.
const Pattern* find_definition(const Pattern& pattern, std::string_view name) {
  if (pattern.op.empty()) return nullptr;
  if (pattern.name == name) return &pattern;
  for (const Pattern* argument = pattern.args; argument != nullptr; argument = argument->next) {
    if (const Pattern* found = find_definition(*argument, name)) return found;
  }
  return nullptr;
}

}  // namespace

void RuleLowering::place(const Node& block) {
  const Datum where = executor_.evaluate(block);
  if (!where.is(Sort::Handle) || where.type->element->name != "Block") fail(block.at, "expected a block");
  const TermNode& term = rule_->graph[where.term];
  if (term.kind == TermKind::Query && rule_->graph.query_name(term) == "Value.Block") {
    rule_->result_block = matched_node(term.operands()[0]);
  }
  // Another compiler's rules are never run, and a value means the same in any block.
  if (!rule_->result_block && dialect_ == nullptr) fail_unsupported(block.at, "a block other than a matched value's");
}

uint16_t RuleLowering::result(const Pattern& pattern, bool is_root) {
  for (const auto& [name, node] : result_names_) {
    if (name != pattern.name) continue;
    if (!pattern.op.empty() && std::ranges::count(made_early_, &pattern) == 0)
      fail(pattern.at, fmt::format("{} is declared twice", name));
    return node;
  }
  // Go lets a result use a name before the part that declares it.
  if (dialect_ != nullptr && pattern.op.empty() && !pattern.name.empty() && find_binding(pattern.name) == nullptr) {
    const Pattern* definition = find_definition(*whole_result_, pattern.name);
    if (definition != nullptr && std::ranges::count(made_early_, definition) == 0) {
      made_early_.push_back(definition);
      return result(*definition, false);
    }
  }
  ResultNode made = pattern.op.empty() ? existing_value(pattern) : new_value(pattern, is_root);
  // As in Go, a result that is written twice is one value.
  const auto same = std::ranges::find_if(result_, [&](const ResultNode& other) { return same_value(other, made); });
  const auto node = static_cast<uint16_t>(same - result_.begin());
  if (node == max_nodes) fail(pattern.at, fmt::format("the result has more than the limit of {} values", max_nodes));
  if (same == result_.end()) result_.push_back(std::move(made));
  if (!pattern.op.empty() && !pattern.name.empty()) result_names_.emplace_back(pattern.name, node);
  return node;
}

ResultNode RuleLowering::existing_value(const Pattern& pattern) {
  const Binding* binding = pattern.code == nullptr ? find_binding(pattern.name) : nullptr;
  if (binding != nullptr && binding->field == MatchField::Value) {
    return {.kind = ResultNode::Kind::Matched, .matched = binding->node};
  }
  if (pattern.code == nullptr && pattern.name != "v") {
    fail(pattern.at, fmt::format("{} is not a value of the match", pattern.name));
  }
  const Datum value = pattern.code != nullptr ? executor_.evaluate(*pattern.code) : read(0, MatchField::Value);
  const Term handle = executor_.assignable(value, value_handle_, pattern.at).term;
  if (const std::optional<uint16_t> node = matched_node(handle))
    return {.kind = ResultNode::Kind::Matched, .matched = *node};
  return {.kind = ResultNode::Kind::Computed, .value = handle};
}

Term RuleLowering::stored_aux_int(const Datum& value, const char* at) {
  return rule_->graph.resize(executor_.pack(value, at), 64, !value.is(Sort::Bool));
}

Term RuleLowering::stored_joint_aux(const Pattern& pattern, const GoType* type) {
  std::vector<Datum> parts;
  for (const GoField& field : type->fields) {
    const Node* given = field.name == "Aux" ? pattern.aux : pattern.aux_int;
    parts.push_back(given != nullptr ? executor_.evaluate_as(*given, field.type)
                                     : executor_.unpack(field.type, rule_->graph.constant(64, 0), pattern.at));
  }
  return stored_aux_int({.type = type, .elements = parts}, pattern.at);
}

ResultNode RuleLowering::new_value(const Pattern& pattern, bool is_root) {
  const Dialect::Found found = resolve(pattern, pattern.arg_count);
  const OpInfo& op = ops_[found.op];
  if (op.is_block && !is_root) fail(pattern.at, fmt::format("{} is a block, not a value", op.name));
  check_attributes(pattern, found);

  ResultNode node{.op = found.op, .name = std::string(pattern.name)};
  if (pattern.type != nullptr) {
    node.type = executor_.evaluate_as(*pattern.type, type_handle_).term;
  } else if (dialect_ != nullptr && !op.is_block && (!is_root || moves_)) {
    if (found.default_type.empty()) fail(pattern.at, fmt::format("a new {} needs a <type>", op.name));
    node.type = executor_.evaluate_as(*parse_expressions(found.default_type, *arena_), type_handle_).term;
  }
  const GoType* joint = joint_aux_type(found, pattern.at);
  if (joint != nullptr) {
    node.aux_int = stored_joint_aux(pattern, joint);
  } else if (pattern.aux_int != nullptr) {
    node.aux_int = stored_aux_int(executor_.evaluate_as(*pattern.aux_int, aux_int_type(found, pattern.at)), pattern.at);
  }
  if (pattern.aux != nullptr && joint == nullptr)
    node.aux = executor_.evaluate_as(*pattern.aux, aux_type(found.op)).term;

  node.args.reserve(pattern.arg_count);
  const Pattern* argument = pattern.args;
  for (size_t i = 0; i < (op.is_block ? op.parameters.size() : pattern.arg_count); ++i, argument = argument->next) {
    node.args.push_back(result(*argument, false));
  }
  if (is_binding_form(op)) {
    if (node.args.empty()) fail(pattern.at, "expected an argument");
    node.op = Op::Copy;
    node.args = {node.args.back()};
  }
  if (op.is_block && ops_[match_[0].op].is_block) {
    if (op.successors != ops_[match_[0].op].successors)
      fail(pattern.at, "the blocks differ in their number of successors");
    reorder_successors(argument, pattern.at);
  }
  return node;
}

void RuleLowering::reorder_successors(const Pattern* successors, const char* at) {
  const auto names = [](const Pattern* list) {
    std::vector<std::string_view> all;
    for (; list != nullptr; list = list->next) {
      if (!list->op.empty() || list->code != nullptr || std::ranges::count(all, list->name) != 0) {
        fail(list->at, "expected a new name for a successor");
      }
      all.push_back(list->name);
    }
    return all;
  };
  const std::vector<std::string_view> before = names(successors_);
  const std::vector<std::string_view> after = names(successors);
  if (!before.empty() && std::ssize(before) != ops_[match_[0].op].successors) {
    fail(successors_->at, "name all of the block's successors, or none");
  }
  rule_->swaps_successors = before.size() == 2 && after == std::vector{before[1], before[0]};
  if (after != before && !rule_->swaps_successors)
    fail(at, "the successors must be those of the match, or the two swapped");
}

}  // namespace assay::lang
