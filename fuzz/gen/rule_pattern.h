// Source code that leads to a rule's match: its shape, and constants and types that satisfy the conditions on the way.
#pragma once

#include <bit>
#include <optional>

#include "backend/lang/program.h"
#include "backend/lang/rule.h"
#include "fuzz/gen/random.h"
#include "fuzz/gen/type_set.h"

namespace assay {

// The inverse of match_input.
inline constexpr unsigned inputs_of_a_node = match_input(1, MatchField::Value);
constexpr unsigned input_node(uint64_t input) { return input / inputs_of_a_node; }
constexpr MatchField input_field(uint64_t input) { return static_cast<MatchField>(input % inputs_of_a_node); }

struct PatternNode {
  Op op = Op::Invalid;  // A source op, or Invalid for any operand.
  std::vector<uint16_t> args;
  uint16_t type_owner = 0;       // The node whose type this one has. A store has the type of what it stores.
  TypeSet types = 0;             // Of an owner.
  std::optional<uint64_t> bits;  // What a witness says its value is.
  bool is_index = false;         // It is, or is part of, a number that is added to a pointer.
};

inline bool is_planted_constant(Op op) {
  return op == Op::Const8 || op == Op::Const16 || op == Op::Const32 || op == Op::Const64 || op == Op::ConstW ||
         op == Op::ConstBool || op == Op::Const32F || op == Op::Const64F;
}

inline bool is_block_copy(Op op) { return op == Op::Zero || op == Op::Move; }
inline bool writes_memory(Op op) { return op == Op::Store || is_block_copy(op); }
inline bool gives_memory(Op op) { return writes_memory(op) || op == Op::KeepAlive; }

struct Sketch {
  Machine machine;
  std::vector<PatternNode> nodes;  // The root is first.
  TermGraph graph;                 // Its inputs are numbered as a match's are.
  std::vector<Term> conditions;
  bool has_witness = false;
};

// The types and auxints of a pattern's nodes.
class PatternInstance {
 public:
  Type type(const PatternNode& node) const {
    return std::bit_cast<Type>(inputs_[match_input(node.type_owner, MatchField::Type)]);
  }
  int64_t aux_int(size_t node) const { return static_cast<int64_t>(inputs_[match_input(node, MatchField::AuxInt)]); }

 private:
  friend class RulePattern;
  std::vector<uint64_t> inputs_;
};

// Immutable, so threads share it.
class RulePattern {
 public:
  static constexpr int64_t max_extent = 80;  // Of a Zero or Move.

  RulePattern(Sketch sketch, Random& random);

  // Whether the search has met every condition on constants and types. Those on values, such as `.Uses`, are left to
  // chance.
  bool is_solved() const { return is_solved_; }
  bool has_witness() const { return has_witness_; }
  const Machine& machine() const { return machine_; }
  std::span<const PatternNode> nodes() const { return nodes_; }

  // Mostly an instance that meets the conditions, often at their edge; with `may_miss`, sometimes one just past it.
  void draw(Random& random, PatternInstance& instance, bool may_miss) const;

 private:
  static constexpr size_t max_conditions = 32;

  // Something to choose: a node's auxint, or its type.
  struct Slot {
    uint16_t node;
    bool is_type;
    bool constrained = false;
  };
  using Outputs = std::array<uint64_t, 2 * max_conditions>;

  void mark_index(size_t node);
  void compile_conditions(Sketch& sketch);
  size_t count_unmet(const PatternInstance& instance, Outputs& outputs) const;
  size_t climb(Random& random, PatternInstance& instance, uint32_t steps, bool until_met) const;
  void redraw(Random& random, const Slot& slot, PatternInstance& instance) const;
  int64_t draw_integer(Random& random, unsigned bits, const PatternInstance& instance) const;
  void set_aux_int(size_t node, int64_t value, PatternInstance& instance) const;

  Machine machine_;
  std::vector<PatternNode> nodes_;
  bool has_witness_, is_solved_ = false;
  std::optional<Program> program_;  // Each condition, and then for each the difference of what it compares.
  std::vector<std::vector<uint16_t>> slots_of_;  // By condition.
  std::vector<Slot> slots_;
  std::vector<int64_t> dictionary_;  // The constants in the conditions.
  std::vector<PatternInstance> solutions_;
};

}  // namespace assay
