// Turns a failure into a short Go program that is seen to fail by itself.
#pragma once

#include "fuzz/go/trial.h"

namespace assay {

// What a program that write_go_case wrote does wrong.
struct Symptom {
  std::string got, want;
  size_t probe;  // The number of the line that shows it, or CaseStyle::no_probe if the program dies or never builds.
};

std::optional<Symptom> find_symptom(const GoPlatform& platform, const std::string& source, const GoFlags& flags);

struct GoCase {
  std::string source;  // Formatted.
  Symptom symptom;
};

// The smallest module that is found to fail in the same way, as text. It has one run.
std::string reduce_go_failure(const GoPlatform& platform, const Trial& trial, const GoFailure& failure);
// For a trial of one run. If no short form of it fails, the program has the whole harness in it.
GoCase make_go_case(const GoPlatform& platform, const Trial& trial, const GoFailure& failure);
GoFlags flags_of_case(const std::string& source);

std::string with_one_run(const Module& module, size_t run);  // As text.

}  // namespace assay
