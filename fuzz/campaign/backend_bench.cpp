// Generates a batch of programs, and hands it to the checker.
#include "fuzz/campaign/backend_bench.h"

#include <fmt/core.h>

#include <numeric>

#include "backend/ir/text.h"
#include "backend/passes/shuffle.h"
#include "fuzz/campaign/backend_suspect.h"
#include "fuzz/campaign/coverage.h"
#include "fuzz/campaign/file_check.h"
#include "fuzz/campaign/rule_census.h"
#include "fuzz/campaign/validation_sample.h"
#include "fuzz/exec/process.h"
#include "fuzz/exec/user_command.h"
#include "fuzz/gen/generator.h"
#include "fuzz/gen/solver_inputs.h"
#include "reports/replay_command.h"

namespace assay {
namespace {

constexpr uint64_t batch_values = 6400;  // Enough to hide a trip to a guest, and small enough for the cache.
constexpr uint64_t max_batch_programs = 64;
constexpr uint64_t verify_one_in = 32;  // Verifying after every pass costs several times what compiling does.
constexpr uint64_t watch_one_in = 8;

class BackendBench : public TestBench {
 public:
  BackendBench(const FuzzSettings& bench_settings, std::span<const SourceFile> rules)
      : settings(bench_settings), user_rules(rules), subjects(own_subjects_) {
    for (const Target* target : find_targets(settings.targets)) own_subjects_.emplace_back(*target, rules);
    if (settings.directed) direction = &own_direction_.emplace(rules, ask_solver);
    take_stock();
  }
  BackendBench(const FuzzSettings& bench_settings, const Subjects& given, const RuleDirection* given_direction)
      : settings(bench_settings), subjects(given), direction(given_direction) {
    take_stock();
  }

  uint64_t batch_size() const override {
    return std::clamp<uint64_t>(batch_values / settings.size, 1, max_batch_programs);
  }
  std::unique_ptr<Tester> make_tester() override;
  std::string replay_command(const Finding& finding) const override {
    return assay::replay_command(finding.case_path, finding.target, settings.rule_paths);
  }
  std::map<std::string, std::string> tool_versions() const override {
    for (const Subject& subject : subjects) {
      const std::string emulator = find_emulator(subject.target);
      if (emulator.empty()) continue;
      const std::string banner = run_command({emulator, "--version"}, {}, 60).output;
      return {{"qemu", banner.substr(0, banner.find('\n'))}};
    }
    return {};
  }
  std::vector<RuleReference> rules() const override { return census->rules(); }
  std::optional<CoverageReport> coverage() const override {
    return watcher ? std::optional(watcher->report()) : std::nullopt;
  }

  const FuzzSettings settings;
  const std::span<const SourceFile> user_rules;
  const Subjects& subjects;
  const RuleDirection* direction = nullptr;
  std::optional<RuleCensus> census;
  std::optional<Coverage> watcher;

 private:
  void take_stock() {
    census.emplace(subjects);
    if (settings.measure_coverage) watcher.emplace(subjects);
  }

  Subjects own_subjects_;
  std::optional<RuleDirection> own_direction_;
};

class BackendTester : public Tester {
 public:
  explicit BackendTester(BackendBench& bench)
      : bench_(bench),
        generator_({.size = bench.settings.size, .direction = bench.direction}),
        checker_(bench.subjects),
        sample_(bench.settings, bench.subjects) {
    checker_.for_each_rewriter([&](const Subject& subject, const Rewriter& rewriter) {
      std::vector<size_t>& rules = unfired_.emplace_back(&subject, &rewriter).rules;
      rules.resize(subject.rules.size());
      std::iota(rules.begin(), rules.end(), 0);
    });
    checker_.on_encoded = [this](const Function& f) { note_encoded(f); };
  }

