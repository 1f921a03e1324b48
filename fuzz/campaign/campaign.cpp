// Batches are tested in any order, but their failures are triaged and their counts added in order. So nothing depends
// on how many threads there are, and a checkpoint is always a whole prefix of the campaign.
#include "fuzz/campaign/campaign.h"

#include <malloc.h>

#include <algorithm>
#include <chrono>

#include "backend/source/threads.h"
#include "fuzz/campaign/turns.h"

namespace assay {
namespace {

constexpr double checkpoint_seconds = 1;
constexpr size_t max_moments = 256;
// A tester keeps the most storage that any program has needed, in each of its slots, so it grows for as long as it
// lives.
constexpr uint64_t batches_per_tester = 256;

struct Batch {
  uint64_t programs = 0;
  BatchResult result;
  std::vector<std::string> causes;  // Of the failures that were triaged.
  bool is_whole = true;             // Otherwise the run ends here, and the next one tests this batch again.
};

class Campaign {
 public:
  Campaign(TestBench& bench, const Shard& shard, const CampaignOptions& options, Triage& triage, Progress progress)
      : bench_(bench),
        shard_(shard),
        options_(options),
        triage_(triage),
        progress_(std::move(progress)),
        first_(progress_.next),
        programs_(std::max(programs_in(shard, options.count), first_) - first_),
        batch_size_(bench.batch_size()),
        earlier_seconds_(progress_.counts.seconds),
        earlier_findings_(triage.size()) {}

  CheckReport run() {
    if (programs_ != 0) {
      run_threads(
          std::min<uint64_t>(options_.jobs, (programs_ - 1) / batch_size_ + 1), [&](unsigned) { work(); },
          [&] {
            ended_ = true;
            turns_.abandon();
          });
      if (!ended_) checkpoint();
      progress_.counts.seconds = earlier_seconds_ + seconds();
    }
    CheckReport report = progress_.counts;
    report.rules = count_rules(bench_.rules(), progress_.fired);
    report.histories[""] = progress_.history;
    report.findings = triage_.findings();
    for (Finding& finding : report.findings)
      finding.occurrences = std::max<uint64_t>(progress_.occurrences[finding.cause], 1);
    return report;
  }

 private:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }
  bool is_interrupted() const { return options_.interrupted != nullptr && *options_.interrupted; }
  bool should_stop() const { return ended_ || is_interrupted() || seconds() >= options_.seconds; }

  void work() {
    std::unique_ptr<Tester> tester;
    std::vector<uint64_t> programs;
    uint64_t batches = 0;
    do {
      const uint64_t number = next_batch_++;
      programs.clear();
      for (uint64_t i = number * batch_size_; i < std::min((number + 1) * batch_size_, programs_); ++i)
        programs.push_back((first_ + i) * shard_.parts + shard_.part);
      if (programs.empty()) break;
      if (batches++ % batches_per_tester == 0) {
        tester.reset();
        malloc_trim(0);
        tester = bench_.make_tester();
      }
      Batch batch{programs.size(), tester->test(programs)};
      if (!batch.result.failures.empty()) triage(number, batch);
      hand_in(number, std::move(batch), *tester);
      turns_.finish(number);
    } while (!should_stop());
  }

  // Time does not cut a run short before it has something to show, so that short runs still add up to a campaign.
  bool gives_up(uint64_t number) const {
    if (ended_) return true;
    return should_stop() && triage_.size() != 0 &&
           (is_interrupted() || number != 0 || triage_.size() > earlier_findings_);
  }

  void triage(uint64_t number, Batch& batch) {
    const auto& failures = batch.result.failures;
    std::vector<Suspect> suspects;  // Blamed ahead of this batch's turn.
    while (suspects.size() < (options_.stop_on_finding ? 1 : failures.size()) && !should_stop())
      suspects.push_back(failures[suspects.size()]());
    turns_.wait_for(number);
    for (size_t i = 0; i < failures.size() && batch.is_whole; ++i) {
      batch.is_whole = !gives_up(number);
      if (!batch.is_whole) break;
      const Finding& finding = triage_.report(i < suspects.size() ? std::move(suspects[i]) : failures[i]());
      batch.causes.push_back(finding.cause);
      batch.is_whole = !options_.stop_on_finding || finding.status != Finding::Status::New;
    }
    batch.result.failures.clear();
  }

