// Runs rules backwards, from one rule's match to source code that the compiler turns into that match.
//
// It starts with the match as a graph. A step lays the result of some rule over a node that is not source code, and
// puts that rule's match in its place. The constants and types of the nodes that a step takes away become functions of
// those that it brings, so in the end every rule's conditions are terms over the constants and types of the source.
// The choices are random, and there is no backtracking: the caller tries again.
#pragma once

#include "fuzz/gen/rule_origins.h"
#include "fuzz/gen/rule_pattern.h"

namespace assay {

class Derivation {
 public:
  // With `detours`, it may also run rules backwards over what is source code already, which reaches matches that the
  // optimiser would not have left alone.
  Derivation(const RuleOrigins& origins, const LiveRule& aim, Random& random, unsigned detours);

  // derivation.cpp.
  bool run();
  bool would_be_folded() const;  // Whether some op has only constants for operands.

  // sketching.cpp. After run. With `evades`, the conditions also say that no rule of an earlier pass rewrites the
  // source into something else. Nothing if they contradict each other.
  std::optional<Sketch> sketch(const Witness* witness, bool evades) const;

 private:
  using Id = uint16_t;
  static constexpr Id none = UINT16_MAX;
  static constexpr size_t max_steps = 32, max_nodes = 1200;
  static constexpr unsigned unreachable = RuleOrigins::unreachable;

  struct Node {
    Op op = Op::Invalid;
    std::vector<Id> args;
    uint8_t pass = 0;    // It must exist by then.
    Id step = none;      // Whose match brought it.
    Id same = none;      // The node that it has been found to be.
    Id replaced = none;  // The node that a rule turns into this one.
    TypeSet free_types = type_sets::values;
  };
  // Match node i of the rule is node `first + i`.
  struct Step {
    const Rule* rule;
    Id first;
    std::vector<std::pair<Id, uint16_t>> made;  // Nodes, and the nodes of the result that they are.
  };
  // A rule that would take the match away, and the node for each of its own.
  struct Rival {
    const Rule* rule;
    std::vector<Id> nodes;
  };
  class Sketcher;

  // derivation.cpp.
  Id representative(Id id) const;
  Id current(Id id) const;
  Id add_step(const LiveRule& live);
  bool reach_source(Id id, TypeSet wanted, bool is_root, std::vector<bool>& done);
  bool needs_step(Id id);
  TypeSet wanted_by(const Node& node, size_t argument) const;
  const Origin* choose_origin(Id id, TypeSet wanted, bool is_root, Op goal, bool is_detour);
  unsigned conversion_cost(TypeSet found, TypeSet wanted) const;
  bool take_step(Id id, const Origin& origin, TypeSet wanted);
  std::vector<Id> below(Id id) const;
  void merge_same_pointers();
  void add_rivals(Id id, const std::function<bool(const LiveRule&)>& comes_first);
  bool fits(const Rule& rule, uint16_t match, Id id, std::vector<Id>& bound) const;

  // overlay.cpp.
  unsigned overlay_cost(Id id, const Rule& rule, uint16_t result, bool thorough);
  unsigned arguments_cost(Id id, const Rule& rule, uint16_t result, bool swapped, bool thorough);
  bool allows_aux_int(Id id, uint64_t aux_int);
  bool overlay(Id id, Id step, uint16_t result);
  Id instantiate(Id step, uint16_t result);
  bool merge(Id a, Id b);

  const RuleOrigins& origins_;
  Random& random_;
  unsigned detours_;
  std::vector<Node> nodes_;
  std::vector<Step> steps_;
  std::vector<Rival> rivals_;
  Id root_ = 0;
  std::optional<TermGraph> scratch_;
};

}  // namespace assay
