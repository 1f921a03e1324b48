// Proves many rules, on several threads and through the cache.
#pragma once

#include <filesystem>

#include "oracle/prove/prover.h"
#include "oracle/prove/rule_groups.h"

namespace assay {

struct BatchOptions {
  ProverOptions prover;
  unsigned jobs = 1;
  uint64_t shard = 0, shards = 1;              // Only the rules whose number is `shard` modulo `shards` are proved.
  std::filesystem::path cache_folder;          // Empty for no cache.
  std::function<bool(const Rule&)> is_wanted;  // If set, only the rules that it accepts are proved.
  std::function<void(size_t done, size_t total)> progress;  // Called by one thread at a time.
};

// What came of trying to reach a counterexample to one of Go's rules from Go source.
struct GoAttempt {
  bool is_confirmed = false;
  std::string outcome;  // "confirmed: Go prints 1, should print 0". Empty if there was no attempt.
  std::string program;  // Its path, if any source was found.
  std::string replay;   // A shell command.
};

struct RuleReport {
  const Rule* rule = nullptr;
  std::string
      name;  // Fit for a file name, and no other report's: "generic-12", or for later expansions "generic-12-2".
  std::string digest;  // Of one of Go's rules: what an entry of assumed.txt knows it by.
  Proof proof;
  std::vector<uint32_t> shadowed_by;  // The lines of earlier rules that leave this one nothing to match.
  double seconds = 0;                 // Of CPU time.
  GoAttempt in_go;
};

// The ways in which the rules before one of the group's match all that it does.
std::vector<Cover> earlier_covers(const Rule& rule, const RuleGroup& group);

// In the groups' order.
std::vector<RuleReport> prove_all(std::span<const RuleGroup> groups, const BatchOptions& options);

}  // namespace assay
