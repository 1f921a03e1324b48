// A generic rule's match as something to generate: its tree, and constants that satisfy its conditions.
#pragma once

#include <bit>
#include <mutex>

#include "backend/lang/program.h"
#include "backend/lang/rule.h"
#include "fuzz/gen/op_catalog.h"
#include "fuzz/gen/random.h"

namespace assay {

struct PatternNode {
  // A part of the match that the generator cannot make is a leaf, so the rule is at least approached.
  enum class Kind : uint8_t {
    Number,  // The three leaves. A bool is a number here.
    Pointer,
    Memory,
    Constant,
    Scalar,  // In the catalog.
    Member,  // Of a Scalar's pair of results.
    Choice,
    Branch,
    Offset,
    Load,
    Store,
    Zero,
    Move,
  };

  Kind kind = Kind::Number;
  Op op = Op::Invalid;
  std::vector<uint16_t> args;
  uint16_t type_owner = 0;  // The node whose type this one must have; for a store, that of what it stores.
  Type type = nullptr;      // Of an owner. Null if it is free.
  bool resolved = false;
};

// The types and auxints of a pattern's nodes, laid out as the inputs of its rule's terms.
class PatternInstance {
 public:
  Type type(size_t node) const { return std::bit_cast<Type>(inputs_[match_input(node, MatchField::Type)]); }
  int64_t aux_int(size_t node) const { return static_cast<int64_t>(inputs_[match_input(node, MatchField::AuxInt)]); }

 private:
  friend class RulePattern;
  std::vector<uint64_t> inputs_;
};

// Safe to share between threads.
class RulePattern {
 public:
  static constexpr int64_t max_extent = 32;  // Of an offset, and of a Zero or Move.

  explicit RulePattern(Rule rule);

  bool can_be_planted() const { return nodes_[0].kind > PatternNode::Kind::Constant; }
  std::span<const PatternNode> nodes() const { return nodes_; }  // The root is first.

  // Mostly an instance that satisfies the conditions on constants and types, as far as a search can find one, and
  // sometimes one that just misses. Conditions on values, such as isSamePtr, are left to chance.
  void draw(Random& random, PatternInstance& instance) const;

 private:
  static constexpr size_t max_conditions = 32;

  // Something to choose: a node's auxint, or a free type.
  struct Slot {
    uint16_t node;
    bool is_type;
    bool constrained = false;
  };
  struct Search {
    std::optional<Program> program;  // Each condition, and then for each the difference of what it compares.
    std::vector<std::vector<uint16_t>> slots_of;  // By condition.
    std::vector<Slot> slots;
    std::vector<int64_t> dictionary;  // The constants in the conditions.
    std::vector<PatternInstance> solutions;
  };
  using Outputs = std::array<uint64_t, 2 * max_conditions>;

  void resolve(size_t node, Operand wanted);
  void prepare() const;
  void compile_conditions() const;
  size_t count_unmet(const PatternInstance& instance, Outputs& outputs) const;
  void climb(Random& random, PatternInstance& instance, uint32_t steps) const;
  void redraw(Random& random, const Slot& slot, PatternInstance& instance) const;
  int64_t draw_integer(Random& random, unsigned bits, const PatternInstance& instance) const;
  void set_aux_int(size_t node, int64_t value, PatternInstance& instance) const;
  void set_type(size_t owner, Type type, PatternInstance& instance) const;

  mutable Rule rule_;  // Its graph gains terms on first use.
  std::vector<PatternNode> nodes_;
  mutable std::once_flag prepared_;
  mutable Search search_;
};

}  // namespace assay
