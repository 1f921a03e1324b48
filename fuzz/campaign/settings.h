// Everything that decides what a campaign finds. How long it runs, and on how many threads, does not.
#pragma once

#include <memory>
#include <optional>

#include "backend/source/source.h"

namespace assay {

class TestBench;
struct Target;

// The items whose number is `part` modulo `parts`.
struct Shard {
  uint64_t part = 0;
  uint64_t parts = 1;

  bool operator==(const Shard&) const = default;
};

// A new field needs a line in each direction in fuzz/folder/folder_files.cpp.
struct FuzzSettings {
  uint64_t seed = 0;
  uint32_t size = 100;
  std::vector<std::string> targets;  // Empty for all.
  std::vector<std::string> rule_paths;
  Shard shard;
  bool directed = true;
  bool measure_coverage = false;
  std::string goroot;  // If set, that Go toolchain is under test, and the targets are GOARCH names. Absolute.
  std::optional<uint32_t> validate_one_in;  // Of the checks; 0 for none. Unset, it depends on the size.

  bool operator==(const FuzzSettings&) const = default;
};

std::vector<SourceFile> read_all(SourceStore& store, const std::vector<std::string>& paths);
std::vector<const Target*> find_targets(const std::vector<std::string>& names);  // All, unless some are named.
// `rules` are the files of settings.rule_paths, and must outlive the bench.
std::unique_ptr<TestBench> make_bench(const FuzzSettings& settings, std::span<const SourceFile> rules);

}  // namespace assay
