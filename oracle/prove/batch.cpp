// Shares out the rules.
#include "oracle/prove/batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "backend/source/threads.h"
#include "oracle/prove/cache.h"
#include "oracle/prove/cover_index.h"

namespace assay {
namespace {

// Earlier rules are dear to reason about. Where conventions may help, those are tried first, and shadowing only once.
enum class Attempt : uint8_t { Plain, BeforeConventions, UnderPremise };

Examination examine(Prover& prover, const Rule& rule, const Theory& theory, std::string_view name,
                    std::span<const Cover> covers, Attempt attempt) {
  Examination examination{
      prover.prove(rule, theory, name, attempt == Attempt::BeforeConventions ? covers.first(0) : covers)};
  const Verdict verdict = examination.proof.verdict;
  if (covers.empty() || attempt == Attempt::UnderPremise || verdict == Verdict::Vacuous ||
      verdict == Verdict::Unsupported || !prover.is_shadowed(rule, theory, covers)) {
    return examination;
  }
  // Leave out each cover that the others can do without.
  std::vector<Cover> needed(covers.begin(), covers.end());
  for (size_t i = covers.size(); i-- > 0;) {
    std::vector<Cover> others = needed;
    others.erase(others.begin() + static_cast<ptrdiff_t>(i));
    if (!others.empty() && prover.is_shadowed(rule, theory, others)) {
      needed = std::move(others);
    } else {
      examination.shadowing_covers.insert(examination.shadowing_covers.begin(), i);
    }
  }
  return examination;
}

bool is_right(const Proof& proof) { return proof.verdict == Verdict::Proved || proof.verdict == Verdict::Assumed; }

// What is known of a rule, now that it has been tried under the premise too.
Proof given_premise(Proof alone, const Premise& premise, Proof proof) {
  if (proof.verdict == Verdict::Vacuous || proof.verdict == Verdict::Unsupported) return alone;
  if (is_right(alone)) {
    if (!proof.crash.empty()) return alone;
    alone.crash.clear();
    std::ranges::copy(premise.conventions, std::back_inserter(alone.contracts));
    if (!premise.facts.empty()) alone.contracts.push_back("it would crash the compiler, but " + premise.facts);
    return alone;
  }
  if (is_right(proof)) {
    std::ranges::copy(premise.conventions, std::back_inserter(proof.contracts));
    if (premise.facts.empty()) return proof;
    proof.verdict = Verdict::Assumed;
    proof.reason = premise.facts + (proof.reason.empty() ? "" : "; and " + proof.reason);
  } else if (proof.verdict == Verdict::Unknown && alone.verdict == Verdict::Refuted && !premise.facts.empty()) {
    proof.reason = fmt::format("it is wrong unless {}; then, {}", premise.facts, proof.reason);
  }
  return proof;
}

// One for each thread.
class RuleExaminer {
 public:
  RuleExaminer(const ProverOptions& options, ProofCache* cache) : prover_(options), cache_(cache) {}

  void fill(RuleReport& report, const RuleGroup& group, const CoverIndex& index) {
    const Theory& theory = *group.theory;
    const std::vector<Cover> covers = index.covers_of(*report.rule);
    const auto premises = group.premises.find(report.rule - group.rules.data());
    const bool has_conventions = premises != group.premises.end() && premises->second.front().facts.empty() &&
                                 premises->second.front().faults.empty();
    Examination examination = recall(*report.rule, theory, report.name, covers,
                                     has_conventions ? Attempt::BeforeConventions : Attempt::Plain);
    report.proof = std::move(examination.proof);
    for (const uint32_t cover : examination.shadowing_covers) {
      const uint32_t line = covers[cover].rule->position.line;
      if (std::ranges::count(report.shadowed_by, line) == 0) report.shadowed_by.push_back(line);
    }
    if (premises == group.premises.end()) return;
    Proof& proof = report.proof;
    for (const Premise& premise : premises->second) {
      const auto attempt = [&] { return prove_under(premise, theory, report.name, covers); };
      if (premise.faults.empty()) {
        if (proof.verdict == Verdict::Refuted || proof.verdict == Verdict::Unknown || !proof.crash.empty())
          proof = given_premise(std::move(proof), premise, attempt());
      } else if (proof.verdict == Verdict::Refuted) {
        Proof otherwise = attempt();
        if (is_right(otherwise)) {
          proof.reason += "; it is right but for this: " + premise.faults;
          break;
        }
        // A known fault must not hide another.
        if (&premise == &premises->second.back() && otherwise.verdict == Verdict::Refuted) proof = std::move(otherwise);
      }
    }
  }

