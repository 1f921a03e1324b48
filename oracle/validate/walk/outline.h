// What is worked out once about each function of a step: its labels, and its blocks in a nest of cycles.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>

#include "backend/ir/function.h"

namespace assay::validation {

// Blocks that can all reach each other. Without the edges to its entries, it is an order of blocks and inner cycles.
struct Cycle {
  struct Item {
    const Block* block = nullptr;
    const Cycle* cycle = nullptr;
  };

  std::vector<const Block*> entries;  // In order of label. A natural loop has one.
  std::vector<const Block*> blocks;   // Those of inner cycles too.
  std::vector<Item> items;
};

// The second edge of a First is never taken.
inline std::span<const Edge> live_successors(const Block& block) {
  return std::span<const Edge>(block.successors).first(block.kind() == Op::First ? 1 : block.successors.size());
}

class Outline {
 public:
  explicit Outline(const Function& f);  // Raises GiveUp if its cycles are nested too deeply.

  const Value* value(uint32_t label) const;  // Or null.
  const Block* block(uint32_t label) const;
  const Cycle& whole() const { return cycles_.front(); }  // Not a cycle: it has no entries.
  size_t cycle_count() const { return cycles_.size() - 1; }
  bool enters_cycle(uint32_t label) const;

  const Function& function;
  size_t value_count = 0;
  bool has_machine_ops = false;
  bool has_wide_integers = false;  // Of 64 bits, other than as two halves put together.

 private:
  void order(Cycle& cycle, std::span<const Block* const> starts, unsigned depth);

  absl::flat_hash_map<uint32_t, const Value*> values_;
  absl::flat_hash_map<uint32_t, const Block*> blocks_;
  std::deque<Cycle> cycles_;
  std::vector<const Cycle*> owners_;  // By block: the innermost so far, or null if it is unreachable.
  std::vector<bool> is_entry_;
};

}  // namespace assay::validation
