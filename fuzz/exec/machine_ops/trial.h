// A trial of one machine op: a function that loads every register from a global, runs the op in registers chosen at
// random, and stores every register back. An op that reads flags follows one that sets them; one that sets them, or
// claims to keep them, is followed by one that reads them.
#pragma once

#include <optional>

#include "backend/ir/module.h"
#include "backend/target/target.h"
#include "fuzz/gen/random.h"

namespace assay {

// The global: 8 bytes for each register, a word for each successor that shows whether it ran, and memory for the op.
struct TrialState {
  static constexpr size_t successors = 3;
  static constexpr size_t markers = 8 * 64;
  static constexpr size_t memory = markers + 8 * (successors + 1);
  static constexpr size_t size = memory + 256;
};

struct TrialStep {
  Op op = Op::Invalid;
  int64_t aux_int = 0;
  bool names_state = false;  // Its symbol is the global, and its base SB.
  std::array<Register, 6> inputs{};
  std::array<Register, 2> outputs{};
};

struct OpTrial {
  std::vector<TrialStep> steps;  // Only the last may be a block.
  Register base = no_register;   // Points at the global. No step uses it.
  bool reversed = false;         // A block's successors are laid out last first.
  // What each register is loaded and stored as; null for those that are not.
  std::array<Type, 64> before{};
  std::array<Type, 64> after{};
};

class TrialMaker {
 public:
  explicit TrialMaker(const Target& target);

  // How many trials it takes to pair the op with every reader of flags; 0 if it sets none.
  size_t pairings(Op op) const;
  // Nothing, if the registers that were drawn do not go together.
  std::optional<OpTrial> choose(Op op, size_t variant, Random& random) const;
  // Fills in an empty function, at Stage::Allocated.
  void build(const OpTrial& trial, const Symbol* state, Function& f) const;

  std::string describe(const OpTrial& trial) const;

 private:
  // The ops that the target's required rules choose for Addr, Load and Store.
  struct Access {
    Type type;
    Op address, load, store;
  };

  void find_accesses();
  const Access& access_for(Type type) const;
  bool add_step(Op op, Random& random, RegisterMask& free, OpTrial& trial) const;

  const Target& target_;
  const OpTable& ops_;
  std::vector<Access> accesses_;
  std::vector<Op> flag_setters_;
  std::vector<Op> flag_readers_;
};

inline bool in_register(Operand operand) { return operand != Operand::Mem && operand != Operand::Flags; }
inline bool is_float(Operand operand) { return operand == Operand::Float32 || operand == Operand::Float64; }

}  // namespace assay
