// Reads the shared options of the checking commands, and prints their results.
#include "cli/checking.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/rewrite/rule_book.h"
#include "backend/source/threads.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "fuzz/folder/review.h"
#include "reports/replay_command.h"

namespace assay {
namespace {

bool has_new_finding(const CheckReport& report) {
  return std::ranges::count(report.findings, Finding::Status::New, &Finding::status) != 0;
}

}  // namespace

void Reporting::declare(Options& options) {
  options.path("--baseline", baseline_path_, PathUse::Input,
               "The JSON of an earlier run, or its folder: fail only on findings that are not in it");
  options.flag("--rule-counts", count_rules_, "Also report how often each rule fired");
  options.flag("--json", json_, "Print one JSON object");
  files_.declare(options);
}

TriageOptions Reporting::triage_options() {
  if (json_) log_matches_to_standard_error();
  TriageOptions options;
  if (!baseline_path_.empty()) options.baseline = read_baseline(baseline_path_);
  options.announce = [this](const Finding& finding) {
    show_progress_line("");
    constexpr Colour by_status[] = {Colour::Red, Colour::Yellow, Colour::Green};
    FILE* stream = json_ ? stderr : stdout;
    fmt::print(stream, "{}\n",
               with_first_line_in(by_status[static_cast<size_t>(finding.status)], to_text(finding), stream));
    std::fflush(stdout);
  };
  return options;
}

void Reporting::show_progress(const CheckReport& counts, size_t findings) {
  if (counts.seconds - progress_shown_at_ < 0.1) return;
  progress_shown_at_ = counts.seconds;
  CheckReport report = counts;
  report.findings.resize(findings);
  show_progress_line(summary(report));
}

void Reporting::note(const std::string& text) const {
  show_progress_line("");
  fmt::print(stderr, "{}\n", text);
}

Status Reporting::finish(const CheckReport& report) {
  show_progress_line("");
  fmt::print("{}", json_ ? to_json(report, count_rules_) : to_text(report, count_rules_));
  files_.write([&] { return to_job(report, command_); });
  if (has_new_finding(report)) return Status::Finding;
  if (report.findings.empty() && (report.engine ? report.engine->executions : report.checks()) == 0)
    throw InputError(report.engine ? "the engine ran no input" : "no function was checked");
  return Status::Ok;
}

void Checking::declare(Options& options) {
  declare_targets(options, target_names);
  declare_rules(options, rule_paths);
  declare_jobs(options, job_count);
  options.path("--out", out, PathUse::Folder,
               "The folder for findings; `fuzz` resumes the campaign in it (default: assay-out, afresh)");
  reporting.declare(options);
}

unsigned Checking::jobs() const { return job_count.value_or(default_jobs()); }

std::vector<std::string> Checking::targets() const { return read_targets(target_names); }

TriageOptions Checking::triage_options(std::span<const SourceFile> rules) {
  TriageOptions options = reporting.triage_options();
  options.save = [this,
                  settings = SavedSettings({.targets = targets(), .rule_paths = rule_paths}, rules)](Finding& finding) {
    CampaignFolder(folder()).save(finding, settings, {}, [&](const Finding& placed) {
      return replay_command(placed.case_path, placed.target, rule_paths);
    });
  };
  return options;
}

void Checking::warn_of_idle_rules(const CheckReport& report) const {
  if (rule_paths.empty() || report.checks() == 0 || has_new_finding(report)) return;
  std::vector<SourceFile> named;
  for (const std::string& path : rule_paths) named.push_back({path, ""});
  for (const RuleFile& file : all_rule_files(named)) {
    if (!file.is_added) continue;
    std::map<uint32_t, uint64_t> firings;  // By line.
    for (const auto& [rule, fired] : report.rules) {
      if (rule.file == file.source.name) firings[rule.line] += fired;
    }
    if (firings.empty()) reporting.note(fmt::format("warning: {}: the file has no rule", file.source.name));
    std::erase_if(firings, [](const auto& line) { return line.second != 0; });
    if (firings.empty()) continue;
    reporting.note(fmt::format(
        "warning: {}:{}: this rule never fired, so it was not tested{}", file.source.name, firings.begin()->first,
        firings.size() == 1 ? "" : fmt::format("; nor were {} more, which --rule-counts lists", firings.size() - 1)));
  }
}

}  // namespace assay
