// assay fuzz
#include <charconv>
#include <csignal>
#include <random>

#include "cli/checking.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/gen/rule_direction.h"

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
    options.number("--count", count_, 1, INT64_MAX, "How many functions to check");
    options.number("--seed", seed_, 0, UINT64_MAX, "The campaign's seed (default: a random one, which is reported)");
    options.number("--size", size_, 1, GeneratorOptions::max_size,
                   "About how many values a function has (default: 100)");
    options.text("--shard", shard_, "I/N: take the Ith of N equal parts of the functions, counting from 1");
    options.flag("--stop-on-finding", campaign_.stop_on_finding, "End at the first finding");
    options.flag("--no-rule-direction", undirected_, "Do not plant the matches of rules in the functions");
    options.flag("--coverage", campaign_.measure_coverage, "Also list the passes and ops that were never seen at work");
    checking_.declare(options);
  }

  Status run() override {
    read_shard();
    campaign_.seed = seed_.value_or(std::random_device()());
    campaign_.count = count_.value_or(INT64_MAX);
    campaign_.seconds = seconds_.value_or(count_ ? campaign_.seconds : 60);
    campaign_.generator.size = size_.value_or(campaign_.generator.size);
    campaign_.jobs = checking_.jobs();
    campaign_.count_rules = checking_.count_rules();
    campaign_.on_progress = [&](const CheckReport& report) { checking_.show_progress(report); };
    campaign_.interrupted = &interrupted;
    const std::vector<SourceFile> rules = checking_.read_rules();
    Subjects subjects;
    for (const Target* target : checking_.targets()) subjects.emplace_back(*target, rules);
    std::optional<RuleDirection> direction;
    if (!undirected_) campaign_.generator.direction = &direction.emplace(rules);
    Triage triage(checking_.triage_options());
    finish_on_signals();
    return checking_.finish(run_campaign(subjects, campaign_, triage));
  }

 private:
  void read_shard() {
    if (shard_.empty()) return;
    const char* end = shard_.data() + shard_.size();
    uint32_t part = 0;
    uint32_t parts = 0;
    const char* slash = std::from_chars(shard_.data(), end, part).ptr;
    const bool whole = slash != shard_.data() && *slash == '/' && std::from_chars(slash + 1, end, parts).ptr == end;
    if (!whole || parts == 0 || part > parts)
      throw InputError("--shard: `" + shard_ + "` is not I/N, with I from 1 to N");
    // Job arrays count from 0 or from 1; either way the N shards are all different.
    campaign_.shard = part % parts;
    campaign_.shards = parts;
  }

  Checking checking_;
  CampaignOptions campaign_;
  std::optional<double> seconds_;
  std::optional<uint64_t> count_, seed_, size_;
  std::string shard_;
  bool undirected_ = false;
};

}  // namespace

std::unique_ptr<Command> make_fuzz_command() { return std::make_unique<FuzzCommand>(); }

}  // namespace assay
