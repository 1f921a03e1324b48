// A Go tree's rules as the fuzzer uses them: to aim the generator, and to try the prover's counterexamples in Go.
#pragma once

#include <mutex>

#include "fuzz/gen/rule_direction.h"
#include "fuzz/go/trial.h"
#include "oracle/gotree/go_tree.h"
#include "oracle/prove/cache.h"
#include "oracle/prove/rule_groups.h"

namespace assay {

struct GoRule {
  const RuleGroup* group;
  const Rule* rule;
};

// Once the GOARCHes are added, threads may share it.
class GoRules {
 public:
  GoRules(GoTree& tree, const std::filesystem::path& cache_folder);  // With no folder, nothing is cached.

  static bool serves(std::string_view set, const GoArch& arch);  // Whether the rule file is part of its compiler.
  void add(const GoArch& arch);
  const RuleDirection& direction(const GoArch& arch) const { return *machines_.at(&arch).direction; }
  // Those that Assay can read, in the order of their passes.
  std::span<const GoRule> rules(const GoArch& arch) const { return machines_.at(&arch).rules; }

  // Asks the solver once, within a fixed number of steps. None if the rule is right, or too hard.
  const std::vector<Witness>& witnesses(const GoRule& rule);
  // Small functions that may reach the rule, most with a witness for their input. None if it has no witness.
  std::vector<std::unique_ptr<Module>> attempts(const GoArch& arch, const GoRule& rule, uint64_t seed);

 private:
  struct OfMachine {
    std::vector<GoRule> rules;
    std::unique_ptr<RuleDirection> direction;
  };
  struct Answer {
    std::once_flag asked;
    std::vector<Witness> witnesses;
  };

  GoTree& tree_;
  const ProverOptions options_;
  std::optional<ProofCache> cache_;
  std::map<std::string, RuleGroup> groups_;  // By set.
  std::map<const GoArch*, OfMachine> machines_;
  std::mutex mutex_;  // For answers_.
  std::map<const Rule*, Answer> answers_;
};

}  // namespace assay
