// assay validate
#include <fmt/core.h>

#include "backend/ir/text.h"
#include "backend/source/threads.h"
#include "cli/command.h"
#include "cli/report_files.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "fuzz/campaign/file_validation.h"
#include "fuzz/go/pass_blame.h"

namespace assay {
namespace {

class ValidateCommand : public Command {
 public:
  void declare(Options& options) override {
    options.texts("FILE", paths_, "A .ssa file, whose every pass is proved; or two, BEFORE and AFTER", true);
    options.list("--target,--targets", targets_, "The targets, or `all` (default: the file's own, or else amd64)");
    options.list("--func", validation_.functions, "Only these functions");
    options.text("--go", goroot_, "Check this Go toolchain's passes on FILE: a .go file, a folder or an import path");
    declare_rules(options, validation_.rule_paths);
    options.number("--unroll", unroll_, 0, 1000, "How often to go round a loop that has no invariant (2)");
    options.number("--effort", effort_, 1, 800, "Multiplies the limits on work and on the solver (1)");
    options.path("--out", out_, PathUse::Folder, "Where counterexamples go (assay-out)");
    options.flag("-v,--verbose", verbose_, "List the proved steps too");
    options.flag("--json", json_, "Print one JSON object");
    report_files_.declare(options);
    declare_jobs(options, jobs_);
  }

  Status run() override {
    if (json_) log_matches_to_standard_error();
    const ValidationReport report = validate();
    show_progress_line("");
    const StepCounts& counts = report.counts;
    if (counts.steps() == 0) throw InputError("no pass is left to validate");
    report_files_.write([&] { return to_job(report); });
    for (const StepRecord& step : report.steps) {
      if (json_ || (step.verdict == StepVerdict::Proved && !verbose_)) continue;
      const Colour colour = step.verdict == StepVerdict::Proved ? Colour::Green
                            : is_fault(step.verdict)            ? Colour::Red
                                                                : Colour::Yellow;
      fmt::print("{}", with_first_line_in(colour, to_text(step), stdout));
    }
    for (const std::string& rule : report.idle_rules)
      fmt::print(stderr, "{}: this rule never fired, so nothing was proved of it\n", rule);
    fmt::print("{}", json_ ? to_json(report) : summary(counts) + "\n");
    if (counts[StepVerdict::Refuted] + counts[StepVerdict::Broken] != 0) return Status::Finding;
    return counts[StepVerdict::Proved] == counts.steps() ? Status::Ok : Status::Undecided;
  }

 private:
  ValidationReport validate() {
    if (!goroot_.empty() && paths_.size() != 1) throw InputError("--go needs one file or package");
    if (!goroot_.empty() && !validation_.rule_paths.empty()) throw InputError("--rules is for Assay's own compiler");
    if (paths_.size() > 2) throw InputError("give one file, or two: before and after");
    if (paths_.size() == 2 && !validation_.rule_paths.empty()) throw InputError("--rules needs one file, not two");
    validation_.rules = read_all(store_, validation_.rule_paths);
    validation_.limits.unroll = unroll_.value_or(validation_.limits.unroll);
    validation_.limits.multiply(effort_.value_or(1));
    validation_.jobs = jobs_.value_or(default_jobs());
    validation_.case_folder = out_ + "/counterexamples";
    validation_.progress = [](size_t done, size_t total) {
      show_progress_line(fmt::format("{} of {} functions", done, total));
    };

    if (!goroot_.empty()) {
      return validate_go(
          goroot_, targets_.empty() ? std::vector<std::string>{"amd64"} : targets_,
          {paths_[0], validation_.functions, {}, validation_.limits, validation_.jobs, validation_.progress});
    }

    std::vector<const Target*>& targets = validation_.targets;
    if (!targets_.empty()) targets = find_targets(read_targets(targets_));
    // The later file is the likelier to have a target.
    const SourceFile last_file = store_.read(paths_.back());
    const std::unique_ptr<Module> last = parse_module(last_file, targets);
    if (last->target != nullptr || (targets.empty() && paths_.size() == 1)) targets = {&default_target(*last)};
    if (paths_.size() == 1) return validate_passes(paths_[0], *last, validation_);
    const std::unique_ptr<Module> first = parse_module(store_.read(paths_[0]), targets);
    if (first->target != nullptr || targets.empty()) {
      targets = {&default_target(*first)};
      parse_module(last_file, targets);  // It must be well typed there too.
    }
    return validate_pair(paths_[0], *first, paths_[1], *last, validation_);
  }

  SourceStore store_;
  FileValidation validation_;
  ReportFiles report_files_;
  std::vector<std::string> paths_, targets_;
  std::string out_ = "assay-out", goroot_;
  std::optional<uint64_t> unroll_, effort_, jobs_;
  bool verbose_ = false, json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_validate_command() { return std::make_unique<ValidateCommand>(); }

}  // namespace assay
