// Remembers what was found out about rules, under a digest of everything that it depended on.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <optional>

#include "oracle/prove/prover.h"

namespace assay {

std::string digest(std::string_view text);  // SHA-256, in hexadecimal.
std::string_view prover_version();          // A digest of the prover's own source.

// $XDG_CACHE_HOME/assay, or ~/.cache/assay; empty if there is no such place.
std::filesystem::path default_cache_folder();

struct Examination {
  Proof proof;
  std::vector<uint32_t> shadowing_covers;  // Indices of covers that together fire wherever the rule would.
};

// Threads and processes may share a folder. A damaged entry is a miss, and a folder that cannot be written keeps
// nothing.
class ProofCache {
 public:
  ProofCache(const std::filesystem::path& folder, const ProverOptions& options);

  std::string key(const Rule& rule, const Theory& theory, std::span<const Cover> covers);
  std::optional<Examination> find(const std::string& key) const;
  void store(const std::string& key, const Examination& examination) const;

 private:
  std::string describe(const Rule& rule, const Theory& theory);
  std::string op_digest(Op op, const Theory& theory);
  std::filesystem::path path(const std::string& key) const { return folder_ / key.substr(0, 2) / key.substr(2); }

  std::filesystem::path folder_;
  const ProverOptions& options_;
  std::string versions_;
  std::mutex mutex_;
  std::map<std::tuple<const OpTable*, std::string, Op>, std::string> op_digests_;  // By the machines too.
};

}  // namespace assay
