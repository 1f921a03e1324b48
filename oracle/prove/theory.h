// What a file of rules is proved against: ops, machines, and the conventions of the pass that runs it.
#pragma once

#include "backend/ir/type.h"
#include "backend/lang/meaning.h"
#include "backend/rewrite/rule_book.h"

namespace assay {

struct Conventions {
  enum class Values : uint8_t {
    Typed,           // A value is exactly the bits of its type.
    Registers,       // It is a register, with junk above its type.
    WholeRegisters,  // It is a register, either as computed or as reloaded by its type.
  };

  Values values = Values::Typed;
  bool decomposed = false;  // No value is an aggregate, other than a tuple.
  bool lowering = false;    // No integer is wider than a register, either.
  // The base of every local is SP itself. Ops do not need that, but the built-in rules keep it so.
  bool locals_at_sp = false;
  // Go's rules give scalars types of the wrong width where it does no harm, and Go's padding holds nothing.
  bool go = false;
  bool whole_bools = false;           // A bool is 0 or 1 in the whole register, and not only in its low byte.
  bool reloads_with_zeros = false;    // Whatever the sign of the spilled value's type.
  bool wide_floats = false;           // A register holds a float32 as the float64 of the same value.
  uint64_t used_bits = ~uint64_t{0};  // Of the root.

  bool in_registers() const { return values != Values::Typed; }
  bool is_go_machine() const { return go && in_registers(); }
};

// A table may have an op of this name, (wanted, found flags) bool, that says when flags are as good as equal.
constexpr std::string_view flags_comparison = "SameFlags";

// Threads may share one.
class Theory {
 public:
  Theory(const OpTable& table, std::vector<Machine> all_machines, Conventions pass_conventions);

  const Meanings& meanings(size_t machine) const { return *meanings_[machine]; }

  const OpTable& ops;
  const std::vector<Machine> machines;
  const Conventions conventions;
  mutable TypeTable types;

 private:
  std::vector<std::unique_ptr<Meanings>> meanings_;
};

// Both byte orders, with and without unaligned access, at one word size or (for 0) both.
std::vector<Machine> every_machine(unsigned word_size = 0);

// For rules of that set: a target's own, or with no target, rules that name only generic ops.
std::unique_ptr<Theory> make_theory(RuleSet set, const Target* target);

std::string describe(const Machine& machine);

}  // namespace assay