  void hand_in(uint64_t number, Batch batch, Tester& tester) {
    const std::scoped_lock lock(mutex_);
    waiting_.emplace(number, std::move(batch));
    while (!ended_ && waiting_.contains(batches_added_)) {
      const Batch ready = std::move(waiting_.extract(batches_added_++).mapped());
      if (!ready.is_whole) {
        checkpoint();
        ended_ = true;
      }
      add(ready, tester);
    }
    if (!ended_ && seconds() >= next_checkpoint_) checkpoint();
    if (options_.on_batch) options_.on_batch(progress_.counts, triage_.size());
  }

  void add(const Batch& batch, Tester& tester) {
    const BatchResult& result = batch.result;
    progress_.fired.resize(result.fired.size());
    if (options_.on_novel_program) keep_novel_programs(result, tester);
    for (size_t rule = 0; rule < result.fired.size(); ++rule) progress_.fired[rule] += result.fired[rule];
    for (const std::string& cause : batch.causes) ++progress_.occurrences[cause];
    progress_.next += batch.programs;
    progress_.counts.add_counts(result.counts);
    progress_.counts.seconds = earlier_seconds_ + seconds();
    if (ended_) progress_.counts.add_counts({.coverage = bench_.coverage()});
    note_moment();
  }

  void keep_novel_programs(const BatchResult& result, Tester& tester) const {
    std::map<size_t, uint64_t> earliest;
    for (const auto& [rule, program] : result.first_firings) {
      if (progress_.fired[rule] != 0) continue;
      uint64_t& first = earliest.emplace(rule, program).first->second;
      first = std::min(first, program);
    }
    std::set<uint64_t> programs;
    for (const auto& [rule, program] : earliest) {
      if (programs.insert(program).second) options_.on_novel_program(program, tester.source_of(program));
    }
  }

  // The last moment is always the latest; the others are spread evenly over the campaign's time.
  void note_moment() {
    std::vector<Moment>& history = progress_.history;
    const double now = progress_.counts.seconds;
    if (history.size() >= 2 && history.back().seconds - history[history.size() - 2].seconds < 2 * now / max_moments)
      history.pop_back();
    if (history.size() == max_moments) {
      for (size_t i = 0; i < max_moments / 2; ++i) history[i] = history[2 * i + 1];
      history.resize(max_moments / 2);
    }
    history.push_back(
        {now, progress_.counts.checks(), progress_.fired.size() - std::ranges::count(progress_.fired, 0)});
  }

  void checkpoint() {
    next_checkpoint_ = seconds() + checkpoint_seconds;
    progress_.counts.add_counts({.coverage = bench_.coverage()});
    if (options_.on_checkpoint) options_.on_checkpoint(progress_);
  }

  TestBench& bench_;
  const Shard shard_;
  const CampaignOptions& options_;
  Triage& triage_;
  Progress progress_;
  const uint64_t first_, programs_;  // Of this run.
  const uint64_t batch_size_;
  const double earlier_seconds_;
  const size_t earlier_findings_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<uint64_t> next_batch_ = 0;
  std::atomic<bool> ended_ = false;  // No more is added.
  Turns turns_;

  std::mutex mutex_;  // For progress_, and these.
  std::map<uint64_t, Batch> waiting_;
  uint64_t batches_added_ = 0;
  double next_checkpoint_ = checkpoint_seconds / 4;
};

}  // namespace

uint64_t programs_in(const Shard& shard, uint64_t count) {
  return count / shard.parts + (count % shard.parts > shard.part);
}

CheckReport run_campaign(TestBench& bench, const Shard& shard, const CampaignOptions& options, Triage& triage,
                         Progress progress) {
  return Campaign(bench, shard, options, triage, std::move(progress)).run();
}

}  // namespace assay
