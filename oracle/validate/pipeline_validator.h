// Validates each pass of Assay's own pipeline on a function, or one function against another.
#pragma once

#include "oracle/validate/pipeline_steps.h"
#include "oracle/validate/validator.h"

namespace assay {

struct ValidatedStep {
  StepRecord record;  // Without its file.
  std::optional<Run> counterexample;
};

// One for each thread and target.
class PipelineValidator {
 public:
  using Tests = std::function<std::span<const Run>()>;  // As in Step.

  PipelineValidator(const Target& target, const RuleBook& rules, const ValidationLimits& limits);

  // One step for each pass from the function's stage on, up to one that crashes, and one for the location lists if it
  // names variables. Raises InputError if the function is not for this target.
  std::vector<ValidatedStep> validate_passes(const Function& source, const Tests& tests);
  // `after` is one of `afters`, which have been adopted by the module of `before`.
  ValidatedStep validate_pair(const Function& before, const Function& after, std::span<Function* const> afters,
                              const Tests& tests);

  const Rewriter& rewriter() { return steps_.compiler().rewriter(); }

 private:
  Judgement judge(const PassInfo& pass, const Step& step);
  ValidatedStep validate_location_lists();
  ValidatedStep finish(const Step& step, std::string_view pass, Judgement judgement);

  const Target& target_;
  PipelineSteps steps_;
  Validator validator_;
  Replayer replayer_;  // For a pair, as are these.
  Function before_, after_;
  double clock_ = 0;
};

// Makes the functions of `after` name the symbols of `before`, which gains any that it lacks. Raises InputError unless
// both define the same functions, and each name that they share means the same in both.
void adopt_functions(Module& before, Module& after);

}  // namespace assay
