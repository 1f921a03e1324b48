// Validations as text, and as a job.
#include "reports/validation.h"

#include <fmt/core.h>

#include <numeric>

#include "reports/job.h"

namespace assay {
namespace {

std::string verdict_of(const StepRecord& step) {
  return std::string(step_verdict_names[static_cast<size_t>(step.verdict)]);
}

std::string name_of(const StepRecord& step) {
  const std::string name = fmt::format("{} on {}", step.function, step.target);
  return step.pass.empty() ? name : fmt::format("{}, pass \"{}\"", name, step.pass);
}

std::string headline_of(const StepRecord& step) {
  const std::string start = name_of(step) + ": ";
  if (step.verdict == StepVerdict::Proved) {
    return fmt::format("{}proved ({}, {:.3f} ms)", start, step.is_changed ? "changed" : "unchanged",
                       1000 * step.seconds);
  }
  if (step.verdict == StepVerdict::Refuted) return start + "refuted";
  return start + (step.verdict == StepVerdict::Bounded ? "" : verdict_of(step) + ": ") + step.reason;
}

// Rounded down, so that only all is 100%.
std::string share(uint64_t part, uint64_t whole) {
  const uint64_t tenths = 1000 * part / whole;
  return fmt::format("{}.{}%", tenths / 10, tenths % 10);
}

}  // namespace

void StepCounts::add(const StepRecord& step) {
  ++by_verdict[static_cast<size_t>(step.verdict)];
  changed += step.is_changed;
  changed_and_proved += step.is_changed && step.verdict == StepVerdict::Proved;
}

void StepCounts::add(const StepCounts& other) {
  functions += other.functions;
  for (size_t i = 0; i < by_verdict.size(); ++i) by_verdict[i] += other.by_verdict[i];
  changed += other.changed;
  changed_and_proved += other.changed_and_proved;
}

uint64_t StepCounts::steps() const { return std::accumulate(by_verdict.begin(), by_verdict.end(), uint64_t{0}); }

std::string to_text(const StepRecord& step) {
  std::string text = fmt::format("{}: {}\n", step.file, headline_of(step));
  if (step.verdict == StepVerdict::Refuted) text += fmt::format("  {}: {}\n", step.counterexample, step.reason);
  if (!step.replay.empty()) text += fmt::format("  replay: {}\n", step.replay);
  return text;
}

std::string summary(const StepCounts& counts) {
  if (counts.steps() == 0) return "no step validated";
  const uint64_t proved = counts[StepVerdict::Proved];
  std::string text = fmt::format("{} of {} step{} proved ({})", proved, counts.steps(), counts.steps() == 1 ? "" : "s",
                                 share(proved, counts.steps()));
  if (counts.changed != 0) {
    text += fmt::format(", {} of the {} that changed a function ({})", counts.changed_and_proved, counts.changed,
                        share(counts.changed_and_proved, counts.changed));
  }
  for (size_t i = 1; i < counts.by_verdict.size(); ++i) {
    if (counts.by_verdict[i] != 0) text += fmt::format("; {} {}", counts.by_verdict[i], step_verdict_names[i]);
  }
  return text;
}

JobReport to_job(const ValidationReport& report) {
  JobReport job{.command = "assay validate", .summary = summary(report.counts)};
  for (const StepRecord& step : report.steps) {
    const auto undecided_or_passed =
        step.verdict == StepVerdict::Proved ? JobItem::Outcome::Passed : JobItem::Outcome::Undecided;
    job.items.push_back({.group = step.pass.empty() ? step.file : step.pass,
                         .name = name_of(step),
                         .outcome = is_fault(step.verdict) ? JobItem::Outcome::Failed : undecided_or_passed,
                         .verdict = verdict_of(step),
                         .headline = headline_of(step),
                         .detail = step.verdict == StepVerdict::Proved ? "" : to_text(step),
                         .identity = step.file + ": " + name_of(step),
                         .file = step.file,
                         .line = step.line,
                         .seconds = step.seconds,
                         .before = {"Before", step.before},
                         .after = {"After", step.after}});
  }
  JobTable& verdicts = job.tables.emplace_back(verdicts_by_group(job.items));
  if (!report.steps.empty() && !report.steps[0].pass.empty()) verdicts.columns[0] = "Pass";
  return job;
}

}  // namespace assay
