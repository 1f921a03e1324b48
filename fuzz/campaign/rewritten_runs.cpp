// Rewrites each module once, and interprets it for each run.
#include "fuzz/campaign/rewritten_runs.h"

#include <utility>

#include "backend/ir/text.h"

namespace assay {

const Value* run_for_stray_pointer(Interpreter& interpreter, const Module& module,
                                   std::span<const Function* const> bodies, const Invocation& invocation,
                                   Outcome& outcome, uint64_t fuel) {
  const Value* stray = nullptr;
  bool only_sums = true;
  const Interpreter::Watcher watcher = [&](const Value& v, uint64_t bits) {
    const auto address = static_cast<uint32_t>(bits);  // The interpreter's addresses fit every target.
    if (!v.type->is_pointer() || address == 0 || address >= nil_page_size) return;
    // A sum that only passes through low addresses, on its way back to its object, is not an offset from nil.
    if (!only_sums || (v.op == Op::OffPtr && v.aux_int == address)) stray = &v;
  };
  interpreter.run(invocation, outcome, fuel, &watcher);
  if (stray == nullptr || outcome.ending != Ending::Returned) return nullptr;

  const Value* made = std::exchange(stray, nullptr);
  only_sums = false;
  Outcome as_written;
  interpreter.load(module);
  interpreter.run(invocation, as_written, fuel, &watcher);
  interpreter.load(module, bodies);
  return stray == nullptr ? made : nullptr;
}

std::string RewrittenRuns::difference(const Module& module, const Invocation& invocation, const Outcome& reference) {
  if (module_ != &module) {
    module_ = &module;
    bodies_.resize(std::max(bodies_.size(), module.functions().size()));
    loaded_.clear();
    for (const Function* f : module.functions()) {
      bodies_[loaded_.size()].copy_from(compiler_.run_passes(*f, {.stop_after = pass_}));
      loaded_.push_back(&bodies_[loaded_.size()]);
    }
    interpreter_.load(module, loaded_);
  }
  const uint64_t fuel = Interpreter::default_fuel + 50 * reference.fuel_used;
  const Value* stray = run_for_stray_pointer(interpreter_, module, loaded_, invocation, outcome_, fuel);
  std::string detail = assay::difference(invocation, compiler_.target().machine, reference, outcome_);
  return detail.empty() && stray != nullptr ? "an offset is added to nil, in " + to_string(*stray) : detail;
}

}  // namespace assay
