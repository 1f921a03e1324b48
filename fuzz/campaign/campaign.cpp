// Generates and checks programs in batches, on several threads.
#include "fuzz/campaign/campaign.h"

#include <fmt/core.h>

#include "backend/source/threads.h"
#include "fuzz/campaign/coverage.h"
#include "fuzz/campaign/totals.h"
#include "fuzz/campaign/turns.h"

namespace assay {
namespace {

constexpr uint64_t batch_values =
    6400;  // Enough to hide the cost of a trip to a guest, and small enough for the cache.
constexpr uint64_t max_batch_programs = 64;
constexpr uint64_t verify_one_in = 32;  // Verifying after every pass costs several times what compiling does.
constexpr uint64_t watch_one_in = 8;

class Campaign {
 public:
  Campaign(const Subjects& subjects, const CampaignOptions& options, Triage& triage)
      : subjects_(subjects),
        options_(options),
        triage_(triage),
        totals_(subjects),
        programs_(options.count / options.shards + (options.count % options.shards > options.shard)),
        batch_size_(std::clamp<uint64_t>(batch_values / std::max(options.generator.size, 1U), 1, max_batch_programs)) {}

  CheckReport run() {
    if (options_.measure_coverage) coverage_.emplace(subjects_);
    const uint64_t batches = programs_ / batch_size_ + 1;
    run_threads(
        std::min<uint64_t>(options_.jobs, batches), [&](unsigned) { work(); },
        [&] {
          stopped_ = true;
          turns_.abandon();
        });
    CheckReport report = totals_.finish(triage_.findings());
    report.seed = options_.seed;
    if (coverage_) report.coverage = coverage_->report();
    return report;
  }

 private:
  bool should_stop() const {
    return stopped_ || (options_.interrupted != nullptr && *options_.interrupted) ||
           totals_.seconds() >= options_.seconds;
  }

  uint64_t index_of(uint64_t program) const { return program * options_.shards + options_.shard; }

  void work() {
    Generator generator(options_.generator);
    Checker checker(subjects_);
    Examiner examiner;
    if (coverage_) checker.on_encoded = [&](const Function& f) { coverage_->note_encoded(f); };
    std::vector<Module> modules(batch_size_);
    std::vector<Job> jobs;
    do {
      const uint64_t first = next_program_.fetch_add(batch_size_);
      jobs.clear();
      for (uint64_t program = first; program < std::min(first + batch_size_, programs_); ++program) {
        Module& module = modules[jobs.size()];
        module.clear();
        generator.generate(options_.seed, index_of(program), module);
        if (coverage_ && program % watch_one_in == 0) coverage_->watch_passes(module);
        jobs.push_back({&module, module.runs, index_of(program) % verify_one_in == 0,
                        Interpreter::default_fuel + uint64_t{100} * options_.generator.size});
      }
      if (jobs.empty()) break;
      record(checker.check(jobs), first, jobs.size(), examiner);
    } while (!should_stop());
    if (options_.count_rules) totals_.add_rule_counts(checker);
  }

  // Batches are reported in order, so that the findings do not depend on how many threads there are.
  void report(std::span<const Failure> failures, uint64_t first, Examiner& examiner) {
    const auto has_enough = [&] { return triage_.size() != 0 && (options_.stop_on_finding || should_stop()); };
    if (options_.stop_on_finding) stopped_ = true;
    std::vector<Diagnosis> diagnoses;
    for (const Failure& failure : options_.stop_on_finding ? failures.first(1) : failures) {
      if (has_enough() || (!diagnoses.empty() && should_stop())) break;
      const std::string origin = fmt::format("seed {}, program {}", options_.seed, index_of(first + failure.job));
      diagnoses.push_back(examiner.diagnose(failure, origin));
    }
    turns_.wait_for(first / batch_size_);
    for (size_t i = 0; i < diagnoses.size() && !has_enough(); ++i)
      triage_.report(std::move(diagnoses[i]), "", index_of(first + failures[i].job), &examiner);
  }

  void record(const Tally& tally, uint64_t first, size_t count, Examiner& examiner) {
    if (!tally.failures.empty()) report(tally.failures, first, examiner);
    turns_.finish(first / batch_size_);
    totals_.add(count, tally, [&](CheckReport& report) {
      report.findings.resize(triage_.size());  // Progress shows only how many there are.
      if (options_.on_progress) options_.on_progress(report);
    });
  }

  const Subjects& subjects_;
  const CampaignOptions& options_;
  Triage& triage_;
  Totals totals_;
  Turns turns_;
  std::optional<Coverage> coverage_;
  const uint64_t programs_;  // In this shard.
  const uint64_t batch_size_;
  std::atomic<uint64_t> next_program_ = 0;
  std::atomic<bool> stopped_ = false;
};

}  // namespace

CheckReport run_campaign(const Subjects& subjects, const CampaignOptions& options, Triage& triage) {
  return Campaign(subjects, options, triage).run();
}

}  // namespace assay
