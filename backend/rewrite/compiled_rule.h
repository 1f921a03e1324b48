// A rule specialised to one target: instructions that match it, and a plan for building its result.
#pragma once

#include <optional>

#include "backend/ir/type.h"
#include "backend/lang/program.h"
#include "backend/lang/rule.h"

namespace assay {

// The most values that either side of a rule may have, and the most commutative ops that a match may try both ways.
constexpr size_t max_rule_nodes = 250;
constexpr size_t max_rule_choices = 16;

// A match fills `cells`: its match_inputs, and after them the outputs of CompiledRule::result_program.
constexpr size_t max_rule_cells = 7 * max_rule_nodes;

struct MatchStep {
  enum class Kind : uint8_t {
    Bind,       // Node `node` is argument `index` of node `parent`, and has op `operand` unless that is Invalid.
    Same,       // That argument is the value that `node` is already bound to.
    Choose,     // Takes the arguments of `node` in order; on a later failure, resumes here with them swapped.
    Count,      // Node `node` has `operand` arguments.
    AtLeast,    // Or more.
    Gather,     // Fills the cells of the match.
    CellIs,     // cells[operand] & mask == bits.
    CellIsNot,  // The opposite.
    Condition,  // programs[operand] gives true.
    Crash,      // If programs[operand] gives true, the rule is in error.
    Fail,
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

// A type, aux or value of the result: a cell, or a constant.
struct ResultField {
  static constexpr uint16_t no_cell = 0xffff;
  uint16_t cell = no_cell;
  uint64_t constant = 0;

  uint64_t read(const uint64_t* cells) const { return cell == no_cell ? constant : cells[cell]; }
};

struct BuildStep {
  enum class Kind : uint8_t {
    Existing,  // The value whose handle is `value`.
    Shared,    // Function::constant.
    New,
  };
  enum class Typing : uint8_t { Given, OfRoot, DefaultTuple };

  Kind kind = Kind::New;
  Typing typing = Typing::Given;
  bool reads_older_memory = false;  // Or feeds a step that does.
  Op op = Op::Invalid;
  std::span<const uint16_t> args;
  ResultField value, type, aux_int, aux;
};

// A memory that the result uses, other than the one that the root of the match reads.
struct OlderMemory {
  uint8_t memory;    // Match nodes.
  uint8_t consumer;  // It has `memory` as its argument.
  bool is_replaced;  // The result writes to it or is it; otherwise the result only reads it.
};

struct CompiledRule {
  // Raises InputError if the engine cannot run the rule. An optional rule gets checks on the memory chain, and an
  // untrusted one on Rule::crashes.
  CompiledRule(const Rule& source, const OpTable& ops, const Machine& machine, bool is_optional, bool is_trusted);

  const Rule& rule;
  std::vector<MatchStep> match;
  std::vector<Program> programs;
  std::optional<Program> result_program;
  std::vector<BuildStep> build;  // One for each result node.
  std::vector<OlderMemory> older_memories;
  bool may_move_to_memory = true;  // No step that would move has an effect or a precondition.
};

// Whether swapping the first two arguments of a match node can make a match succeed that failed.
bool order_matters(const Rule& rule, size_t node, const OpTable& ops);

}  // namespace assay
