// The options and the output that `assay fuzz` and `assay check` share.
#pragma once

#include "cli/command.h"
#include "fuzz/campaign/triage.h"

namespace assay {

class Checking {
 public:
  void declare(Options& options);

  std::vector<const Target*> targets() const;  // All, unless some were named.
  std::vector<SourceFile> read_rules();
  unsigned jobs() const;
  bool count_rules() const { return count_rules_; }
  TriageOptions triage_options();

  // Redraws the progress line, if standard error is a terminal.
  void show_progress(const CheckReport& report);
  Status finish(const CheckReport& report);

  SourceStore store;

 private:
  void clear_progress() const;

  std::vector<std::string> targets_;
  std::vector<std::string> rule_paths_;
  std::string out_ = "assay-out";
  std::optional<uint64_t> jobs_;
  bool json_ = false;
  bool count_rules_ = false;
  double progress_shown_at_ = -1;
};

}  // namespace assay
