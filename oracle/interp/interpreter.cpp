// Keeps the interpreter's workings out of its header.
#include "oracle/interp/interpreter.h"

#include "oracle/interp/execution.h"

namespace assay {

struct Interpreter::State {
  State(const Target& target, bool speculates) : execution(target, speculates) {}
  Execution execution;
};

Interpreter::Interpreter(const Target& target, bool speculates) : state_(std::make_unique<State>(target, speculates)) {}
Interpreter::~Interpreter() = default;

void Interpreter::load(const Module& module, std::span<const Function* const> bodies) {
  state_->execution.prepare(module, bodies);
}

void Interpreter::confine_pointers() { state_->execution.confine_pointers(); }

void Interpreter::run(const Invocation& invocation, Outcome& outcome, uint64_t fuel, const Watcher* watcher,
                      uint64_t junk_seed) {
  state_->execution.run(invocation, outcome, fuel, watcher, junk_seed);
}

}  // namespace assay
