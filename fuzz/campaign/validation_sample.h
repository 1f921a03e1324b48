// Validates the few checks of a campaign that its seed chooses.
#pragma once

#include "fuzz/campaign/settings.h"
#include "fuzz/campaign/subject.h"
#include "oracle/validate/pipeline_validator.h"

namespace assay {

// One for each thread.
class ValidationSample {
 public:
  struct Result {
    bool has_fault = false;
    std::optional<Run> counterexample;  // The first, if there are several.
  };

  ValidationSample(const FuzzSettings& settings, const Subjects& subjects);

  // `f` is the function of that program. Adds the verdicts on its steps, for each target that is chosen, to `counts`.
  Result validate(uint64_t program, const Function& f, StepCounts& counts);

 private:
  bool is_chosen(uint64_t check) const;

  uint64_t seed_;
  uint32_t one_in_;
  std::vector<const Subject*> subjects_;  // By name, since the order of --targets changes nothing.
  std::map<const Subject*, PipelineValidator> validators_;
};

}  // namespace assay
