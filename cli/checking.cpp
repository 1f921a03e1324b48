// Reads the shared options of the checking commands, and prints their results.
#include "cli/checking.h"

#include <fmt/core.h>
#include <unistd.h>

#include "backend/source/threads.h"
#include "cli/shared_options.h"

namespace assay {

void Checking::declare(Options& options) {
  options.list("--targets", targets_, "Targets to check (default: all)");
  declare_rules(options, rule_paths_);
  declare_jobs(options, jobs_);
  options.text("--out", out_, "The folder for findings (default: assay-out)");
  options.flag("--rule-counts", count_rules_, "Also report how often each rule fired");
  options.flag("--json", json_, "Print one JSON object");
}

std::vector<const Target*> Checking::targets() const { return find_targets(targets_); }
std::vector<SourceFile> Checking::read_rules() { return read_all(store, rule_paths_); }
unsigned Checking::jobs() const { return jobs_.value_or(default_jobs()); }

TriageOptions Checking::triage_options() {
  if (json_) log_matches_to_standard_error();
  const auto print = [this](const Finding& finding) {
    clear_progress();
    fmt::print(json_ ? stderr : stdout, "{}\n", to_text(finding));
    std::fflush(stdout);
  };
  return {out_, rule_paths_, print};
}

void Checking::clear_progress() const {
  if (isatty(STDERR_FILENO) != 0) fmt::print(stderr, "\r\033[K");
}

void Checking::show_progress(const CheckReport& report) {
  if (report.seconds - progress_shown_at_ < 0.1 || isatty(STDERR_FILENO) == 0) return;
  progress_shown_at_ = report.seconds;
  // Wrapping is off meanwhile, so that a narrow terminal cuts the line instead of scrolling.
  fmt::print(stderr, "\r\033[K\033[?7l{}\033[?7h", summary(report));
}

Status Checking::finish(const CheckReport& report) {
  clear_progress();
  fmt::print("{}", json_ ? to_json(report) : to_text(report));
  if (!report.findings.empty()) return Status::Finding;
  if (report.checks() == 0) throw InputError("no function was checked");
  return Status::Ok;
}

}  // namespace assay
