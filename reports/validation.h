// What `assay validate` reports.
#pragma once

#include <string>
#include <vector>

#include "reports/step_counts.h"

namespace assay {

struct JobReport;

// One pass on one function for one target.
struct StepRecord {
  std::string file;
  std::string function;
  std::string target;
  std::string pass;  // Empty for two files.
  StepVerdict verdict = StepVerdict::Unknown;
  bool is_changed = true;
  std::string reason;
  std::string counterexample;  // "f(1, 2)"
  std::string case_path, replay;
  std::string before, after;  // The function's text, if the step is at fault.
  double seconds = 0;         // Of CPU time, the pass's own included.
  uint32_t line = 0;          // Of the function in the file, if that is known.
};

struct ValidationReport {
  std::vector<StepRecord> steps;
  StepCounts counts;
  std::vector<std::string> idle_rules;  // "try.rules:3": the user's rules that never fired, and so were not validated.
};

std::string to_text(const StepRecord& step);
std::string to_json(const ValidationReport& report);
JobReport to_job(const ValidationReport& report);

}  // namespace assay
