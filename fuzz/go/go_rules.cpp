// Puts a tree's rule files in the order of its passes, and remembers which rules have counterexamples.
#include "fuzz/go/go_rules.h"

#include "fuzz/gen/generator.h"
#include "oracle/prove/batch.h"

namespace assay {
namespace {

constexpr uint64_t attempts_for_a_rule = 32;
constexpr uint64_t attempts_against_a_premise = 8;  // Such a rule is thought to be safe from its counterexamples.

std::vector<std::string> sets_in_order(const GoArch& arch) {
  std::vector<std::string> sets = {"generic", "divisible", "divmod", "dec"};
  if (model_of(arch).machine.word_size == 4) sets.emplace_back("dec64");
  for (const char* suffix : {"", "latelower", "splitload"}) sets.push_back(std::string(arch.rule_set) + suffix);
  return sets;
}

}  // namespace

GoRules::GoRules(GoTree& tree, const std::filesystem::path& cache_folder) : tree_(tree) {
  if (!cache_folder.empty()) cache_.emplace(cache_folder, options_);
}

bool GoRules::serves(std::string_view set, const GoArch& arch) {
  return std::ranges::count(sets_in_order(arch), set) != 0;
}

void GoRules::add(const GoArch& arch) {
  if (machines_.contains(&arch)) return;
  OfMachine machine;
  RulePipeline pipeline{&tree_.ops(arch.rule_set), model_of(arch).machine};
  for (const std::string& set : sets_in_order(arch)) {
    if (std::ranges::count(tree_.sets(), set) == 0) continue;
    if (!groups_.contains(set)) groups_.emplace(set, go_group(tree_, set));
    const RuleGroup& group = groups_.at(set);
    std::vector<const Rule*>& pass = pipeline.passes.emplace_back();
    for (const Rule& rule : group.rules) {
      pass.push_back(&rule);
      if (rule.unsupported.empty()) machine.rules.push_back({&group, &rule});
    }
  }
  machine.direction = std::make_unique<RuleDirection>(std::vector{std::move(pipeline)}, std::vector<Aim>());
  machines_.emplace(&arch, std::move(machine));
}

const std::vector<Witness>& GoRules::witnesses(const GoRule& rule) {
  std::unique_lock lock(mutex_);
  Answer& answer = answers_[rule.rule];
  lock.unlock();
  std::call_once(answer.asked, [&] {
    const Theory& theory = *rule.group->theory;
    const std::vector<Cover> covers = earlier_covers(*rule.rule, *rule.group);
    // Only that there are none is kept, since that is the answer for nearly every rule.
    const std::string key = cache_ ? digest("no witness " + cache_->key(*rule.rule, theory, covers)) : "";
    if (cache_ && cache_->find(key)) return;
    answer.witnesses = find_witnesses(*rule.rule, theory, covers);
    if (cache_ && answer.witnesses.empty()) cache_->store(key, {});
  });
  return answer.witnesses;
}

std::vector<std::unique_ptr<Module>> GoRules::attempts(const GoArch& arch, const GoRule& rule, uint64_t seed) {
  const std::vector<Witness>& known = witnesses(rule);
  std::vector<std::unique_ptr<Module>> modules;
  if (known.empty()) return modules;
  Generator generator({.direction = &direction(arch)});
  const bool has_premise = rule.group->premises.contains(rule.rule - rule.group->rules.data());
  for (uint64_t i = 0; i < (has_premise ? attempts_against_a_premise : attempts_for_a_rule); ++i) {
    auto module = std::make_unique<Module>();
    const Function* f = generator.generate_for(*rule.rule, &known[i % known.size()], seed, i, *module);
    if (f == nullptr && i >= 3 && modules.empty()) break;  // Each has already been many tries.
    if (f == nullptr) continue;
    // The source may compute the match's operands otherwise than the witness assumes.
    add_boundary_runs(*f, seed + i, 16, module->runs);
    modules.push_back(std::move(module));
  }
  return modules;
}

}  // namespace assay
