// Runs an engine's jobs on threads of their own, while this one checks what they leave on the disk.
#include "fuzz/engines/driver/engine_campaign.h"

#include <fmt/core.h>

#include <random>
#include <thread>

#include "backend/source/output.h"
#include "backend/source/threads.h"
#include "fuzz/campaign/backend_suspect.h"
#include "fuzz/campaign/rule_census.h"
#include "fuzz/engines/driver/engine_files.h"
#include "fuzz/engines/driver/engine_replay.h"
#include "fuzz/engines/program.h"
#include "fuzz/gen/random.h"
#include "reports/replay_command.h"

namespace assay {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr size_t batch_programs = 32;
constexpr auto poll_interval = 100ms;

class EngineCampaign {
 public:
  EngineCampaign(Engine engine, FuzzTarget target, FolderRun& run)
      : engine_(engine),
        run_(run),
        folder_(run.folder),
        rules_(read_all(store_, run.settings.rule_paths)),
        corpus_(fs::absolute(folder_.path()) / "corpus" / name_of(target)),
        settings_{target, run.settings.targets, {}, run.settings.size, run.settings.directed} {
    for (const Target* machine : find_targets(run.settings.targets)) subjects_.emplace_back(*machine, rules_);
    checker_.emplace(subjects_);
    if (!run.has_seed) run.settings.seed = std::random_device()();
    prepare_engine(engine, run.note);
  }

  CheckReport run() {
    start_ = std::chrono::steady_clock::now();
    prepare_scratch();
    fill_corpus(corpus_, settings_);
    run_.triage.save = [this](Finding& finding) { save(finding); };
    triage_.emplace(run_.triage);
    if (run_.resumes) adopt_findings(folder_, *triage_, run_.note);
    const size_t adopted = triage_->size();
    has_enough_ = [this, adopted] { return triage_->size() > adopted && (run_.campaign.stop_on_finding || is_over()); };

    // An engine's program could not even start with a compiler that fails on the runtime.
    const bool is_broken =
        std::ranges::any_of(subjects_, [](const Subject& s) { return s.broken_routine.has_value(); });
    if (is_broken) check_corpus(true);
    const uint64_t executions = is_broken ? 0 : run_jobs();
    fs::remove_all(scratch_);

    CheckReport report = counts_;
    report.seed = run_.settings.seed;
    report.seconds = seconds();
    report.findings = triage_->findings();
    report.engine = {std::string(name_of(engine_)), std::string(name_of(settings_.fuzz_target)), executions,
                     files_in(corpus_).size()};
    if (!is_parser(settings_.fuzz_target)) {
      const RuleCensus census(subjects_);
      std::vector<uint64_t> fired;
      census.add_firings(*checker_, fired);
      report.rules = count_rules(census.rules(), fired);
    }
    return report;
  }

 private:
  uint64_t run_jobs() {
    job(0).screen_corpus();
    const unsigned jobs = run_.campaign.jobs;
    const uint64_t count = programs_in(run_.settings.shard, run_.campaign.count);
    std::atomic<uint64_t> executions = 0;
    running_ = jobs;
    const auto work = [&](unsigned thread) {
      if (thread == 0) return watch();
      executions += job(thread - 1).run(programs_in({thread - 1, jobs}, count));
      --running_;
    };
    run_threads(jobs + 1, work, [&] { abandoned_ = true; });
    return executions;
  }

  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

  bool is_over() const {
    const CampaignOptions& options = run_.campaign;
    return abandoned_ || seconds() >= options.seconds || (options.interrupted != nullptr && *options.interrupted);
  }

  void prepare_scratch() {
    const fs::path parent = fs::absolute(folder_.path()) / "engines" / name_of(settings_.fuzz_target);
    scratch_ = parent / fmt::format("{}-{}-{}", name_of(engine_), run_.settings.seed, run_.settings.shard.part);
    lock_.emplace(scratch_);
    settings_.finds = scratch_ / "finds";
    finds_ = take_over_scratch(scratch_);
    // The engine's processes cannot read a pipe that this one has emptied.
    for (const SourceFile& file : rules_) {
      std::string& path = settings_.rule_paths.emplace_back(file.name);
      if (fs::is_regular_file(path) && !path.starts_with("/dev/") && !path.starts_with("/proc/")) continue;
      path = scratch_ / fmt::format("{}.rules", settings_.rule_paths.size());
      write_file(path, file.text);
    }
  }

  EngineJob job(unsigned number) {
    return {engine_,
            settings_,
            corpus_,
            scratch_,
            number,
            Random(run_.settings.seed, run_.settings.shard.part).next(),
            [this] { return is_over() || has_enough_(); },
            [this](Death death) {
              const std::scoped_lock lock(mutex_);
              deaths_.push_back(std::move(death));
            }};
  }

  void save(Finding& finding) const {
    const std::vector<std::string>& rule_paths = run_.settings.rule_paths;
    const ToolVersions tools = engine_tools(settings_.fuzz_target);
    folder_.save(finding, {run_.settings, rules_}, tools, [&](const Finding& placed) {
      return is_engine_only(placed) ? engine_replay_command(placed, tools, rule_paths)
                                    : replay_command(placed.case_path, placed.target, rule_paths);
    });
  }

