// Runs one engine's process, and starts it again whenever an input kills it.
#pragma once

#include "fuzz/engines/driver/engine_programs.h"
#include "fuzz/engines/settings.h"

namespace assay {

// An input that a target died of or hung on.
struct Death {
  std::string input;
  std::string log;  // What the engine printed, if it is known.
  bool timed_out = false;
};

struct EngineJob {
  Engine engine;
  EngineSettings settings;
  std::filesystem::path corpus;
  std::filesystem::path scratch;  // The jobs of one campaign share it.
  unsigned number = 0;
  uint64_t seed = 0;
  std::function<bool()> should_stop;
  std::function<void(Death)> on_death;  // Not for AFL++, which outlives deaths, and leaves them in afl_folder().

  // Takes the inputs that kill the target out of the corpus, so that the rest can be read without fear.
  void screen_corpus() const;
  // Returns how many inputs the engine ran: about `count`, unless it was stopped. Raises InputError if it fails.
  uint64_t run(uint64_t count) const;
  std::filesystem::path afl_folder() const;
};

}  // namespace assay
