// Validates a function against an edited copy of its text. No run is given, so each counterexample is the solver's.
#pragma once

#include <gtest/gtest.h>

#include "backend/ir/text.h"
#include "backend/target/target.h"
#include "oracle/validate/pipeline_validator.h"

namespace assay {

// Each replaces the first place that has its first text.
using TextEdits = std::vector<std::pair<std::string, std::string>>;

inline std::string with_edits(std::string text, const TextEdits& edits) {
  for (const auto& [old_text, new_text] : edits) {
    const size_t at = text.find(old_text);
    if (at == std::string::npos) throw std::logic_error("the function has no " + old_text);
    text.replace(at, old_text.size(), new_text);
  }
  return text;
}

inline StepRecord validate_texts(const std::string& before, const std::string& after,
                                 std::string_view target_name = "amd64", const ValidationLimits& limits = {}) {
  static std::map<const Target*, RuleBook> books;
  const Target& target = find_target(target_name);
  const RuleBook& rules = books.try_emplace(&target, target, std::span<const SourceFile>()).first->second;
  const std::unique_ptr<Module> first = parse_module({"before.ssa", before}, std::array{&target});
  const std::unique_ptr<Module> second = parse_module({"after.ssa", after}, std::array{&target});
  adopt_functions(*first, *second);
  return PipelineValidator(target, rules, limits)
      .validate_pair(*first->functions().back(), *second->functions().back(), second->functions(), nullptr)
      .record;
}

// "proved", or the verdict and its reason.
inline std::string verdict_on(const std::string& before, const TextEdits& edits, std::string_view target = "amd64") {
  const StepRecord step = validate_texts(before, with_edits(before, edits), target);
  const std::string name(step_verdict_names[static_cast<size_t>(step.verdict)]);
  return step.reason.empty() ? name : name + ": " + step.counterexample + " " + step.reason;
}

// The verdict starts with `start`, and has `part` in it.
inline testing::AssertionResult says(const std::string& verdict, std::string_view start, std::string_view part = "") {
  return testing::AssertionResult(verdict.starts_with(start) && verdict.find(part) != std::string::npos) << verdict;
}

}  // namespace assay
