// assay report
#include "cli/checking.h"
#include "fuzz/folder/review.h"

namespace assay {
namespace {

class ReportCommand : public Command {
 public:
  void declare(Options& options) override {
    options.texts("DIR", paths_, "Campaign folders", true);
    options.texts("--rules", review_.rule_paths, "Replay with this rule file, in place of each finding's own");
    options.flag("--no-replay", no_replay_, "Do not run the cases again, so that no finding is marked fixed");
    reporting_.declare(options);
  }

  Status run() override {
    SourceStore store;
    read_all(store, review_.rule_paths);  // So that a wrong name is refused, and not warned of for each finding.
    const TriageOptions triage = reporting_.triage_options();
    review_.baseline = triage.baseline;
    review_.replays = !no_replay_;
    review_.warn = [&](const std::string& text) { reporting_.note("warning: " + text); };
    const CheckReport report = merge_folders(paths_, review_);
    for (const Finding& finding : report.findings) triage.announce(finding);
    return reporting_.finish(report);
  }

 private:
  std::vector<std::string> paths_;
  ReviewOptions review_;
  Reporting reporting_{"assay report"};
  bool no_replay_ = false;
};

}  // namespace

std::unique_ptr<Command> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace assay
