// Translation validation of one step: whether the function after a pass refines the one before it.
#pragma once

#include "oracle/validate/step.h"
#include "reports/validation.h"

namespace assay {

struct Judgement {
  StepVerdict verdict = StepVerdict::Unknown;
  bool is_changed = true;
  std::string reason;                 // For every verdict but Proved. Of a refutation, how the two runs differ.
  std::optional<Run> counterexample;  // Of a refutation: the step has replayed it.
};

// One for each thread and platform. It keeps its lemmas from one step to the next, which changes no verdict.
class Validator {
 public:
  Validator(Platform platform, const ValidationLimits& limits);
  ~Validator();

  Judgement validate(const Step& step);
  // The same, but it goes through the terms even if nothing has changed. Neither function is allocated.
  Judgement prove(const Step& step);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Replays the step's tests. The first that tells the functions apart makes the judgement a refutation.
bool refute_by_tests(const Step& step, Judgement& judgement);

}  // namespace assay
