// Runs the two functions of a step in the interpreter. Nothing else refutes a step.
#pragma once

#include "oracle/interp/interpreter.h"
#include "oracle/validate/step.h"

namespace assay {

// One for each thread and target.
class Replayer {
 public:
  explicit Replayer(const Target& target, bool speculates = false)
      : target_(target), interpreter_(target, {.speculates = speculates}) {}

  // How `step.after` differs on the run, as in Step::replay. The run must be valid in `module`, whose function the step
  // comes from, and end there as it does in `step.before`. `with_barriers` gives the module's functions with write
  // barriers in them, for a second run with the flag on; with none, that run is not made.
  std::string difference(const Module& module, const Step& step, const Run& run,
                         const std::function<std::vector<const Function*>()>& with_barriers);

 private:
  std::string difference_in(const Module& module, std::span<const Function* const> bodies, bool has_barrier_on);

  const Target& target_;
  Interpreter interpreter_;
  Invocation invocation_, barrier_invocation_;
  Outcome reference_, outcome_;
};

}  // namespace assay
