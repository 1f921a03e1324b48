// Shares out the rules.
#include "oracle/prove/batch.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

#include "backend/source/threads.h"
#include "oracle/prove/cache.h"

namespace assay {
namespace {

std::vector<Cover> earlier_covers(const Rule& rule, const RuleGroup& group) {
  std::vector<Cover> covers;
  for (const Rule* earlier = group.rules.data(); earlier != &rule; ++earlier) {
    std::ranges::move(find_covers(*earlier, rule, group.theory->ops), std::back_inserter(covers));
  }
  return covers;
}

Examination examine(Prover& prover, const RuleReport& report, const Theory& theory, std::span<const Cover> covers) {
  const Rule& rule = *report.rule;
  Examination examination{prover.prove(rule, theory, report.name, covers)};
  const Verdict verdict = examination.proof.verdict;
  if (covers.empty() || verdict == Verdict::Vacuous || verdict == Verdict::Unsupported ||
      !prover.is_shadowed(rule, theory, covers)) {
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

}  // namespace

std::vector<RuleReport> prove_all(std::span<const RuleGroup> groups, const BatchOptions& options) {
  std::vector<RuleReport> reports;
  std::vector<const RuleGroup*> owners;
  std::map<std::string, unsigned> name_uses;
  for (const RuleGroup& group : groups) {
    for (const Rule& rule : group.rules) {
      std::string name =
          fmt::format("{}-{}", std::filesystem::path(rule.position.file).stem().string(), rule.position.line);
      if (const unsigned uses = ++name_uses[name]; uses > 1) name += fmt::format("-{}", uses);
      reports.push_back({&rule, std::move(name)});
      owners.push_back(&group);
    }
  }

  std::optional<ProofCache> cache;
  if (!options.cache_folder.empty()) cache.emplace(options.cache_folder, options.prover);
  std::atomic<size_t> next = 0;
  std::mutex progress_mutex;
  size_t done = 0;
  const auto work = [&](unsigned) {
    Prover prover(options.prover);
    for (size_t i = next++; i < reports.size(); i = next++) {
      const double start = thread_seconds();
      RuleReport& report = reports[i];
      const Theory& theory = *owners[i]->theory;
      const std::vector<Cover> covers = earlier_covers(*report.rule, *owners[i]);
      const std::string key = cache && report.rule->unsupported.empty() ? cache->key(*report.rule, theory, covers) : "";
      std::optional<Examination> examination = key.empty() ? std::nullopt : cache->find(key);
      if (!examination) {
        examination = examine(prover, report, theory, covers);
        if (!key.empty()) cache->store(key, *examination);
      }
      report.proof = std::move(examination->proof);
      for (const uint32_t cover : examination->shadowing_covers) {
        const uint32_t line = covers[cover].rule->position.line;
        if (std::ranges::count(report.shadowed_by, line) == 0) report.shadowed_by.push_back(line);
      }
      report.seconds = thread_seconds() - start;
      const std::scoped_lock lock(progress_mutex);
      if (options.progress) options.progress(++done, reports.size());
    }
  };
  run_threads(std::min<size_t>(options.jobs, reports.size()), work, [&] { next = reports.size(); });
  return reports;
}

}  // namespace assay
