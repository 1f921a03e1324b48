// The shape of a derivation: which rules are run backwards, and over which nodes.
#include "fuzz/gen/derivation.h"

#include <algorithm>
#include <utility>

#include "fuzz/gen/op_catalog.h"

namespace assay {
namespace {

bool is_member(Op op) { return op == Op::Select0 || op == Op::Select1 || op == Op::SelectN; }

}  // namespace

Derivation::Derivation(const RuleOrigins& origins, const LiveRule& aim, Random& random, unsigned detours)
    : origins_(origins), random_(random), detours_(detours) {
  nodes_.reserve(4 * aim.rule->match.size());
  add_step(aim);
  // Operands are rewritten before their users.
  for (const Id id : below(root_)) {
    add_rivals(
        id, [&](const LiveRule& other) { return other.pass == aim.pass && (id != root_ || other.order < aim.order); });
  }
}

Derivation::Id Derivation::representative(Id id) const {
  while (nodes_[id].same != none) id = nodes_[id].same;
  return id;
}

Derivation::Id Derivation::current(Id id) const {
  for (id = representative(id); nodes_[id].replaced != none;) id = representative(nodes_[id].replaced);
  return id;
}

Derivation::Id Derivation::add_step(const LiveRule& live) {
  const auto step = static_cast<Id>(steps_.size()), first = static_cast<Id>(nodes_.size());
  steps_.push_back({live.rule, first});
  for (const MatchNode& match : live.rule->match) {
    Node& node = nodes_.emplace_back(Node{.op = match.op, .args = match.args, .pass = live.pass, .step = step});
    for (Id& arg : node.args) arg += first;
  }
  nodes_[first].free_types = live.free_types;
  return step;
}

// The node and all that it uses, each once, with users before their first mention of an operand.
std::vector<Derivation::Id> Derivation::below(Id id) const {
  std::vector<Id> found{current(id)};
  for (size_t next = 0; next < found.size(); ++next) {
    for (const Id arg : nodes_[found[next]].args) {
      if (std::ranges::count(found, current(arg)) == 0) found.push_back(current(arg));
    }
  }
  return found;
}

bool Derivation::run() {
  merge_same_pointers();
  // A step may give a shape to a leaf that an earlier part of the walk has passed.
  for (size_t steps = 0; std::exchange(steps, steps_.size()) != steps_.size();) {
    std::vector<bool> done(max_nodes);
    if (nodes_.size() > max_nodes || !reach_source(root_, type_sets::all, true, done)) return false;
  }
  for (const Id id : below(root_)) add_rivals(id, [&](const LiveRule& other) { return other.pass < nodes_[id].pass; });
  return nodes_[current(root_)].op != Op::Invalid;
}

// Chance would seldom make several pointers the same at once.
void Derivation::merge_same_pointers() {
  const Rule& rule = *steps_[0].rule;
  if (rule.conditions.empty()) return;
  const auto node_of = [&](Term term) {
    const TermNode& input = rule.graph[term];
    const bool is_value = input.kind == TermKind::Input && input_field(input.immediate) == MatchField::Value;
    return is_value ? static_cast<Id>(input_node(input.immediate)) : none;
  };
  for (const Term term : rule.graph.reachable(rule.conditions)) {
    const TermNode& test = rule.graph[term];
    const bool is_same = test.kind == TermKind::Query
                             ? rule.graph.query_name(test) == "isSamePtr"
                             : test.kind == TermKind::Equal && std::ranges::count(rule.conditions, term) != 0;
    if (!is_same) continue;
    const Id a = node_of(test.operands()[0]), b = node_of(test.operands()[1]);
    if (a == none || b == none || random_.one_in(4)) continue;
    if (nodes_[current(a)].op == Op::Invalid || nodes_[current(b)].op == Op::Invalid) merge(a, b);
  }
}

bool Derivation::needs_step(Id id) {
  const Node& node = nodes_[id];
  if (node.op == Op::Invalid) return false;
  // The pair may be a machine op that only comes about under its Select.
  if (is_member(node.op)) {
    const Op pair = nodes_[current(node.args[0])].op;
    if (pair != Op::Invalid && !is_source_op(pair)) return !random_.one_in(3);
  }
  return !is_source_op(node.op);
}

TypeSet Derivation::wanted_by(const Node& node, size_t argument) const {
  const std::vector<Parameter>& parameters = origins_.ops[node.op].parameters;
  const Operand operand = parameters[std::min(argument, parameters.size() - 1)].operand;
  if (operand != Operand::Any) return types_of(operand);
  // Only numbers keep their shape when they are stored or chosen.
  return (node.free_types & type_sets::numbers) != 0 ? node.free_types & type_sets::numbers : node.free_types;
}

bool Derivation::reach_source(Id id, TypeSet wanted, bool is_root, std::vector<bool>& done) {
  for (;;) {
    id = current(is_root ? root_ : id);
    if (done[id] || nodes_[id].op == Op::Invalid) return true;
    const bool is_detour = !needs_step(id);
    if (is_detour && (detours_ == 0 || random_.one_in(2))) break;
    const Origin* origin = choose_origin(id, wanted, is_root, Op::Invalid, is_detour);
    if (origin == nullptr) {
      const Op op = nodes_[id].op;
      if (is_source_op(op)) break;
      if (is_root || !is_generic(op) || op == Op::SB || op == Op::SP) return false;
      // Any operand in its place at least comes near the match.
      nodes_[id].op = Op::Invalid;
      nodes_[id].args.clear();
      return true;
    }
    if (is_detour) --detours_;
    if (!take_step(id, *origin, wanted)) return false;
  }
  done[id] = true;
  // The planter supplies the base and the memory of a symbol's address.
  if (nodes_[id].op == Op::Addr || nodes_[id].op == Op::LocalAddr) nodes_[id].args.clear();
  for (size_t i = 0; i < nodes_[id].args.size(); ++i) {
    if (!reach_source(nodes_[id].args[i], wanted_by(nodes_[id], i), false, done)) return false;
  }
  return true;
}

// What it costs that a value of one of the types found must be converted. A truncation is no instruction.
unsigned Derivation::conversion_cost(TypeSet found, TypeSet wanted) const {
  if ((found & wanted) != 0) return 0;
  const int64_t wanted_size = largest_integer_size(wanted, origins_.machine.word_size);
  if (wanted_size == 0 || (found & (type_sets::integers | type_sets::bools)) == 0) return unreachable;
  const int64_t size = std::max<int64_t>(largest_integer_size(found, origins_.machine.word_size), 1);
  return size == wanted_size ? 0 : size > wanted_size ? 2 : 6;
}

// With a goal, the node is on its way to being that op, which some rule's result has.
const Origin* Derivation::choose_origin(Id id, TypeSet wanted, bool is_root, Op goal, bool is_detour) {
  const uint8_t pass = nodes_[id].pass;
  std::vector<std::pair<unsigned, const Origin*>> candidates;
  for (const Origin& origin : origins_.of(nodes_[id].op)) {
    const Rule& rule = *origin.live.rule;
    if (origin.live.pass > pass || (is_detour && origin.live.pass + 1 < pass)) continue;
    // Some constants are reached only by the rule itself, as when it adds an offset to one that it folded before.
    const bool is_again = &rule == steps_[0].rule;
    if (is_again && (detours_ == 0 || std::ranges::count(steps_, &rule, &Step::rule) > 1)) continue;
    if (origin.place == Origin::Place::Inside && !is_root) continue;
    unsigned cost = origin.cost + conversion_cost(origin.types, wanted);
    if (goal != Op::Invalid) {
      cost =
          origin.place == Origin::Place::Root ? cost + 2 * origins_.steps_between(goal, rule.match[0].op) : unreachable;
    }
    if (cost < unreachable) cost += overlay_cost(id, rule, origin.node, false);
    // The cheapest is the likeliest, but one of three times its cost has a chance.
    if (cost < unreachable)
      candidates.emplace_back(is_again && random_.one_in(2) ? 0 : cost * random_.between(16, 64), &origin);
  }
  std::ranges::sort(candidates);
  for (const auto& [key, origin] : candidates) {
    if (overlay_cost(id, *origin->live.rule, origin->node, true) < unreachable) return origin;
  }
  return nullptr;
}

bool Derivation::take_step(Id id, const Origin& origin, TypeSet wanted) {
  const Rule& rule = *origin.live.rule;
  const size_t growth = rule.match.size() + rule.result.size() + 1;
  if (steps_.size() == max_steps || nodes_.size() + growth > max_nodes / 2) return false;
  const Id step = add_step(origin.live);
  if (!overlay(id, step, origin.node)) return false;
  Id source = steps_[step].first;
  if (origin.place == Origin::Place::Inside) {
    root_ = source;
    return true;
  }
  if (origin.place != Origin::Place::Root) {
    const Op select = origin.place == Origin::Place::FirstMember ? Op::Select0 : Op::Select1;
    nodes_.push_back({.op = select, .args = {source}, .pass = origin.live.pass});
    source = nodes_.size() - 1;
  } else if ((origin.types & wanted & nodes_[source].free_types) != 0) {
    nodes_[source].free_types &= wanted;
  }
  id = current(id);
  if (nodes_.size() > max_nodes || std::ranges::count(below(source), id) != 0) return false;
  nodes_[id].replaced = source;
  return true;
}

bool Derivation::fits(const Rule& rule, uint16_t match, Id id, std::vector<Id>& bound) const {
  id = current(id);
  if (bound[match] != none) return bound[match] == id;
  bound[match] = id;
  const MatchNode& pattern = rule.match[match];
  if (pattern.op == Op::Invalid) return true;
  if (pattern.op != nodes_[id].op || pattern.args.size() != nodes_[id].args.size()) return false;
  const auto arguments_fit = [&](bool swapped) {
    for (size_t i = 0; i < pattern.args.size(); ++i) {
      if (!fits(rule, pattern.args[i], nodes_[id].args[swapped && i < 2 ? 1 - i : i], bound)) return false;
    }
    return true;
  };
  if (!origins_.ops[pattern.op].commutative) return arguments_fit(false);
  const std::vector<Id> before = bound;
  if (arguments_fit(false)) return true;
  bound = before;
  return arguments_fit(true);
}

void Derivation::add_rivals(Id id, const std::function<bool(const LiveRule&)>& comes_first) {
  std::vector<Id> bound;
  for (const LiveRule* other : origins_.simplifications(nodes_[id].op)) {
    if (!comes_first(*other)) continue;
    bound.assign(other->rule->match.size(), none);
    if (fits(*other->rule, 0, id, bound)) rivals_.push_back({other->rule, bound});
  }
}

bool Derivation::would_be_folded() const {
  const auto is_constant = [&](Id id) { return is_planted_constant(nodes_[current(id)].op); };
  return std::ranges::any_of(below(root_), [&](Id id) {
    const Node& node = nodes_[id];
    return op_catalog().find(node.op) != nullptr && std::ranges::all_of(node.args, is_constant);
  });
}

}  // namespace assay
