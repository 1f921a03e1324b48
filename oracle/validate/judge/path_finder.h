// Finds a path that no exclusion rules out, by fixing a few conditions for each in turn.
#pragma once

#include <optional>

#include "oracle/validate/terms/guards.h"

namespace assay::validation {

using Cube = std::vector<Term>;  // Conditions and their negations.

class PathFinder {
 public:
  PathFinder(Graph& graph, Guards& guards) : graph_(graph), guards_(guards) {}

  // Whether one of `paths` is outside all the exclusions. Takes away from `paths` those that got in its way.
  bool find(Paths& paths, std::span<const Paths> exclusions);
  // Of the path last found, the latest first. The earliest are left out if there are more than `most`.
  Cube conditions(size_t most);

 private:
  enum class Setting : uint8_t { Free, False, True };
  struct Remainder {
    uint64_t time = 0;
    Paths paths = no_paths;
  };

  void start();
  void take_first(Paths paths);
  Paths remainder(Paths paths);  // Given the conditions that are fixed.

  Graph& graph_;
  Guards& guards_;
  std::vector<Setting> settings_;  // By level.
  std::vector<uint32_t> fixed_;    // Levels.
  std::vector<Remainder> remainders_;
  uint64_t time_ = 0, start_time_ = 0;  // It passes whenever the settings change.
};

}  // namespace assay::validation
