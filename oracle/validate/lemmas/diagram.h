// Binary decision diagrams: propositions in a form in which equal ones are one node.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <vector>

namespace assay::validation {

// Twice a node's index, plus one for its negation.
enum class Proposition : uint32_t { False = 0, True = 1 };
constexpr Proposition operator~(Proposition p) { return static_cast<Proposition>(static_cast<uint32_t>(p) ^ 1); }

class Diagram {
 public:
  struct TooLarge {};  // Thrown when the steps that the diagram was given are spent.

  explicit Diagram(uint64_t steps);

  // Levels start at 1, and higher ones are nearer the root.
  Proposition variable(uint32_t level) { return node(level, Proposition::False, Proposition::True); }
  Proposition choose(Proposition condition, Proposition yes, Proposition no);
  Proposition both(Proposition p, Proposition q) { return choose(p, q, Proposition::False); }
  Proposition either(Proposition p, Proposition q) { return choose(p, Proposition::True, q); }
  Proposition differ(Proposition p, Proposition q) { return choose(p, ~q, q); }
  bool implies(Proposition p, Proposition q) { return both(p, ~q) == Proposition::False; }
  // Something that equals `p` wherever `care` holds, and is usually smaller.
  Proposition simplified(Proposition p, Proposition care);

  uint32_t level(Proposition p) const { return nodes_[static_cast<uint32_t>(p) / 2].level; }  // 0 for a constant.
  // `p`, given the value of a variable that is not below its root.
  Proposition given(Proposition p, uint32_t level, bool value) const;

 private:
  struct Node {
    uint32_t level;
    Proposition low, high;  // `low` is never a negation.

    bool operator==(const Node&) const = default;
  };
  struct Choice {
    Proposition condition, yes, no, result;
  };

  Proposition node(uint32_t level, Proposition low, Proposition high);
  uint32_t& place_of(const Node& wanted);
  void grow();
  Choice& recent(Proposition condition, Proposition yes, Proposition no);

  uint64_t steps_left_;
  std::vector<Node> nodes_;
  std::vector<Choice> recent_;
  std::vector<uint32_t>
      unique_;  // The indices of nodes, by open addressing. At most half of it is used, and 0 is none.
  absl::flat_hash_map<std::pair<Proposition, Proposition>, Proposition> simplified_;
};

}  // namespace assay::validation
