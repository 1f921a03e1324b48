// Drives a test bench through a shard's programs, on several threads, and adds up the results in order.
#pragma once

#include <atomic>

#include "fuzz/campaign/settings.h"
#include "fuzz/campaign/triage.h"

namespace assay {

// What a run of consecutive programs of one shard came to. They are counted within the shard, from 0.
struct Progress {
  uint64_t first = 0;
  uint64_t next = 0;
  CheckReport counts;
  std::vector<uint64_t> fired;                  // For each of the bench's rules.
  std::map<std::string, uint64_t> occurrences;  // By cause.
  std::vector<Moment> history;                  // Thinned out as it grows.
};

struct CampaignOptions {
  uint64_t count = INT64_MAX;  // Of programs, over all shards and all runs.
  double seconds = 1e18;       // Of this run.
  unsigned jobs = 1;
  bool stop_on_finding = false;
  const std::atomic<bool>* interrupted = nullptr;

  // Any may be empty. They are called by one thread at a time.
  std::function<void(const CheckReport& counts, size_t findings)> on_batch;
  // About once a second, and at the end. Every failure of the programs that it covers has been through triage.
  std::function<void(const Progress&)> on_checkpoint;
  // For each program that is the first to fire some rule.
  std::function<void(uint64_t program, const std::string& source)> on_novel_program;
};

uint64_t programs_in(const Shard& shard, uint64_t count);

// Goes on from `progress`, and reports on all of it.
CheckReport run_campaign(TestBench& bench, const Shard& shard, const CampaignOptions& options, Triage& triage,
                         Progress progress = {});

}  // namespace assay
