// Translation validation of Go's compiler, from the dumps of one function. docs/go-validation.md describes it.
#pragma once

#include "oracle/godump/go_target.h"
#include "oracle/godump/package_facts.h"
#include "oracle/validate/step.h"
#include "reports/validation.h"

namespace assay::godump {

struct PassDump {
  std::string pass;  // The one that it follows; "build" for the first.
  std::string text;
};

struct DumpValidation {
  ValidationLimits limits;
  // Adds runs to try on a step that is not proved. It is given the function as it was built. May be empty.
  std::function<void(const Function& f, std::vector<Run>& runs)> add_tests;
};

// One record for each dump but the first, with no file.
std::vector<StepRecord> validate_dumps(const GoTarget& go, const PackageFacts& facts, const std::string& function,
                                       std::span<const PassDump> dumps, const DumpValidation& options);

}  // namespace assay::godump
