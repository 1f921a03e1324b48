// What a case's values held, and which way its branches went, in its runs.
#pragma once

#include "oracle/interp/interpreter.h"

namespace assay {

// It is keyed by ids, so it describes every module that is read from the same text.
class Trace {
 public:
  static constexpr size_t max_samples = 256;

  struct History {
    uint64_t first_step = UINT64_MAX;  // When the value was first computed.
    // Of a scalar, its bits each time: the first few times, and the last. Constants have none.
    std::vector<uint64_t> samples;
    // Of a terminator: the id of the block that it last went to, and whether it ever went to another.
    std::optional<uint32_t> destination;
    bool varies = false;
  };

  const History& operator[](const Value* v) const;

 private:
  friend class Tracer;

  std::vector<std::vector<History>> histories_;  // By function symbol, and value id.
};

class Tracer {
 public:
  static constexpr uint64_t max_fuel = 100'000'000;

  explicit Tracer(const Target& target) : target_(target), interpreter_(target) {}

  // Whether each run finishes, and meets its expectation.
  bool are_runs_valid(const Module& module, uint64_t fuel);
  uint64_t most_fuel_used() const { return most_fuel_used_; }  // By one of those runs.
  // Adds values to the module.
  Trace trace(Module& module, uint64_t fuel);

 private:
  const Target& target_;
  Interpreter interpreter_;
  Invocation invocation_;
  Outcome outcome_;
  uint64_t most_fuel_used_ = 0;
};

}  // namespace assay
