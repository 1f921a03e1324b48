// Checks a user's files.
#pragma once

#include "backend/source/source.h"
#include "fuzz/campaign/triage.h"

namespace assay {

struct Target;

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
// Likewise, but they stop at the first failure, and save nothing.
bool has_failure(const SourceFile& file, const FileCheckOptions& options);
std::optional<Finding> reduce_first_failure(const SourceFile& file, const FileCheckOptions& options);

}  // namespace assay
