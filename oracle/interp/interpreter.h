// The reference: runs a function at any stage by its ops' meanings, and notices when a run is invalid.
#pragma once

#include <functional>

#include "oracle/interp/outcome.h"

namespace assay {

// Where Go's idea of a valid run differs from ours.
struct InterpreterOptions {
  // A pass's output may break a precondition where the result is not used: a generic op then gives junk, and a machine
  // op what its meaning says.
  bool speculates = false;
  // A run is Invalid if it makes a pointer that is neither nil nor in its object.
  bool confines_pointers = false;
};

// One for each thread and target. It reuses its storage from one module to the next.
class Interpreter {
 public:
  static constexpr uint64_t default_fuel = 10'000'000;
  static constexpr size_t max_call_depth = 10'000;  // A deeper run is OutOfFuel.

  // Runs generic ops, and the target's machine ops, with the target's word size and byte order.
  explicit Interpreter(const Target& target, InterpreterOptions options = {});
  ~Interpreter();

  // Prepares the module's functions. Each of `bodies` stands in for the function with the same symbol, and may be at
  // any stage. All must stay unchanged until the next load.
  //
  // Without `bodies`, the module is an input, and a run that observes anything unspecified is Invalid. With them, the
  // input is taken to have passed that test: unspecified values are then junk, and observing one changes the outcome.
  void load(const Module& module, std::span<const Function* const> bodies = {});
  // Told of each value and terminator that is run, but not of constants and phis. A scalar comes with its bits, above
  // which is junk.
  using Watcher = std::function<void(const Value& value, uint64_t bits)>;
  // Overwrites `outcome`, keeping its storage. Fuel counts values. Each `junk_seed` gives other junk.
  void run(const Invocation& invocation, Outcome& outcome, uint64_t fuel = default_fuel,
           const Watcher* watcher = nullptr, uint64_t junk_seed = 0);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace assay
