// Constants and inputs on which a rule is wrong, for the generator to plant.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace assay {

struct Cover;
struct Rule;
class Theory;

// A value for each node of a rule's match.
struct Witness {
  struct Node {
    std::optional<int64_t> aux_int;  // None if it has none, or if it does not matter.
    uint64_t bits = 0;               // Of a number or a bool; for a machine's rule, the whole register.

    bool operator==(const Node&) const = default;
  };

  std::vector<Node> nodes;

  bool operator==(const Witness&) const = default;
};

// A few witnesses, as unlike each other as it can make them; none for a rule that is right, or too hard. On none of
// them does a cover fire. Its limits count steps, not time, so the answer depends on the arguments alone.
std::vector<Witness> find_witnesses(const Rule& rule, const Theory& theory, std::span<const Cover> covers);

}  // namespace assay