  void watch() {
    for (bool is_last = false; !is_last && !abandoned_;) {
      is_last = running_ == 0;
      if (engine_ == Engine::Afl) harvest_afl(is_last);
      examine_finds();
      check_corpus(is_last);
      counts_.seconds = seconds();
      if (run_.campaign.on_batch) run_.campaign.on_batch(counts_, triage_->size());
      if (!is_last) std::this_thread::sleep_for(poll_interval);
    }
  }

  void harvest_afl(bool is_last) {
    for (unsigned number = 0; number < run_.campaign.jobs; ++number) {
      const EngineJob afl = job(number);
      for (const fs::path& file : new_files_.in(afl.afl_folder() / "queue", is_last)) {
        const bool is_own = file.filename().native().find(",src:") != std::string::npos;
        if (const std::string input = read_if_there(file); is_own && !input.empty()) add_to_corpus(corpus_, input);
      }
      for (const char* kind : {"crashes", "hangs"}) {
        for (const fs::path& file : new_files_.in(afl.afl_folder() / kind, is_last))
          afl.on_death({read_if_there(file), "", std::string_view(kind) == "hangs"});
      }
    }
  }

  std::string origin() const {
    return fmt::format("{} on {}, seed {}", name_of(engine_), name_of(settings_.fuzz_target), run_.settings.seed);
  }

  void report_alone(const Death& death, bool has_died) {
    std::optional<Suspect> suspect = examine_alone(death, has_died, settings_);
    if (!suspect) return;
    // This process recovers from a pass that crashes, but not from one that corrupts memory.
    const Finding& seen = suspect->finding;
    const bool is_safe = has_died && !seen.pass.empty() && !seen.detail.starts_with("AddressSanitizer");
    if (is_safe && check({&death.input, 1}, origin())) return;
    suspect->program = triage_->size();
    suspect->finding.origin = origin();
    triage_->report(std::move(*suspect));
  }

  // What killed the target might kill this process too. What only failed there gets the usual checks first.
  void examine_finds() {
    std::unique_lock lock(mutex_);
    const std::vector<Death> deaths = std::exchange(deaths_, {});
    lock.unlock();
    for (const Death& death : deaths) {
      if (!has_enough_()) report_alone(death, true);
    }
    for (const std::string& input : std::exchange(finds_, {})) examine_find(input);
    for (const fs::path& file : files_in(settings_.finds)) {
      examine_find(read_if_there(file));
      fs::remove(file);
    }
  }

  void examine_find(const std::string& input) {
    if (has_enough_()) return;
    if (is_parser(settings_.fuzz_target) || !check({&input, 1}, origin())) report_alone({input}, false);
  }

  void check_corpus(bool is_last) {
    if (settings_.fuzz_target == FuzzTarget::Rules) return;
    const std::vector<fs::path> files = new_files_.in(corpus_, is_last);
    for (size_t first = 0; first < files.size() && !has_enough_() && !abandoned_; first += batch_programs) {
      std::vector<std::string> inputs;
      for (size_t i = first; i < std::min(first + batch_programs, files.size()); ++i)
        inputs.push_back(read_if_there(files[i]));
      check(inputs, "the corpus of " + origin());
    }
  }

  // Returns whether anything failed.
  bool check(std::span<const std::string> inputs, const std::string& origin) {
    SourceStore store;
    std::vector<std::unique_ptr<Module>> programs;
    std::vector<Job> jobs;
    for (const std::string& input : inputs) {
      std::unique_ptr<Module> program = read_program(store.add("", input).text);
      if (program == nullptr) continue;
      jobs.push_back({program.get(), program->runs, true, program_fuel});
      programs.push_back(std::move(program));
    }
    const Tally tally = checker_->check(jobs);
    counts_.add_counts(counts_of(tally, jobs.size(), subjects_));
    for (const Failure& failure : tally.failures) {
      if (!has_enough_()) triage_->report(examine(failure, origin, triage_->size(), examiner_));
    }
    return !tally.failures.empty();
  }

  const Engine engine_;
  FolderRun& run_;
  const CampaignFolder folder_;
  SourceStore store_;
  const std::vector<SourceFile> rules_;
  const fs::path corpus_;
  EngineSettings settings_;
  fs::path scratch_;
  std::optional<CampaignWriter> lock_;
  std::chrono::steady_clock::time_point start_;
  std::optional<Triage> triage_;
  std::function<bool()> has_enough_;

  // The watching thread's.
  Subjects subjects_;
  std::optional<Checker> checker_;
  Examiner examiner_;
  CheckReport counts_;
  NewFiles new_files_;
  std::vector<std::string> finds_;  // That an earlier campaign left.

  std::mutex mutex_;
  std::vector<Death> deaths_;
  std::atomic<unsigned> running_ = 0;
  std::atomic<bool> abandoned_ = false;
};

}  // namespace

CheckReport run_engine_in_folder(Engine engine, FuzzTarget target, FolderRun run) {
  return EngineCampaign(engine, target, run).run();
}

}  // namespace assay
