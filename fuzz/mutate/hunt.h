// Runs the fuzzer on one mutant, as `assay fuzz --rules FILE --stop-on-finding` would on a file that holds it.
#pragma once

#include <filesystem>

#include "fuzz/mutate/sample.h"

namespace assay {

struct HuntOptions {
  uint64_t seed = 1;
  double seconds = 10;  // Of CPU time, start-up and guests included.
  bool directed = true;
  bool asks_solver = true;
  std::string engine;  // Empty for the generator alone.
  std::filesystem::path folder = "assay-out";
};

struct Hunt {
  bool killed = false;
  uint64_t programs = 0;  // Up to the one that killed it. With an engine, all that it ran.
  double seconds = 0;
  std::optional<uint64_t> firings;  // How often the mutant was applied. Not known with an engine.
  std::string replay;               // Of a survivor: the command that goes on with it.
};

// Before the first hunt. Raises InputError if the engine cannot run.
void prepare_hunts(const HuntOptions& options);
// A survivor's file is left in the folder.
Hunt hunt(const Mutant& mutant, const HuntOptions& options);

}  // namespace assay
