// The reference: runs a function at any stage by its ops' meanings, and notices when a run is invalid.
#pragma once

#include "oracle/interp/outcome.h"

namespace assay {

// One for each thread and target. It reuses its storage from one module to the next.
class Interpreter {
 public:
  static constexpr uint64_t default_fuel = 10'000'000;

  // Runs generic ops, and the target's machine ops, with the target's word size and byte order.
  explicit Interpreter(const Target& target);
  ~Interpreter();

  // Prepares the module's functions. Each of `bodies` stands in for the function with the same symbol, and may be at
  // any stage. All must stay unchanged until the next load.
  void load(const Module& module, std::span<const Function* const> bodies = {});
  // Overwrites `outcome`, keeping its storage. Fuel counts values.
  void run(const Invocation& invocation, Outcome& outcome, uint64_t fuel = default_fuel);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace assay