  BatchResult test(std::span<const uint64_t> programs) override {
    const FuzzSettings& settings = bench_.settings;
    programs_ = programs;
    jobs_.clear();
    StepCounts validated;
    for (const uint64_t program : programs) {
      if (modules_.size() == jobs_.size()) modules_.emplace_back();
      Module& module = modules_[jobs_.size()];
      const auto [has_fault, counterexample] = sample_.validate(program, generate(program, module), validated);
      if (counterexample) module.runs.insert(module.runs.begin(), *counterexample);
      if (bench_.watcher && program / settings.shard.parts % watch_one_in == 0) bench_.watcher->watch_passes(module);
      jobs_.push_back({&module, module.runs, has_fault || program % verify_one_in == 0,
                       Interpreter::default_fuel + uint64_t{100} * settings.size,
                       counterexample ? module.runs.data() : nullptr});
    }
    tally_ = checker_.check(jobs_);

    BatchResult result{.counts = counts_of(tally_, programs.size(), bench_.subjects),
                       .first_firings = std::exchange(first_firings_, {})};
    result.counts.validation = validated;
    for (const Failure& failure : tally_.failures) {
      result.failures.emplace_back([this, &failure, program = programs[failure.job]] {
        const bool is_refuted = failure.run != nullptr && failure.run == jobs_[failure.job].traced;
        const std::string origin =
            fmt::format("seed {}, program {}{}", bench_.settings.seed, program, is_refuted ? ", by validation" : "");
        return examine(failure, origin, program, examiner_);
      });
    }
    bench_.census->add_firings(checker_, result.fired);
    fired_before_.resize(result.fired.size());
    for (size_t rule = 0; rule < result.fired.size(); ++rule)
      result.fired[rule] -= std::exchange(fired_before_[rule], result.fired[rule]);
    return result;
  }

  bool still_fails(const Finding& finding) override {
    return has_failure({finding.case_path, finding.case_text},
                       {find_targets(bench_.settings.targets), {bench_.user_rules.begin(), bench_.user_rules.end()}});
  }

  std::string source_of(uint64_t program) override {
    generate(program, scratch_);
    return to_string(scratch_);
  }

 private:
  struct Unfired {
    const Subject* subject;
    const Rewriter* rewriter;
    std::vector<size_t> rules;
  };

  const Function& generate(uint64_t program, Module& module) {
    module.clear();
    const Function& f = generator_.generate(bench_.settings.seed, program, module);
    module.shuffle = shuffle_for_program(bench_.settings.seed, program);
    return f;
  }

  void note_encoded(const Function& f) {
    if (bench_.watcher) bench_.watcher->note_encoded(f);
    Unfired& unfired = *std::ranges::find(unfired_, f.target(), [](const Unfired& u) { return &u.subject->target; });
    std::erase_if(unfired.rules, [&](size_t rule) {
      if (unfired.rewriter->fired[rule] == 0) return false;
      const size_t job = std::ranges::find(jobs_, f.module, &Job::module) - jobs_.begin();
      first_firings_.emplace_back(bench_.census->number_of(*unfired.subject, rule), programs_[job]);
      return true;
    });
  }

  BackendBench& bench_;
  Generator generator_;
  Checker checker_;
  ValidationSample sample_;
  Examiner examiner_;
  std::deque<Module> modules_;
  Module scratch_;
  std::span<const uint64_t> programs_;
  std::vector<Job> jobs_;
  Tally tally_;
  std::vector<Unfired> unfired_;
  std::vector<std::pair<size_t, uint64_t>> first_firings_;
  std::vector<uint64_t> fired_before_;
};

std::unique_ptr<Tester> BackendBench::make_tester() { return std::make_unique<BackendTester>(*this); }

}  // namespace

std::unique_ptr<TestBench> make_backend_bench(const FuzzSettings& settings, std::span<const SourceFile> rules) {
  return std::make_unique<BackendBench>(settings, rules);
}

std::unique_ptr<TestBench> make_backend_bench(const FuzzSettings& settings, const Subjects& subjects,
                                              const RuleDirection* direction) {
  return std::make_unique<BackendBench>(settings, subjects, direction);
}

}  // namespace assay
