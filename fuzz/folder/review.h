// Says what has become of saved findings, and merges folders.
#pragma once

#include "fuzz/folder/campaign_folder.h"

namespace assay {

struct ReviewOptions {
  std::set<std::string> baseline;
  std::vector<std::string> rule_paths;  // If any, they take the place of each finding's own.
  bool replays = true;                  // Otherwise nothing is fixed.
  std::function<void(const std::string&)> warn;
};

// The causes in the JSON of an earlier run, or in a campaign folder.
std::set<std::string> read_baseline(const std::filesystem::path& path);

// One finding for each cause, in order of program: the first that still fails, or else the first. One that cannot be
// replayed is not fixed.
std::vector<Finding> review(std::vector<SavedFinding> saved, const ReviewOptions& options);

// A campaign that is in several of the folders counts once. Raises InputError for a folder that holds no work.
CheckReport merge_folders(std::span<const std::string> paths, const ReviewOptions& options);

}  // namespace assay
