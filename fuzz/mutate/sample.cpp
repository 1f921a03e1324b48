// Puts each draw to the prover, as each target would run it.
#include "fuzz/mutate/sample.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>

#include "backend/source/threads.h"
#include "backend/target/target.h"
#include "fuzz/gen/solver_inputs.h"
#include "oracle/prove/rule_groups.h"

namespace assay {
namespace {

constexpr double prover_seconds = 1;
constexpr uint64_t most_fruitless_draws = 2000;  // In a row.

enum class Judgement : uint8_t { Repeated, IllTyped, Harmless, Undecided, Wrong };

struct Draw {
  Judgement judgement = Judgement::Repeated;
  Mutant mutant;
};

// One for each thread.
class Judge {
 public:
  explicit Judge(const RuleLibrary& library) : library_(library) {}

  Judgement judge(const Rule& original, Mutant& mutant) {
    const RuleFile& file = library_.file_of(original).file;
    std::vector<Rule> rules;
    try {
      rules = readers_.of(file.target).read({file.source.name, mutant.text});
    } catch (const InputError&) {
      return Judgement::IllTyped;
    }
    if (rules.size() != 1 || !rules[0].unsupported.empty() || rules[0].match[0].op == Op::Copy)
      return Judgement::IllTyped;
    const Rule& rule = rules[0];

    // A rule of several targets' is first tried for all machines at once, which settles most.
    if (mutant.targets.size() > 1) {
      const Judgement everywhere = judgement_of(prover_.prove(rule, theory(file, nullptr)));
      if (everywhere != Judgement::Wrong) return everywhere;
    }
    Judgement worst = Judgement::Harmless;
    for (const std::string& name : mutant.targets) {
      const Target& target = find_target(name);
      const auto covers = covers_among(library_.tried_before(original, &target), rule, *target.ops);
      const Proof proof = prover_.prove_uncovered(rule, theory(file, &target), covers);
      Judgement judgement = judgement_of(proof);
      // Every built-in rule keeps locals at SP. If the mutant does too, it never meets one that is elsewhere.
      if (judgement == Judgement::Wrong && file.target != nullptr &&
          judgement_of(prover_.prove_uncovered(rule, theory(file, &target, true), covers)) == Judgement::Harmless) {
        judgement = Judgement::Harmless;
      }
      mutant.fault = proof.reason;
      if (judgement == Judgement::Wrong || judgement == Judgement::IllTyped) return judgement;
      worst = std::max(worst, judgement);
    }
    return worst;
  }

 private:
  static Judgement judgement_of(const Proof& proof) {
    if (proof.verdict == Verdict::Refuted) return proof.is_ill_typed ? Judgement::IllTyped : Judgement::Wrong;
    return proof.verdict == Verdict::Proved || proof.verdict == Verdict::Vacuous ? Judgement::Harmless
                                                                                 : Judgement::Undecided;
  }

  // The file's own, or its conventions on one target's machine.
  const Theory& theory(const RuleFile& file, const Target* target, bool locals_at_sp = false) {
    std::unique_ptr<Theory>& kept = theories_[{file.set, file.target, target, locals_at_sp}];
    if (!kept && target == nullptr) kept = make_theory(file.set, file.target);
    if (kept) return *kept;
    Conventions conventions = theory(file, nullptr).conventions;
    conventions.locals_at_sp = locals_at_sp;
    kept = std::make_unique<Theory>(*target->ops, std::vector{target->machine}, conventions);
    return *kept;
  }

  const RuleLibrary& library_;
  Prover prover_{{.timeout = prover_seconds}};
  RuleReaders readers_;
  std::map<std::tuple<RuleSet, const Target*, const Target*, bool>, std::unique_ptr<Theory>> theories_;
};

class Sampling {
 public:
  explicit Sampling(const SampleOptions& options) : options_(options) {
    const std::vector<RuleFile> wanted = builtin_files_in(nullptr, options.sets);
    for (const RuleLibrary::File& file : library_.files()) {
      const auto is_file = [&](const RuleFile& other) { return other.source.name == file.file.source.name; };
      if (std::ranges::none_of(wanted, is_file)) continue;
      for (const Rule& rule : file.rules) rules_.push_back(&rule);
    }
  }

  Sample run() {
    run_threads(options_.jobs, [&](unsigned) { work(); }, [&] { is_done_ = true; });
    return std::move(sample_);
  }

 private:
  void work() {
    Judge judge(library_);
    while (!is_done_) {
      std::unique_lock lock(mutex_);
      const uint64_t number = next_++;
      Random random(options_.seed, number);
      const Rule& rule = *random.among(rules_);
      Draw draw;
      const bool is_new = make(rule, random, draw.mutant);
      lock.unlock();
      draw.mutant.number = number;
      if (is_new) draw.judgement = judge.judge(rule, draw.mutant);
      lock.lock();
      waiting_.emplace(number, std::move(draw));
      take_in_order();
    }
  }

  bool make(const Rule& rule, Random& random, Mutant& mutant) {
    const RuleLibrary::File& file = library_.file_of(rule);
    std::optional<MutatedText> mutated =
        mutate(rule, file.file.target != nullptr ? *file.file.target->ops : generic_ops(), random);
    if (!mutated || !seen_.emplace(&rule, mutated->text).second) return false;
    mutant.original = {std::string(rule.position.file), rule.position.line, rule.text};
    mutant.mutation = mutated->mutation;
    mutant.text = std::move(mutated->text);
    for (const std::string_view name : target_names()) {
      if (file.is_for(find_target(name))) mutant.targets.emplace_back(name);
    }
    for (const Rule& other : file.rules) (mutant.file_text += &other == &rule ? mutant.text : other.text) += '\n';
    return true;
  }

  // So that the sample does not depend on how many threads there are.
  void take_in_order() {
    for (; !is_done_ && waiting_.contains(taken_); ++taken_) {
      Draw draw = std::move(waiting_.extract(taken_).mapped());
      sample_.harmless += draw.judgement == Judgement::Harmless ? 1 : 0;
      sample_.ill_typed += draw.judgement == Judgement::IllTyped ? 1 : 0;
      sample_.undecided += draw.judgement == Judgement::Undecided ? 1 : 0;
      if (draw.judgement == Judgement::Wrong) sample_.mutants.push_back(std::move(draw.mutant));
      const uint64_t last_fruitful = sample_.mutants.empty() ? 0 : sample_.mutants.back().number;
      is_done_ = sample_.mutants.size() == options_.count || taken_ - last_fruitful == most_fruitless_draws;
    }
  }

  const SampleOptions& options_;
  const RuleLibrary library_{{}};
  std::vector<const Rule*> rules_;
  std::atomic<bool> is_done_ = false;

  std::mutex mutex_;
  uint64_t next_ = 0, taken_ = 0;
  std::set<std::pair<const Rule*, std::string>> seen_;
  std::map<uint64_t, Draw> waiting_;
  Sample sample_;
};

}  // namespace

Sample sample_mutants(const SampleOptions& options) { return Sampling(options).run(); }

}  // namespace assay