 private:
  Proof prove_under(const Premise& premise, const Theory& theory, const std::string& name,
                    std::span<const Cover> covers) {
    const Theory* narrowed = &theory;
    if (~premise.used_bits != 0) {
      Conventions conventions = theory.conventions;
      conventions.used_bits = premise.used_bits;
      narrowed = &narrowed_.emplace_back(theory.ops, theory.machines, conventions);
    }
    return recall(premise.rule, *narrowed, name + ".premise", covers, Attempt::UnderPremise).proof;
  }

  Examination recall(const Rule& rule, const Theory& theory, std::string_view name, std::span<const Cover> covers,
                     Attempt attempt) {
    const std::string key =
        cache_ != nullptr && rule.unsupported.empty()
            ? digest(fmt::format("{} {}", cache_->key(rule, theory, covers), static_cast<int>(attempt)))
            : "";
    if (std::optional<Examination> known = key.empty() ? std::nullopt : cache_->find(key)) return std::move(*known);
    Examination examination = examine(prover_, rule, theory, name, covers, attempt);
    if (!key.empty()) cache_->store(key, examination);
    return examination;
  }

  Prover prover_;
  ProofCache* cache_;
  std::deque<Theory> narrowed_;
};

}  // namespace

std::vector<Cover> earlier_covers(const Rule& rule, const RuleGroup& group) {
  std::vector<Cover> covers;
  for (const Rule* earlier = group.rules.data(); earlier != &rule; ++earlier) {
    std::ranges::move(find_covers(*earlier, rule, group.theory->ops), std::back_inserter(covers));
  }
  return covers;
}

std::vector<RuleReport> prove_all(std::span<const RuleGroup> groups, const BatchOptions& options) {
  std::vector<RuleReport> reports;
  std::vector<const RuleGroup*> owners;
  std::map<const RuleGroup*, CoverIndex> indexes;
  std::map<std::string, unsigned> name_uses;
  uint64_t number = 0;
  for (const RuleGroup& group : groups) {
    for (const Rule& rule : group.rules) {
      if (rule.position.line < group.first_line || rule.position.line > group.last_line) continue;
      if (options.is_wanted && !options.is_wanted(rule)) continue;
      std::string name =
          fmt::format("{}-{}", std::filesystem::path(rule.position.file).stem().string(), rule.position.line);
      if (const unsigned uses = ++name_uses[name]; uses > 1) name += fmt::format("-{}", uses);
      if (number++ % options.shards != options.shard) continue;
      reports.push_back({&rule, std::move(name), group.theory->conventions.go ? rule_digest(rule) : ""});
      owners.push_back(&group);
      indexes.try_emplace(&group, group);
    }
  }

  std::optional<ProofCache> cache;
  if (!options.cache_folder.empty()) cache.emplace(options.cache_folder, options.prover);
  std::atomic<size_t> next = 0;
  std::mutex progress_mutex;
  size_t done = 0;
  const auto work = [&](unsigned) {
    RuleExaminer examiner(options.prover, cache ? &*cache : nullptr);
    for (size_t i = next++; i < reports.size(); i = next++) {
      const double start = thread_seconds();
      examiner.fill(reports[i], *owners[i], indexes.at(owners[i]));
      reports[i].seconds = thread_seconds() - start;
      const std::scoped_lock lock(progress_mutex);
      if (options.progress) options.progress(++done, reports.size());
    }
  };
  run_threads(std::min<size_t>(options.jobs, reports.size()), work, [&] { next = reports.size(); });
  return reports;
}

}  // namespace assay
