// assay fuzz
#include <csignal>
#include <filesystem>

#include "cli/checking.h"
#include "cli/shared_options.h"
#include "fuzz/engines/driver/engine_campaign.h"
#include "fuzz/folder/resume.h"
#include "fuzz/gen/generator.h"

namespace assay {
namespace {

std::atomic<bool> interrupted;  // A signal handler can reach nothing else.

// The first signal ends the campaign after its current batches, with a report; a second ends the process.
void finish_on_signals() {
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

class FuzzCommand : public Command {
 public:
  void declare(Options& options) override {
    options.duration("--time", seconds_, "How long to run (default: 60s, unless --count is given)");
    options.number("--count", count_, 1, INT64_MAX, "How many functions to check, those of earlier runs included");
    options.number("--seed", seed_, 0, UINT64_MAX, "The campaign's seed (default: a random one, which is reported)");
    options.number("--size", size_, 1, GeneratorOptions::max_size,
                   "About how many values a function has (default: 100)");
    options.text("--go", goroot_, "Test the Go toolchain in this GOROOT instead; --targets then takes GOARCH names");
    declare_shard(options, shard_, "functions");
    options.flag("--stop-on-finding", run_.campaign.stop_on_finding, "End at the first finding");
    options.flag("--no-rule-direction", undirected_, "Do not plant the matches of rules in the functions");
    options.flag("--coverage", run_.settings.measure_coverage,
                 "Also list the passes and ops that were never seen at work");
    options.number("--validate-one-in", validate_one_in_, 1, UINT32_MAX,
                   "Prove each pass for one check in this many (default: what takes about a fifth of the time)");
    options.flag("--no-validate", unvalidated_, "Prove no passes");
    options.text("--engine", engine_, "libfuzzer or afl: let a coverage-guided engine choose the inputs");
    options.text("--fuzz-target", fuzz_target_,
                 "What the engine runs: pipeline (default), allocator, native, ssa or rules");
    checking_.declare(options);
  }

  Status run() override {
    FuzzSettings& settings = run_.settings;
    settings.seed = seed_.value_or(0);
    settings.size = size_.value_or(settings.size);
    settings.targets = checking_.targets();
    settings.rule_paths = checking_.rule_paths;
    settings.shard = read_shard(shard_);
    settings.directed = !undirected_;
    if (!goroot_.empty()) settings.goroot = std::filesystem::absolute(goroot_).lexically_normal();

    if (validate_one_in_ && (unvalidated_ || !goroot_.empty() || !engine_.empty()))
      throw InputError("--validate-one-in cannot be used with --no-validate, --go or --engine");
    settings.validate_one_in = unvalidated_ ? 0 : validate_one_in_;

    Reporting& reporting = checking_.reporting;
    CampaignOptions& campaign = run_.campaign;
    campaign.count = count_.value_or(campaign.count);
    campaign.seconds = seconds_.value_or(count_ ? campaign.seconds : 60);
    campaign.jobs = checking_.jobs();
    campaign.interrupted = &interrupted;
    campaign.on_batch = [&](const CheckReport& counts, size_t findings) { reporting.show_progress(counts, findings); };

    run_.folder = checking_.folder();
    run_.resumes = !checking_.out.empty();
    run_.has_seed = seed_.has_value();
    run_.triage = reporting.triage_options();
    run_.note = [&](const std::string& text) { reporting.note(text); };
    finish_on_signals();
    if (!engine_.empty()) return reporting.finish(run_engine());
    if (!fuzz_target_.empty()) throw InputError("--fuzz-target needs --engine");
    const CheckReport report = run_in_folder(run_);
    checking_.warn_of_idle_rules(report);
    return reporting.finish(report);
  }

 private:
  CheckReport run_engine() {
    if (run_.settings.measure_coverage) throw InputError("--coverage cannot be used with --engine");
    if (!goroot_.empty()) throw InputError("--go cannot be used with --engine");
    run_.settings.size = size_.value_or(EngineSettings().size);
    const FuzzTarget target = fuzz_target_.empty() ? FuzzTarget::Pipeline : find_fuzz_target(fuzz_target_);
    return run_engine_in_folder(find_engine(engine_), target, run_);
  }

  Checking checking_{"assay fuzz"};
  FolderRun run_;
  std::optional<double> seconds_;
  std::optional<uint64_t> count_, seed_, size_, validate_one_in_;
  std::string shard_, engine_, fuzz_target_, goroot_;
  bool undirected_ = false, unvalidated_ = false;
};

}  // namespace

std::unique_ptr<Command> make_fuzz_command() { return std::make_unique<FuzzCommand>(); }

}  // namespace assay
