// One machine's rules, indexed for running them backwards: for each op, the results that have it.
#pragma once

#include <map>

#include "backend/rewrite/once.h"
#include "fuzz/gen/rule_direction.h"
#include "fuzz/gen/type_set.h"

namespace assay {

bool is_source_op(Op op);  // Whether the planter can write it.

// A rule that can match on the machine, as far as its conditions on the configuration and earlier rules tell.
struct LiveRule {
  const Rule* rule = nullptr;
  uint8_t pass = 0;
  uint32_t order = 0;      // In which rules are tried.
  TypeSet free_types = 0;  // What the conditions allow for the `any` operands and result of the match's root.
};

// A way for a value of some op to come about: as a node of a rule's result.
struct Origin {
  enum class Place : uint8_t {
    Root,
    FirstMember,  // Of a MakeTuple at the root, so that it stands for a Select0 of the match.
    SecondMember,
    Inside,
  };

  LiveRule live;
  uint16_t node = 0;
  Place place = Place::Root;
  TypeSet types = 0;  // Of the value that the node takes the place of.
  unsigned cost = 0;  // About how many rules lie between source code and the node.
};

// Threads may share one.
class RuleOrigins {
 public:
  static constexpr unsigned unreachable = 250;

  explicit RuleOrigins(const RulePipeline& pipeline);

  const LiveRule* find(const Rule& rule) const;  // Null if it cannot match here.
  std::span<const Origin> of(Op op) const { return origins_[index(op)]; }
  unsigned cost(Op op) const { return costs_[index(op)]; }  // Of its cheapest origin; 0 for source code.
  // How many rules it takes to turn the root of a match from `earlier` into `later`.
  unsigned steps_between(Op earlier, Op later) const;
  // The rules for that root that look at its operands' ops.
  std::span<const LiveRule* const> simplifications(Op op) const { return simplifications_[index(op)]; }

  const OpTable& ops;
  const Machine machine;

 private:
  static size_t index(Op op) { return static_cast<size_t>(op); }
  TypeSet admitted_types(const Rule& rule, TermGraph& scratch) const;
  void add(const LiveRule& live);
  void estimate_costs();

  std::map<const Rule*, LiveRule> live_;
  std::vector<std::vector<Origin>> origins_;
  std::vector<unsigned> costs_;
  std::vector<std::vector<const LiveRule*>> simplifications_;
  std::vector<std::vector<Op>> successors_;  // What a rule turns the op into.
  std::vector<Once<std::vector<uint8_t>>> steps_;
};

bool is_one_op(const Rule& rule);  // Whether the match is one op, with operands that may all differ.

}  // namespace assay
