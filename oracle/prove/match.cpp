// The shape, types and values of a match.
#include "oracle/prove/match.h"

#include <algorithm>

namespace assay::proving {

Node Match::resolve(Node node) const {
  const auto found = scene_.state.same_values.find(node);
  return found == scene_.state.same_values.end() ? node : resolve(found->second);
}

Op Match::op(Node node) const {
  node = resolve(node);
  if (const auto found = scene_.state.ops.find(node); found != scene_.state.ops.end()) return found->second;
  return node < rule_.match.size() ? rule_.match[node].op : Op::Invalid;
}

bool Match::has_more_arguments(Node node) const {
  node = resolve(node);
  if (scene_.state.ops.contains(node)) return scene_.theory.ops[op(node)].variadic;
  return op(node) == Op::Invalid || rule_.match[node].more_args;
}

// A new node changes what the types must satisfy, so once they are settled it means starting again.
Node Match::operand(Node parent, Term index) {
  std::vector<std::pair<Node, Term>>& operands = scene_.state.operands;
  const size_t place = std::ranges::find(operands, std::pair(parent, index)) - operands.begin();
  if (place == operands.size()) {
    operands.emplace_back(parent, index);
    if (settled_) throw Split{{scene_.state}};
  }
  return rule_.match.size() + place;
}

std::vector<Node> Match::arguments(Node node) {
  node = resolve(node);
  if (op(node) == Op::Invalid) return {};
  const OpInfo& info = scene_.theory.ops[op(node)];
  std::vector<Node> nodes;
  if (!scene_.state.ops.contains(node)) nodes.assign(rule_.match[node].args.begin(), rule_.match[node].args.end());
  while (!info.variadic && nodes.size() < info.parameters.size())
    nodes.push_back(operand(node, scene_.number(nodes.size())));
  return nodes;
}

Cell Match::type(Node node) { return types_.named(Case::Role::NodeType, node, 0, typing_.value_sorts()); }

Term Match::aux_int(Node node) {
  node = resolve(node);
  const Term self = handle(node);
  if (op(node) == Op::Invalid) return scene_.logic.query("Value.AuxInt", 64, {&self, 1});
  const std::optional<Parameter>& parameter = scene_.theory.ops[op(node)].aux_int;
  if (!parameter) return scene_.number(0);
  const unsigned width = operand_bits(parameter->operand, scene_.machine.word_size);
  return scene_.logic.resize(scene_.variable(width, "auxint", node), 64, width != 1);
}

Term Match::aux(Node node) {
  node = resolve(node);
  const Term self = handle(node);
  if (op(node) == Op::Invalid) return scene_.logic.query("Value.Aux", 64, {&self, 1});
  switch (scene_.theory.ops[op(node)].aux) {
    case AuxKind::None: return scene_.number(0);
    case AuxKind::Type: return types_.handle(types_.named(Case::Role::AuxType, node, 0, sorts::data | only(Sort::Nil)));
    default: return scene_.variable(64, "aux", node);
  }
}

Application Match::application(Node node) {
  Application value{op(node), Side::Match, type(node), aux_int(node), aux(node)};
  for (const Node argument : arguments(node)) value.argument_types.push_back(type(argument));
  value.more_arguments = has_more_arguments(node) && scene_.theory.ops[value.op].variadic;
  value.name = name(node);
  return value;
}

// An op that makes an aggregate of any number of arguments is any value of its type, and its arguments are the parts.
std::optional<std::pair<Node, Term>> Match::place_in_aggregate(Node node) {
  if (node < rule_.match.size()) return std::nullopt;
  const auto [parent, index] = scene_.state.operands[node - rule_.match.size()];
  const OpInfo& info = scene_.theory.ops[op(parent)];
  if (info.structure != Structure::Make || !info.variadic) return std::nullopt;
  return std::pair(parent, index);
}

void Match::settle_types() {
  do {
    scene_.assumptions.clear();
    scene_.facts.clear();
    for (Node node = 0; node < size(); ++node) {
      if (resolve(node) != node) {
        types_.identify(type(node), type(resolve(node)));
      } else if (op(node) != Op::Invalid) {
        typing_.check(application(node));
      }
      if (const auto place = place_in_aggregate(node)) {
        const auto part = types_.part(type(place->first), place->second);
        if (!part) throw Split{};
        types_.make_compatible(part->type, type(node));
      }
    }
  } while (types_.take_changes());
  settled_ = true;
}

bool Match::is_handle(Term term) const {
  const TermNode& node = scene_.logic[term];
  if (node.kind == TermKind::Select) return is_handle(node.operands()[1]) || is_handle(node.operands()[2]);
  return node.kind == TermKind::Input && node.immediate >= Vocabulary::first_value_handle;
}

std::optional<Node> Match::node_of(Term handle) {
  const TermNode node = scene_.logic[handle];
  if (node.kind == TermKind::Select) return node_of(node.operands()[scene_.decide(node.operands()[0]) ? 1 : 2]);
  if (is_handle(handle)) return resolve(node.immediate - Vocabulary::first_value_handle);
  if (scene_.logic.is_constant(handle, 0)) return std::nullopt;
  throw Unmodelled{node.kind == TermKind::Query
                       ? "the value that " + std::string(scene_.logic.query_name(node)) + " gives"
                       : "a value from an unknown source"};
}

Term Match::argument_count(Node node) {
  if (op(node) == Op::Invalid) {
    const Term self = handle(node);
    return scene_.logic.query("Value.ArgCount", 64, {&self, 1});
  }
  const Term known = scene_.number(arguments(node).size());
  if (!application(node).more_arguments) return known;
  if (scene_.theory.ops[op(node)].structure == Structure::Make) return types_.count(type(node));
  return scene_.logic.add(known, scene_.logic.fit(scene_.variable(16, "more arguments", node), 64));
}

std::optional<Node> Match::argument(Node node, Term index) {
  const std::vector<Node> known = arguments(node);
  for (size_t i = 0; i < known.size(); ++i) {
    if (scene_.decide(scene_.logic.equal(index, i))) return known[i];
  }
  if (op(node) != Op::Invalid && !scene_.decide(scene_.logic.below(index, argument_count(node)))) return std::nullopt;
  return operand(node, index);
}

bool Match::has_op(Node node, Op wanted) {
  if (op(node) != Op::Invalid) return op(node) == wanted;
  if (wanted == Op::Invalid || static_cast<size_t>(wanted) >= scene_.theory.ops.size()) return false;
  if (scene_.state.excluded_ops.contains({node, wanted})) return false;
  scene_.split([&](Case& c) { c.excluded_ops.emplace(node, wanted); }, [&](Case& c) { c.ops[node] = wanted; });
}

bool Match::is_known_zero(Node node) const {
  return std::ranges::any_of(scene_.state.known_zero,
                             [&](const auto& answer) { return answer.second && resolve(answer.first) == node; });
}

bool Match::contains(Node whole, Node part) {
  return resolve(whole) == part ||
         std::ranges::any_of(arguments(whole), [&](Node node) { return contains(node, part); });
}

bool Match::are_same(Node a, Node b) {
  if (a == b) return true;
  if (op(a) != Op::Invalid) std::swap(a, b);
  if (op(a) != Op::Invalid) {
    if (op(a) != op(b) || !scene_.decide(scene_.variable(1, "same value", std::min(a, b), std::max(a, b))))
      return false;
    scene_.inexact = "two parts of the match being one value";
    if (types_.are_same(type(a), type(b))) scene_.assume(scene_.logic.negation(data_.differs(value(a), value(b))));
    return true;
  }
  for (const auto& [x, y] : scene_.state.distinct_values) {
    if (std::minmax({resolve(x), resolve(y)}) == std::minmax({a, b})) return false;
  }
  if (scene_.state.excluded_ops.contains({a, op(b)})) return false;
  if (contains(b, a)) {
    // Only a phi can lead back to itself.
    for (Node node = 0; node < size(); ++node) {
      if (op(node) == Op::Phi) throw Unmodelled{"a value that may be its own argument"};
    }
    return false;
  }
  scene_.split([&](Case& c) { c.distinct_values.emplace(a, b); }, [&](Case& c) { c.same_values[a] = b; });
}

const Datum& Match::value(Node node, Run run) {
  node = resolve(node);
  if (const auto found = values_.find({node, run}); found != values_.end()) return found->second;
  return values_[{node, run}] = compute(node, run);
}

// A variable is already any register, and Go computes a constant again where it would spill another value.
Datum Match::as_seen(Node node, Run run) {
  const bool is_recomputed = scene_.conventions.go && scene_.theory.ops[op(node)].rematerialize;
  if (run == Run::Exact || op(node) == Op::Invalid || is_recomputed) return value(node, run);
  return run == Run::Spilled ? data_.spill(value(node, run)) : data_.disturb(value(node, run), name(node));
}

Datum Match::compute(Node node, Run run) {
  const auto place = place_in_aggregate(node);
  if (op(node) == Op::Invalid) {
    Datum free = place ? data_.part(value(place->first, run), place->second) : data_.variable(type(node), name(node));
    if (is_known_zero(node)) free = data_.zero(type(node));
    free.type = type(node);
    if (!scene_.conventions.go) free.base = scene_.variable(base_bits, "base", name(node));
    return free;
  }
  std::vector<Datum> inputs;
  for (const Node argument : arguments(node)) inputs.push_back(as_seen(argument, run));
  const Application applied = application(node);
  Datum result = semantics_.apply(applied, inputs, node == 0 ? root_effects : inner_effects);
  const auto assume_part = [&](const Datum& whole, Term index, const Datum& part) {
    scene_.assume(scene_.logic.negation(data_.differs(data_.part(whole, index), part)));
  };
  if (place) assume_part(value(place->first, run), place->second, result);
  if (applied.more_arguments && scene_.theory.ops[applied.op].structure == Structure::Make) {
    for (size_t i = 0; i < inputs.size(); ++i) assume_part(result, scene_.number(i), inputs[i]);
  }
  return result;
}

}  // namespace assay::proving
