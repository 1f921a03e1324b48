// Keeps the interpreter's workings out of its header.
#include "oracle/interp/interpreter.h"

#include "oracle/interp/execution.h"

namespace assay {

struct Interpreter::State {
  State(const Target& target, InterpreterOptions options) : execution(target, options) {}
  Execution execution;
};

Interpreter::Interpreter(const Target& target, InterpreterOptions options)
    : state_(std::make_unique<State>(target, options)) {}
Interpreter::~Interpreter() = default;

void Interpreter::load(const Module& module, std::span<const Function* const> bodies) {
  state_->execution.prepare(module, bodies);
}

void Interpreter::run(const Invocation& invocation, Outcome& outcome, uint64_t fuel, const Watcher* watcher,
                      uint64_t junk_seed) {
  state_->execution.run(invocation, outcome, fuel, watcher, junk_seed);
}

}  // namespace assay
