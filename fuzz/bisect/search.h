// Finds the smallest sets of changes that make a command fail, by running it under bisect patterns.
#pragma once

#include <cstdint>
#include <functional>

#include "fuzz/exec/user_command.h"

namespace assay {

// The command fails with just these changes, and not if any one of them is taken away.
struct ChangeSet {
  std::vector<std::string> changes;  // As the command described them.
  std::string pattern;               // That shows the failure.
  bool when_disabled = false;        // It is leaving them out, and making every other change, that fails.
};

struct BisectOptions {
  std::function<CommandResult(const std::string& pattern)> run;
  std::function<void(const ChangeSet&)> on_found;
  uint64_t repeats = 2;  // Of each trial.
  uint64_t max_sets = 10;
};

struct BisectResult {
  enum class End : uint8_t {
    Explained,    // With the sets that were found left out, the command succeeds.
    MoreRemain,   // Past max_sets.
    NeverFails,   // With every change, or with none.
    AlwaysFails,  // `detail` is its output.
    NoChanges,    // It reported none, so it does not seem to use the compiler.
    Flaky,        // `detail` says how that showed.
  };

  End end;
  std::string detail;
};

BisectResult bisect(const BisectOptions& options);

}  // namespace assay
