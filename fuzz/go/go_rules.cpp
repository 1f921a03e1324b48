// Puts a tree's rule files in the order of its passes, and remembers which rules have counterexamples.
#include "fuzz/go/go_rules.h"

#include <set>

#include "fuzz/gen/generator.h"
#include "fuzz/reduce/reducer.h"
#include "oracle/prove/batch.h"
#include "oracle/prove/cache.h"

namespace assay {
namespace {

constexpr uint64_t attempts_for_a_rule = 32;
constexpr double seconds_for_a_query = 0.05;  // A counterexample is nearly always found sooner than a proof.

std::vector<std::string> sets_in_order(const GoArch& arch) {
  std::vector<std::string> sets = {"generic", "divisible", "divmod", "dec"};
  if (model_of(arch).machine.word_size == 4) sets.emplace_back("dec64");
  for (const char* suffix : {"", "latelower", "splitload"}) sets.push_back(std::string(arch.rule_set) + suffix);
  return sets;
}

}  // namespace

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

GoRules::Answer& GoRules::answer_for(const Rule& rule) {
  const std::scoped_lock lock(mutex_);
  return answers_[&rule];
}

std::vector<GoRule> GoRules::refuted_among(std::span<const GoRule> rules) {
  std::map<const RuleGroup*, std::set<const Rule*>> untried;
  for (const GoRule& rule : rules) {
    if (!answer_for(*rule.rule).is_tried) untried[rule.group].insert(rule.rule);
  }
  for (const auto& [group, wanted] : untried) {
    const BatchOptions options{.prover = {.timeout = seconds_for_a_query},
                               .cache_folder = default_cache_folder(),
                               .is_wanted = [&](const Rule& rule) { return wanted.contains(&rule); }};
    for (const RuleReport& report : prove_all({group, 1}, options)) {
      Answer& answer = answer_for(*report.rule);
      if (report.proof.verdict == Verdict::Refuted) answer.is_refuted = true;
      answer.is_tried = true;
    }
  }
  std::vector<GoRule> refuted;
  std::ranges::copy_if(rules, std::back_inserter(refuted),
                       [&](const GoRule& rule) { return answer_for(*rule.rule).is_refuted.load(); });
  return refuted;
}

std::vector<Specimen> GoRules::attempts(const GoArch& arch, const GoRule& rule, uint64_t seed, SpecimenMaker& maker) {
  Answer& answer = answer_for(*rule.rule);
  std::call_once(answer.searched, [&] {
    answer.witnesses = find_witnesses(*rule.rule, *rule.group->theory, earlier_covers(*rule.rule, *rule.group));
  });
  const std::vector<Witness>& known = answer.witnesses;
  std::multimap<uint64_t, Specimen> by_weight;
  Generator generator({.direction = &direction(arch)});
  for (uint64_t i = 0; i < attempts_for_a_rule; ++i) {
    auto module = std::make_unique<Module>();
    const Function* f =
        generator.generate_for(*rule.rule, known.empty() ? nullptr : &known[i % known.size()], seed, i, *module);
    if (f == nullptr && i >= 3 && by_weight.empty()) break;  // Each has already been many tries.
    if (f == nullptr) continue;
    // The source may compute the match's operands otherwise than the witness assumes.
    add_boundary_runs(*f, seed + i, 16, module->runs);
    const uint64_t weight = weigh(*module);
    if (Specimen specimen = maker.make(std::move(module)); !specimen.lines.empty())
      by_weight.emplace(weight, std::move(specimen));
  }
  std::vector<Specimen> specimens;
  for (auto& [weight, specimen] : by_weight) specimens.push_back(std::move(specimen));
  return specimens;
}

}  // namespace assay
