// Makes new inputs from old ones, for either engine.
#pragma once

#include <memory>

#include "fuzz/engines/settings.h"

namespace assay {

// A result depends on the arguments alone, and is empty if none could be made.
class Mutator {
 public:
  virtual ~Mutator() = default;

  // Another input of at most `limit` bytes. It may take parts from `other`, which may be empty.
  virtual std::string mutate(std::string_view input, std::string_view other, uint64_t seed, size_t limit) = 0;
  // A shorter input.
  virtual std::string trim(std::string_view input, uint64_t seed) = 0;
};

// Whatever it is given, it makes programs (program.h) whose every run is valid on every target. Raises InputError.
std::unique_ptr<Mutator> make_program_mutator(const EngineSettings& settings);
// It moves words, numbers and lines about, for the parsers.
std::unique_ptr<Mutator> make_text_mutator();

inline std::unique_ptr<Mutator> make_mutator(const EngineSettings& settings) {
  return is_parser(settings.fuzz_target) ? make_text_mutator() : make_program_mutator(settings);
}

}  // namespace assay
