// The verdicts on the steps of a validation, and how many there were of each.
#pragma once

#include <array>
#include <cstdint>
#include <string>

namespace assay {

enum class StepVerdict : uint8_t {
  Proved,       // For every input, and any number of iterations.
  Refuted,      // By a run that the interpreter has made on both sides.
  Broken,       // The pass crashed, or left what the verifier or the allocation checker refuses.
  Bounded,      // Proved only for runs whose loops end soon.
  Unknown,      // Neither a proof nor a counterexample was found.
  Unsupported,  // Something in it has no model, which the reason names.
};
inline constexpr std::array<std::string_view, 6> step_verdict_names{"proved",  "refuted", "broken",
                                                                    "bounded", "unknown", "unsupported"};

constexpr bool is_fault(StepVerdict verdict) {
  return verdict == StepVerdict::Refuted || verdict == StepVerdict::Broken;
}

struct StepRecord;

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

std::string summary(const StepCounts& counts);  // One line, with no end.

}  // namespace assay
