// What `assay validate` reports, and what `assay fuzz` says of the functions that it validates.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace assay {

struct JobReport;

enum class StepVerdict : uint8_t {
  Proved,       // For every input, and any number of iterations.
  Refuted,      // By a run that the interpreter has made on both sides.
  Broken,       // The pass crashed, or left what the verifier refuses.
  Bounded,      // Proved only for runs whose loops end soon.
  Unknown,      // Neither a proof nor a counterexample was found.
  Unsupported,  // Something in it has no model, which the reason names.
};
inline constexpr std::array<std::string_view, 6> step_verdict_names{"proved",  "refuted", "broken",
                                                                    "bounded", "unknown", "unsupported"};

constexpr bool is_fault(StepVerdict verdict) {
  return verdict == StepVerdict::Refuted || verdict == StepVerdict::Broken;
}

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
};

struct StepCounts {
  uint64_t functions = 0;  // Each once for each target.
  std::array<uint64_t, step_verdict_names.size()> by_verdict{};
  uint64_t changed = 0, changed_and_proved = 0;

  void add(const StepRecord& step);
  void add(const StepCounts& other);
  uint64_t operator[](StepVerdict verdict) const { return by_verdict[static_cast<size_t>(verdict)]; }
  uint64_t steps() const;
  bool operator==(const StepCounts&) const = default;
};

struct ValidationReport {
  std::vector<StepRecord> steps;
  StepCounts counts;
};

std::string to_text(const StepRecord& step);
std::string summary(const StepCounts& counts);  // One line, with no end.
std::string to_json(const ValidationReport& report);
JobReport to_job(const ValidationReport& report);

}  // namespace assay
