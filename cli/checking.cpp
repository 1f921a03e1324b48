// Reads the shared options of the checking commands, and prints their results.
#include "cli/checking.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "backend/source/threads.h"
#include "cli/shared_options.h"
#include "fuzz/campaign/replay_command.h"
#include "fuzz/folder/review.h"

namespace assay {

void Reporting::declare(Options& options) {
  options.text("--baseline", baseline_path_,
               "The JSON of an earlier run, or its folder: fail only on findings that are not in it");
  options.flag("--rule-counts", count_rules_, "Also report how often each rule fired");
  options.flag("--json", json_, "Print one JSON object");
}

TriageOptions Reporting::triage_options() {
  if (json_) log_matches_to_standard_error();
  TriageOptions options;
  if (!baseline_path_.empty()) options.baseline = read_baseline(baseline_path_);
  options.announce = [this](const Finding& finding) {
    clear_progress();
    fmt::print(json_ ? stderr : stdout, "{}\n", to_text(finding));
    std::fflush(stdout);
  };
  return options;
}

void Reporting::clear_progress() const {
  if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r\033[K");
}

void Reporting::show_progress(const CheckReport& counts, size_t findings) {
  if (counts.seconds - progress_shown_at_ < 0.1 || isatty(STDERR_FILENO) == 0) return;
  progress_shown_at_ = counts.seconds;
  CheckReport report = counts;
  report.findings.resize(findings);
  // Wrapping is off meanwhile, so that a narrow terminal cuts the line instead of scrolling.
  fmt::print(stderr, "\r\033[K\033[?7l{}\033[?7h", summary(report));
}

void Reporting::note(const std::string& text) const {
  clear_progress();
  fmt::print(stderr, "{}\n", text);
}

Status Reporting::finish(const CheckReport& report) {
  clear_progress();
  fmt::print("{}", json_ ? to_json(report, count_rules_) : to_text(report, count_rules_));
  if (std::ranges::count(report.findings, Finding::Status::New, &Finding::status) != 0) return Status::Finding;
  if (report.checks() == 0 && report.findings.empty()) throw InputError("no function was checked");
  return Status::Ok;
}

void Checking::declare(Options& options) {
  options.list("--targets", targets, "Targets to check (default: all)");
  declare_rules(options, rule_paths);
  declare_jobs(options, job_count);
  options.text("--out", out, "The folder for findings; `fuzz` resumes the campaign in it (default: assay-out, afresh)");
  reporting.declare(options);
}

unsigned Checking::jobs() const { return job_count.value_or(default_jobs()); }

TriageOptions Checking::triage_options(std::span<const SourceFile> rules) {
  TriageOptions options = reporting.triage_options();
  options.save = [this,
                  settings = SavedSettings({.targets = targets, .rule_paths = rule_paths}, rules)](Finding& finding) {
    CampaignFolder(folder()).save(finding, settings, {}, [&](const Finding& placed) {
      return replay_command(placed.case_path, placed.target, rule_paths);
    });
  };
  return options;
}

}  // namespace assay
