// Cases. A rule is encoded knowing as little as possible. When the encoding needs to know more, such as the width of a
// type, it raises Split with one case for each possibility, and starts again in each. So the cases cover everything,
// and there are only as many as the rule tells apart.
#pragma once

#include <map>
#include <set>
#include <utility>

#include "oracle/prove/sorts.h"
#include "oracle/prove/theory.h"
#include "oracle/smt/logic.h"

namespace assay::proving {

// A type that may not be fully known: an index into Case::cells.
enum class Cell : uint32_t {};
// A value of the match: the rule's own nodes, then Case::operands.
using Node = uint32_t;

struct Case {
  static constexpr int unknown_count = -1, many = -2;  // More than a type that fits SSA has.

  struct TypeCell {
    SortSet sorts;
    Cell same;    // Toward the cell that stands for all that are the same type.
    Cell layout;  // Toward the one that stands for all that are compatible. It holds their size and parts.
    Type concrete = nullptr;
    int count = unknown_count;  // Of fields or elements.
  };

  // How a cell was come by. The owner is a node or a cell, and the detail an index or another cell.
  enum class Role : uint8_t { Concrete, NodeType, AuxType, Element, Field, PointerTo, TupleOf, Answer };
  using CellName = std::tuple<Role, uint64_t, uint32_t>;

  std::vector<TypeCell> cells;
  std::map<CellName, Cell> named;
  std::set<std::pair<Cell, Cell>> distinct_types;

  std::vector<std::pair<Node, Term>> operands;  // Values that only x.Args[i] names.
  std::map<Node, Op> ops;                       // Of variables, where a condition asks.
  std::set<std::pair<Node, Op>> excluded_ops;
  std::map<Node, Node> same_values;  // From a variable to the value that it is.
  std::set<std::pair<Node, Node>> distinct_values;
  std::map<Node, bool> known_zero;  // What isConstZero answered of a variable.

  std::map<Term, bool> decided;
};

struct Split {
  std::vector<Case> cases;  // None if the case turns out to be impossible.
};

// The rule uses something that has no model here.
struct Unmodelled {
  std::string what;
};

// The terms of all cases of one rule. They are shared so that cases that come to the same formula are seen to.
class Vocabulary {
 public:
  // The same input for the same arguments. A memory has width 0.
  Term variable(unsigned width, std::string_view role, uint64_t first = 0, uint64_t second = 0) {
    const auto [entry, is_new] = variables_.try_emplace({role, width, first, second}, variables_.size());
    return logic.input(width, entry->second);
  }

  // Handles for types and values are inputs too, numbered from these.
  static constexpr uint64_t first_type_handle = uint64_t{1} << 40, first_value_handle = uint64_t{1} << 41;

  Logic logic;
  // If set, a quick attempt to show that the conjuncts cannot all hold.
  std::function<bool(const std::vector<Term>& conjuncts)> is_impossible;

 private:
  std::map<std::tuple<std::string_view, unsigned, uint64_t, uint64_t>, uint64_t> variables_;
};

// What the parts of the encoder share, in one case on one machine.
class Scene {
 public:
  Scene(Vocabulary& terms, const Theory& rule_theory, size_t machine_index, Case start)
      : vocabulary(terms),
        logic(terms.logic),
        theory(rule_theory),
        conventions(rule_theory.conventions),
        machine(rule_theory.machines[machine_index]),
        meanings(rule_theory.meanings(machine_index)),
        sort_table(SortTable::of(machine.word_size)),
        word_bits(8 * machine.word_size),
        state(std::move(start)) {}

  template <class First = uint64_t, class Second = uint64_t>
  Term variable(unsigned width, std::string_view role, First first = {}, Second second = {}) {
    return vocabulary.variable(width, role, static_cast<uint64_t>(first), static_cast<uint64_t>(second));
  }
  Term number(uint64_t value) { return logic.constant(64, value); }
  Term word(Term x) { return logic.fit(x, word_bits); }

  void assume(Term condition) { logic.split_conjunction(condition, assumptions); }
  void note(Term fact) { logic.split_conjunction(fact, facts); }

  // Splits in two, unless this case has decided the condition.
  bool decide(Term condition) {
    if (logic.is_constant(condition)) return logic.is_true(condition);
    const auto found = state.decided.find(condition);
    if (found == state.decided.end()) {
      split([&](Case& c) { c.decided[condition] = true; }, [&](Case& c) { c.decided[condition] = false; });
    }
    assume(found->second ? condition : logic.negation(condition));
    return found->second;
  }

  // Starts again, once with each change.
  template <class... Change>
  [[noreturn]] void split(Change... change) const {
    Split split;
    (change(split.cases.emplace_back(state)), ...);
    throw split;
  }

  Vocabulary& vocabulary;
  Logic& logic;
  const Theory& theory;
  const Conventions conventions;
  const Machine& machine;
  const Meanings& meanings;
  const SortTable& sort_table;
  const unsigned word_bits;

  Case state;
  std::vector<Term> assumptions;
  // True as well, but seldom needed, so a proof is first tried without them.
  std::vector<Term> facts;
  // Names of contracts. Those of `fact_contracts` count only if the facts were needed.
  std::set<std::string> contracts, fact_contracts;
  // Set where the encoding allows more than can happen, so that a model may be no counterexample.
  std::string inexact;
};

}  // namespace assay::proving
