// The two ways to feed the checker: generated programs, and a user's files.
#pragma once

#include <atomic>

#include "fuzz/campaign/triage.h"
#include "fuzz/gen/generator.h"

namespace assay {

struct CampaignOptions {
  uint64_t seed = 0;
  uint64_t count = UINT64_MAX;  // Of programs, over all shards.
  double seconds = 1e18;
  uint64_t shard = 0;  // This campaign takes the programs whose index is `shard` modulo `shards`.
  uint64_t shards = 1;
  unsigned jobs = 1;
  GeneratorOptions generator;
  bool stop_on_finding = false;
  bool count_rules = false;
  bool measure_coverage = false;
  std::function<void(const CheckReport&)> on_progress;  // After each batch, by one thread at a time.
  const std::atomic<bool>* interrupted = nullptr;
};

CheckReport run_campaign(const Subjects& subjects, const CampaignOptions& options, Triage& triage);

struct FileCheckOptions {
  std::vector<const Target*> targets;  // A file with a `target` line is checked on that one alone.
  std::vector<SourceFile> user_rules;
  unsigned jobs = 1;
  bool count_rules = false;
  std::function<void(const std::string&)> on_warning;
};

// Checks the `run` lines, and boundary inputs of every function. Raises InputError for a bad file or an invalid run
// line.
CheckReport check_files(std::span<const SourceFile> files, const FileCheckOptions& options, Triage& triage);
// Likewise, but it stops at the compiler's first failure, and saves nothing.
std::optional<Finding> reduce_first_failure(const SourceFile& file, const FileCheckOptions& options);

}  // namespace assay
