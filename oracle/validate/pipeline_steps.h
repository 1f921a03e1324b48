// Takes a function through Assay's own pipeline, and makes a step of each pass. It needs no solver.
#pragma once

#include "backend/passes/compiler.h"
#include "oracle/validate/replayer.h"

namespace assay {

// One for each thread and target.
class PipelineSteps {
 public:
  PipelineSteps(const Target& target, const RuleBook& rules);

  // Visits each pass from the function's stage on, with a step that has no tests. Raises PassFault if a pass crashes
  // or leaves what the verifier refuses, and InputError if the function is not for this target.
  void for_each(const Function& source, const std::function<void(const PassInfo&, Step&)>& visit);
  // How the run goes wrong after the first pass that changes it, whether or not a later pass hides that. Empty if none
  // does.
  std::string first_difference(const Run& run);

  Compiler& compiler() { return compiler_; }
  const Function& before() const { return before_; }  // What the latest pass was given.

 private:
  std::vector<const Function*> compile_with_barriers(const Module& module);

  Compiler compiler_, callee_compiler_;
  Replayer replayer_;
  Function before_;
  std::deque<Function> with_barriers_;
};

bool has_barriers(const Function& f);

}  // namespace assay
