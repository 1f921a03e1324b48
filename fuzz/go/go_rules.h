// A Go tree's rules as the fuzzer uses them: to aim the generator, and to try the prover's counterexamples in Go.
#pragma once

#include <atomic>
#include <mutex>

#include "fuzz/gen/rule_direction.h"
#include "fuzz/go/trial.h"
#include "oracle/gotree/go_tree.h"
#include "oracle/prove/rule_groups.h"

namespace assay {

struct GoRule {
  const RuleGroup* group;
  const Rule* rule;
};

// Once the GOARCHes are added, threads may share it.
class GoRules {
 public:
  explicit GoRules(GoTree& tree) : tree_(tree) {}

  static bool serves(std::string_view set, const GoArch& arch);  // Whether the rule file is part of its compiler.
  void add(const GoArch& arch);
  const RuleDirection& direction(const GoArch& arch) const { return *machines_.at(&arch).direction; }
  // Those that Assay can read, in the order of their passes.
  std::span<const GoRule> rules(const GoArch& arch) const { return machines_.at(&arch).rules; }

  // Those that `assay prove` refutes, through its cache, but with only a moment for each query. They share a solver.
  std::vector<GoRule> refuted_among(std::span<const GoRule> rules);
  // Small functions that may reach a refuted rule, with its counterexamples among their inputs. The smallest is first.
  std::vector<Specimen> attempts(const GoArch& arch, const GoRule& rule, uint64_t seed, SpecimenMaker& maker);

 private:
  struct OfMachine {
    std::vector<GoRule> rules;
    std::unique_ptr<RuleDirection> direction;
  };
  struct Answer {
    std::atomic<bool> is_tried = false, is_refuted = false;
    std::once_flag searched;
    std::vector<Witness> witnesses;
  };

  Answer& answer_for(const Rule& rule);

  GoTree& tree_;
  std::map<std::string, RuleGroup> groups_;  // By set.
  std::map<const GoArch*, OfMachine> machines_;
  std::mutex mutex_;  // For answers_.
  std::map<const Rule*, Answer> answers_;
};

}  // namespace assay
