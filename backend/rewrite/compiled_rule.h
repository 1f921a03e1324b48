// A rule specialised to one target: instructions that match it, and a plan for building its result.
#pragma once

#include <memory_resource>
#include <optional>

#include "backend/lang/program.h"
#include "backend/lang/rule.h"
#include "backend/rewrite/type_class.h"

namespace assay {

// The most values that either side of a rule may have, and the most commutative ops that a match may try both ways.
constexpr size_t max_rule_nodes = 250;
constexpr size_t max_rule_choices = 16;

// A match fills `cells`: its match_inputs, and after them the outputs of the result's program.
// The last cell is always zero.
constexpr uint16_t zero_cell = 7 * max_rule_nodes;

// The index tests the ops of this many of the root's arguments, and a match binds them before its first step.
constexpr size_t indexed_args = 3;

// What else the index can test of a root before it tries the rule.
struct RootFilter {
  TypeClasses type_classes = all_type_classes;  // Empty if the rule can never match on this target.
  bool takes_zero_aux_int = true;
  bool takes_other_aux_int = true;
};

struct MatchStep {
  enum class Kind : uint8_t {
    Bind,       // Node `node` is argument `index` of node `parent`, and has op `operand` unless that is Invalid.
    Same,       // That argument is the value that `node` is already bound to.
    Choose,     // Takes the arguments of `node` in order; on a later failure, resumes here with them swapped.
    Count,      // Node `node` has `operand` arguments.
    AtLeast,    // Or more.
    CellIs,     // cells[operand] & mask == bits.
    CellIsNot,  // The opposite.
    Condition,  // programs[operand] gives true, as it does for each type class in `mask`.
    Crash,      // If programs[operand] gives true, the rule is in error.
    Succeed,
  };

  Kind kind;
  uint8_t node = 0;
  uint8_t parent = 0;
  uint8_t index = 0;
  uint16_t operand = 0;
  // The test reads use counts or looks past a phi, so it may pass later though no operand has been rewritten.
  bool may_change = false;
  uint64_t mask = 0;
  uint64_t bits = 0;
};

struct BuildStep {
  enum class Kind : uint8_t {
    Existing,  // The value whose handle is the Handle field.
    Shared,    // Function::constant.
    New,
  };
  enum Field : uint8_t { Handle, AuxInt, Aux };  // For a value that is made, the handle is its type.

  Kind kind = Kind::New;
  bool is_default_tuple = false;    // Its type must be made in the function's module.
  bool reads_older_memory = false;  // Or feeds a step that does.
  uint8_t arg_count = 0;
  uint16_t first_arg = 0;  // In CompiledRule::build_args.
  Op op = Op::Invalid;
  std::array<uint16_t, 3> cells{zero_cell, zero_cell, zero_cell};
  std::array<uint64_t, 3> constants{};

  uint64_t read(Field field, const uint64_t* match_cells) const { return match_cells[cells[field]] | constants[field]; }
};

// A memory that the result uses, other than the one that the root of the match reads.
struct OlderMemory {
  uint8_t memory;    // Match nodes.
  uint8_t consumer;  // It has `memory` as its argument.
  bool is_replaced;  // The result writes to it or is it; otherwise the result only reads it.
};

struct RuleOptions {
  uint32_t number;
  bool is_optional;  // It gets checks on the memory chain.
  bool is_trusted;   // Rule::crashes is known to be false.
};

// Applying a rule is mostly cache misses, so what it reads is in one piece of an arena, the most needed first.
struct CompiledRule {
  // Raises InputError if the engine cannot run the rule.
  CompiledRule(const Rule& source, const RuleOptions& options, const OpTable& ops, const Machine& machine,
               std::pmr::memory_resource& arena);

  std::span<const uint8_t> args_of(const BuildStep& step) const {
    return build_args.subspan(step.first_arg, step.arg_count);
  }

  uint32_t number;
  // The node that each indexed argument binds, or the unused one after the last node.
  std::array<uint8_t, indexed_args> root_args{};
  uint8_t node_count = 0;
  uint8_t result_block = 0;  // New values go in the block of this match node.
  bool swaps_successors = false;
  bool keeps_args = false;          // The result is one new op, on the root's arguments.
  bool has_result_program = false;  // The last of `programs`.
  bool may_move_to_memory = true;   // No step that would move has an effect or a precondition.
  const MatchStep* match = nullptr;
  std::span<const BuildStep> build;  // One for each result node.
  std::span<const uint8_t> build_args;
  std::span<const OlderMemory> older_memories;
  std::vector<Program> programs;
  RootFilter filter;
  const Rule& rule;
};

// Whether swapping the first two arguments of a match node can make a match succeed that failed.
bool order_matters(const Rule& rule, size_t node, const OpTable& ops);

}  // namespace assay
