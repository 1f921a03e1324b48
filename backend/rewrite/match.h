// Runs a compiled rule's match on a value.
#pragma once

#include "backend/ir/function.h"
#include "backend/rewrite/compiled_rule.h"

namespace assay {

// One for each thread. After a success it holds what the result is built from.
class Match {
 public:
  explicit Match(const Machine& machine) : environment({.machine = machine}) {}

  // Raises InputError if the rule would panic in Go.
  bool run(const CompiledRule& rule, Value* root, bool is_swapped);

  Value* node(size_t number) const { return nodes_[number]; }
  const uint64_t* cells() const { return cells_.data(); }

  Environment environment;
  // Where the steps that read an older memory go. Set by a success.
  Block* memory_block = nullptr;
  // Set by a failure that need not last: see MatchStep::may_change.
  bool may_change = false;

 private:
  void gather(size_t node_count);
  bool holds(const Program& program);
  bool accept(const CompiledRule& rule);

  std::array<Value*, max_rule_nodes> nodes_{};
  std::array<uint8_t, max_rule_nodes> swapped_{};
  std::array<uint64_t, max_rule_cells> cells_{};
};

}  // namespace assay
