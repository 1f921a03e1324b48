// Lays a rule's result over the nodes of a derivation, and estimates beforehand what that will take.
#include <algorithm>

#include "fuzz/gen/derivation.h"

namespace assay {

// An estimate of the further steps that it takes for the node to be that one of the rule's result.
unsigned Derivation::overlay_cost(Id id, const Rule& rule, uint16_t result, bool thorough) {
  id = current(id);
  const Op op = nodes_[id].op;
  const ResultNode& made = rule.result[result];
  if (made.kind == ResultNode::Kind::Computed) return unreachable;
  if (made.kind == ResultNode::Kind::Matched) {
    const Op matched = rule.match[made.matched].op;
    if (matched != Op::Invalid && op != Op::Invalid && matched != op) return unreachable;
    // Flags only come about together with their user, so a rule that passes them on has not come any nearer.
    const std::vector<Operand>& results = origins_.ops[op].results;
    return results.size() == 1 && results[0] == Operand::Flags ? origins_.cost(op) : 0;
  }
  if (op == Op::Invalid) return 1;
  if (op != made.op) return 2 * origins_.steps_between(made.op, op);
  if (nodes_[id].args.size() != made.args.size()) return unreachable;
  const bool is_fixed = made.aux_int == Term::None || rule.graph.is_constant(made.aux_int);
  if (thorough && is_fixed && origins_.ops[op].aux_int &&
      !allows_aux_int(id, made.aux_int == Term::None ? 0 : rule.graph[made.aux_int].immediate)) {
    return unreachable;
  }
  const unsigned cost = arguments_cost(id, rule, result, false, thorough);
  return origins_.ops[op].commutative ? std::min(cost, arguments_cost(id, rule, result, true, thorough)) : cost;
}

unsigned Derivation::arguments_cost(Id id, const Rule& rule, uint16_t result, bool swapped, bool thorough) {
  const std::vector<uint16_t>& args = rule.result[result].args;
  unsigned cost = 0;
  for (size_t i = 0; i < args.size() && cost < unreachable; ++i)
    cost += overlay_cost(nodes_[id].args[swapped && i < 2 ? 1 - i : i], rule, args[i], thorough);
  return std::min(cost, unreachable);
}

bool Derivation::allows_aux_int(Id id, uint64_t aux_int) {
  if (nodes_[id].step == none) return true;
  const Step& step = steps_[nodes_[id].step];
  if (step.rule->conditions.empty()) return true;
  TermGraph& graph = scratch_ ? *scratch_ : scratch_.emplace();
  const auto input = [&](unsigned number) {
    return number == match_input(id - step.first, MatchField::AuxInt) ? graph.constant(64, aux_int) : Term::None;
  };
  return std::ranges::none_of(specialize(graph, step.rule->graph, step.rule->conditions, origins_.machine, input),
                              [&](Term condition) { return graph.is_constant(condition, 0); });
}

bool Derivation::overlay(Id id, Id step, uint16_t result) {
  const Rule& rule = *steps_[step].rule;
  const ResultNode& made = rule.result[result];
  if (made.kind == ResultNode::Kind::Computed) return false;
  if (made.kind == ResultNode::Kind::Matched) return merge(steps_[step].first + made.matched, id);
  if (nodes_[current(id)].op == Op::Invalid) {
    const Id instance = instantiate(step, result);
    return instance != none && merge(id, instance);
  }
  while (id = current(id), nodes_[id].op != made.op) {
    const Origin* origin = choose_origin(id, type_sets::all, false, made.op, false);
    if (origin == nullptr || !take_step(id, *origin, type_sets::all)) return false;
  }
  if (nodes_[id].args.size() != made.args.size()) return false;
  steps_[step].made.emplace_back(id, result);
  bool swapped = false;
  if (origins_.ops[made.op].commutative) {
    const unsigned plain = arguments_cost(id, rule, result, false, true);
    const unsigned crossed = arguments_cost(id, rule, result, true, true);
    swapped = plain == crossed ? random_.one_in(2) : crossed < plain;
  }
  for (size_t i = 0; i < made.args.size(); ++i) {
    if (!overlay(nodes_[id].args[swapped && i < 2 ? 1 - i : i], step, made.args[i])) return false;
  }
  return true;
}

// A leaf that turns out to be part of a result gets that shape, since its other users need it too.
Derivation::Id Derivation::instantiate(Id step, uint16_t result) {
  const ResultNode& made = steps_[step].rule->result[result];
  if (made.kind == ResultNode::Kind::Matched) return steps_[step].first + made.matched;
  if (made.kind == ResultNode::Kind::Computed || nodes_.size() >= max_nodes / 2) return none;
  for (const auto& [id, known] : steps_[step].made) {
    if (known == result) return id;
  }
  Node node{.op = made.op, .pass = nodes_[steps_[step].first].pass};
  for (const uint16_t arg : made.args) node.args.push_back(instantiate(step, arg));
  if (std::ranges::count(node.args, none) != 0) return none;
  nodes_.push_back(std::move(node));
  return steps_[step].made.emplace_back(nodes_.size() - 1, result).first;
}

bool Derivation::merge(Id a, Id b) {
  a = current(a);
  b = current(b);
  if (a == b) return true;
  if (nodes_[a].op != Op::Invalid && nodes_[b].op == Op::Invalid) std::swap(a, b);
  if (nodes_[a].op != Op::Invalid) {
    if (nodes_[a].op != nodes_[b].op || nodes_[a].args.size() != nodes_[b].args.size()) return false;
    for (size_t i = 0; i < nodes_[a].args.size(); ++i) {
      if (!merge(nodes_[a].args[i], nodes_[b].args[i])) return false;
    }
  }
  if (!nodes_[b].args.empty() && std::ranges::count(below(b), a) != 0) return false;
  nodes_[a].same = b;
  nodes_[b].pass = std::min(nodes_[a].pass, nodes_[b].pass);
  return true;
}

}  // namespace assay
