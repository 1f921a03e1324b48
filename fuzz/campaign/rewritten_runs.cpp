// Rewrites each module once, and interprets it for each run.
#include "fuzz/campaign/rewritten_runs.h"

namespace assay {

std::string RewrittenRuns::difference(const Module& module, const Invocation& invocation, const Outcome& reference) {
  if (module_ != &module) {
    module_ = &module;
    bodies_.resize(std::max(bodies_.size(), module.functions().size()));
    std::vector<const Function*> bodies;
    for (const Function* f : module.functions()) {
      bodies_[bodies.size()].copy_from(compiler_.run_passes(*f, {.stop_after = pass_}));
      bodies.push_back(&bodies_[bodies.size()]);
    }
    interpreter_.load(module, bodies);
  }
  interpreter_.run(invocation, outcome_, Interpreter::default_fuel + 50 * reference.fuel_used);
  return assay::difference(invocation, compiler_.target().machine, reference, outcome_);
}

}  // namespace assay
