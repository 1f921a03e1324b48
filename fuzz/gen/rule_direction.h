// The rules that the generator aims at: it plants source code that the compiler turns into their matches.
#pragma once

#include <functional>
#include <memory>

#include "backend/lang/rule.h"
#include "backend/ops/machine.h"
#include "fuzz/gen/random.h"
#include "oracle/prove/witness.h"

namespace assay {

class RuleLibrary;
class RulePattern;

// What one compiler does for one machine. Pipelines may share rules, and unsupported rules are passed over.
struct RulePipeline {
  const OpTable* ops = nullptr;  // It extends the tables that all the rules were read with.
  Machine machine;
  std::vector<std::vector<const Rule*>> passes;  // In the order they run, each with its rules in the order tried.
};

// A rule of some pipeline that is to get more than its share.
struct Aim {
  const Rule* rule = nullptr;
  // May be empty. It is called at most once, by any thread, when a program first needs the answer.
  std::function<std::vector<Witness>()> witnesses;
};

// Threads may share one. The rules, tables and files that it is given must outlive it.
class RuleDirection {
 public:
  using WitnessFinder = std::vector<Witness> (*)(const RuleLibrary& library, const Rule& rule);

  // The built-in rules of every target. The user's are favoured. Raises InputError for a malformed file.
  explicit RuleDirection(std::span<const SourceFile> user_rules = {}, WitnessFinder find = nullptr);
  // Any compiler's rules.
  RuleDirection(std::vector<RulePipeline> pipelines, std::vector<Aim> favoured);
  ~RuleDirection();

  bool has_favoured_rules() const;
  struct Choice {
    const RulePattern* pattern = nullptr;  // Null if no source was found for the rule that was drawn.
    bool is_favoured = false;
  };
  // Three times in four, of a favoured rule. Later programs of a campaign choose among more ways to reach each rule.
  Choice choose(Random& random, uint64_t seed, uint64_t program) const;
  // One of the ways to reach a rule of the pipelines, with the witness if there is one. Null if none was found.
  std::unique_ptr<RulePattern> derive(const Rule& rule, const Witness* witness, Random& random) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace assay
