// The options and the output that `assay fuzz`, `assay check` and `assay report` share.
#pragma once

#include "backend/source/source.h"
#include "cli/command.h"
#include "cli/report_files.h"
#include "fuzz/campaign/triage.h"

namespace assay {

// How findings and totals are shown and judged.
class Reporting {
 public:
  explicit Reporting(std::string command) : command_(std::move(command)) {}
  void declare(Options& options);

  bool count_rules() const { return count_rules_; }
  TriageOptions triage_options();  // It saves nothing.
  // Redraws the progress line, if standard error is a terminal.
  void show_progress(const CheckReport& counts, size_t findings);
  void note(const std::string& text) const;
  Status finish(const CheckReport& report);

 private:
  std::string command_;
  ReportFiles files_;
  std::string baseline_path_;
  bool json_ = false;
  bool count_rules_ = false;
  double progress_shown_at_ = -1;
};

// What is checked, and where its findings go.
struct Checking {
  explicit Checking(std::string command) : reporting(std::move(command)) {}
  void declare(Options& options);

  unsigned jobs() const;
  std::vector<std::string> targets() const;  // None for all.
  std::string folder() const { return out.empty() ? "assay-out" : out; }
  // Saves each finding in the folder, with `assay check` as its replay.
  TriageOptions triage_options(std::span<const SourceFile> rules);
  // A clean report says nothing of a rule of the user's that never fired. The report must have its rule counts.
  void warn_of_idle_rules(const CheckReport& report) const;

  std::vector<std::string> target_names;
  std::vector<std::string> rule_paths;
  std::string out;
  std::optional<uint64_t> job_count;
  Reporting reporting;
};

}  // namespace assay
