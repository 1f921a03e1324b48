// Says what one cause is, in our own backend.
#include "fuzz/campaign/backend_suspect.h"

#include <fmt/core.h>

namespace assay {
namespace {

// A line's expansions are one cause, known by the text of the first: a rule keeps its text when it moves.
std::string cause_in_rule(const Subject& subject, size_t number) {
  const SourcePosition place = subject.rules.rule(number).position;
  const auto is_there = [&](const SourcePosition& other) {
    return other.file == place.file && other.line == place.line;
  };
  size_t first = 0;
  while (!is_there(subject.rules.rule(first).position)) ++first;
  const std::string& text = subject.rules.rule(first).text;
  if (std::ranges::count(subject.user_rule_numbers, number) != 0) return "rule " + text;
  return fmt::format("rule {} of {}", text, place.file);
}

// Targets share the passes, but each has its own encoder and lowering. Wrong code may fault or hang by chance.
std::string cause_of(const Diagnosis& diagnosis) {
  const Finding& finding = diagnosis.finding;
  if (finding.kind == Finding::Kind::Expectation) return "unmet expectation " + finding.detail;
  if (diagnosis.culprit.rule) return cause_in_rule(*diagnosis.subject, *diagnosis.culprit.rule);
  const bool is_targets_own = finding.pass == "emit" || finding.pass == "lower" || finding.pass.empty();
  return fmt::format("{} in \"{}\"{}", finding.kind == Finding::Kind::Crash ? "crash" : "wrong code", finding.pass,
                     is_targets_own ? " on " + finding.target : "");
}

}  // namespace

Suspect examine(const Failure& failure, const std::string& origin, uint64_t program, Examiner& examiner) {
  Diagnosis diagnosis = examiner.diagnose(failure, origin);
  diagnosis.finding.cause = cause_of(diagnosis);
  const auto reduce = [&examiner, subject = diagnosis.subject, culprit = diagnosis.culprit](Finding& finding) {
    Diagnosis reduced{subject, std::move(finding), culprit};
    examiner.reduce(reduced);
    finding = std::move(reduced.finding);
  };
  return {program, std::move(diagnosis.finding), reduce};
}

CheckReport counts_of(const Tally& tally, uint64_t functions, const Subjects& subjects) {
  CheckReport counts{.functions = functions, .runs = tally.runs};
  for (const Subject& subject : subjects) {
    counts.checks_by_target[std::string(subject.target.name())] =
        std::ranges::count(tally.checks, &subject, &Tally::Check::subject);
  }
  return counts;
}

}  // namespace assay
