// What the validator is given: two functions, and what they run on. Nothing here is particular to Assay's own pipeline.
#pragma once

#include <functional>

#include "backend/ir/module.h"
#include "oracle/interp/marshal.h"

namespace assay {

struct Platform {
  const OpTable* ops = nullptr;  // That of both functions.
  Machine machine;
  // Where the leaves of a call travel. Without it, both functions must be at Stage::Source.
  std::function<void(Type signature, Marshalling& marshalling)> marshal;
  // The op that a RuntimeCall of the routine is taken to compute, or Op::Invalid.
  std::function<Op(const Symbol* routine)> routine_op;
  const Symbol* barrier_flag = nullptr;  // The global whose first byte turns write barriers on.
  const Symbol* barrier_room = nullptr;  // The function that WB calls.
  bool logs_globals = true;              // Whether a barrier must log the address of a global.
  bool reloads_with_zeros = false;       // Whether a spill is extended so, whatever its type's sign.
};

Platform platform_of(const Target& target);

// Both functions are verified, have one signature, and name a global by the same Symbol. Values, blocks and stack
// symbols that have the same label or name are guessed to correspond, and every such guess is checked.
struct Step {
  const Function& before;
  const Function& after;
  bool adds_barriers = false;  // `after` must log the pointers that it writes, and `before` does not.

  // Runs both functions, and says how they differ; empty if they do not, or if the run is invalid before the pass.
  // Without it, nothing is refuted.
  std::function<std::string(const Run& run)> replay;
  std::function<std::span<const Run>()> tests;  // Runs to replay before a solver is asked for one. May be empty.

  // Barriers are still to be put where the types of writes call for them, so no write may lose a pointer's type. Nor
  // may a pointer's offset be moved to where it is added to nil, since a collector would see the sum.
  bool awaits_barriers = false;
};

// Each is a count, so that a verdict is the same on every run and machine.
struct ValidationLimits {
  uint32_t unroll = 2;                 // How often a loop that has no invariant is followed round.
  uint32_t solver_effort = 1'000'000;  // For one lemma, in Z3's units. With 0, it is never asked for a proof.
  uint32_t search_effort = 2'000'000;  // Likewise, for a counterexample.
  uint32_t open_lemmas = 3;            // An attempt ends when the solver has given up on this many.
  uint64_t work = 4'000'000;           // Terms visited in one attempt.
  uint32_t study_work = 0;             // What each lemma that needs more than a glance counts as.

  void multiply(uint32_t factor) {
    solver_effort *= factor;
    search_effort *= factor;
    open_lemmas *= factor;
    work *= factor;
  }
};

}  // namespace assay
