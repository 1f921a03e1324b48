// Watches the interpreter make a case's runs.
#include "fuzz/reduce/trace.h"

#include <utility>

#include "backend/target/target.h"

namespace assay {
namespace {

// The interpreter computes no phi, but it does compute a copy of one.
void copy_phis(const Function& f) {
  if (f.stage >= Stage::Scheduled) return;
  f.for_each_value([](Value* v) {
    if (v->op == Op::Phi && !v->type->is_memory()) v->block->add(Op::Copy, v->type, {v});
  });
}

}  // namespace

const Trace::History& Trace::operator[](const Value* v) const {
  static const History none;
  const std::vector<History>& histories = histories_[v->block->function->symbol->index];
  return v->id < histories.size() ? histories[v->id] : none;
}

bool Tracer::are_runs_valid(const Module& module, uint64_t fuel) {
  most_fuel_used_ = 0;
  interpreter_.load(module);
  return std::ranges::all_of(module.runs, [&](const Run& run) {
    lay_out_run(module, run, target_.machine, invocation_);
    interpreter_.run(invocation_, outcome_, fuel);
    most_fuel_used_ = std::max(most_fuel_used_, outcome_.fuel_used);
    return outcome_.finished() &&
           ((!run.results && !run.panic) || difference(invocation_, target_.machine, run, outcome_).empty());
  });
}

Trace Tracer::trace(Module& module, uint64_t fuel) {
  Trace trace;
  trace.histories_.resize(module.symbols().size());
  for (const Function* f : module.functions()) {
    trace.histories_[f->symbol->index].resize(f->value_limit());
    copy_phis(*f);
  }
  uint64_t step = 0;
  Trace::History* branch = nullptr;  // The terminator that has just run.
  const Interpreter::Watcher watcher = [&](const Value& v, uint64_t bits) {
    if (branch != nullptr) {
      branch->varies |= branch->destination.value_or(v.block->id) != v.block->id;
      std::exchange(branch, nullptr)->destination = v.block->id;
    }
    const Symbol* function = v.block->function->symbol;
    if (function->in_runtime) return;
    std::vector<Trace::History>& histories = trace.histories_[function->index];
    Trace::History& history = histories[v.id < histories.size() ? v.id : v.arg(0)->id];
    history.first_step = std::min(history.first_step, step++);
    if (&v == v.block->terminator && !v.block->successors.empty()) branch = &history;
    if (!v.type->is_scalar()) return;
    if (history.samples.size() == Trace::max_samples) history.samples.pop_back();
    history.samples.push_back(bits);
  };
  interpreter_.load(module);
  for (const Run& run : module.runs) {
    branch = nullptr;
    lay_out_run(module, run, target_.machine, invocation_);
    interpreter_.run(invocation_, outcome_, 2 * fuel, &watcher);  // The copies take fuel too.
  }
  return trace;
}

}  // namespace assay
