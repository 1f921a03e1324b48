// Runs a compiled rule's match on a value.
#pragma once

#include "backend/ir/function.h"
#include "backend/rewrite/compiled_rule.h"

namespace assay {

// One for each thread. After a success it holds what the result is built from.
class Match {
 public:
  explicit Match(const Machine& machine) : environment({.machine = machine}) {}

  // Takes the value that the next rules are tried on. For an op with a type aux, that gives the type class.
  void start(Value* root, bool has_type_aux) {
    bind(0, root);
    type_class_ = assay::type_class(has_type_aux ? root->aux_type() : root->type);
    for (size_t i = 0; i < indexed_args; ++i) root_args_[i] = *(i < root->arg_count() ? &root->args()[i] : &root);
  }
  // The index must have checked the ops of the root's arguments. Raises InputError if the rule would panic in Go.
  bool run(const CompiledRule& rule, bool is_swapped);

  Value* root_arg(size_t i) const { return root_args_[i]; }  // The root itself, if it has no such argument.
  unsigned type_class() const { return type_class_; }
  bool is_swapped() const { return swapped_[0] != 0; }
  Value* node(size_t number) const { return reinterpret_cast<Value*>(cells_[match_input(number, MatchField::Value)]); }
  const uint64_t* cells() const { return cells_.data(); }

  Environment environment;
  // Where the steps that read an older memory go. Set by a success.
  Block* memory_block = nullptr;
  // Set by a failure that need not last: see MatchStep::may_change.
  bool may_change = false;

 private:
  void bind(unsigned number, const Value* value) {
    uint64_t* cells = &cells_[match_input(number, MatchField::Value)];
    cells[static_cast<size_t>(MatchField::Value)] = reinterpret_cast<uint64_t>(value);
    cells[static_cast<size_t>(MatchField::Type)] = reinterpret_cast<uint64_t>(value->type);
    cells[static_cast<size_t>(MatchField::AuxInt)] = value->aux_int;
    cells[static_cast<size_t>(MatchField::Aux)] = reinterpret_cast<uint64_t>(value->aux);
    swapped_[number] = 0;
  }
  bool holds(const Program& program);
  bool accept(const CompiledRule& rule);

  unsigned type_class_ = 0;
  std::array<Value*, indexed_args> root_args_{};
  std::array<uint16_t, max_rule_nodes + 1> swapped_{};
  std::array<uint64_t, zero_cell + 1> cells_{};
};

}  // namespace assay
