// The module as written says whether a run is valid, since only there is everything unspecified tracked.
#include "oracle/validate/replayer.h"

#include "oracle/interp/barrier_log.h"

namespace assay {
namespace {

constexpr uint64_t reference_fuel = 200'000;
constexpr uint64_t later_fuel = 100 * reference_fuel;

}  // namespace

std::string Replayer::difference_in(const Module& module, std::span<const Function* const> bodies,
                                    bool has_barrier_on) {
  interpreter_.load(module, bodies);
  interpreter_.run(has_barrier_on ? barrier_invocation_ : invocation_, outcome_, later_fuel);
  // The interpreter has other limits than fuel, which say nothing of the function.
  if (outcome_.ending == Ending::OutOfFuel && outcome_.fuel_used < later_fuel / 2) return "";
  return has_barrier_on ? difference_with_barrier(invocation_, target_.machine, reference_, outcome_)
                        : assay::difference(invocation_, target_.machine, reference_, outcome_);
}

std::string Replayer::difference(const Module& module, const Step& step, const Run& run,
                                 const std::function<std::vector<const Function*>()>& with_barriers) {
  lay_out_run(module, run, target_.machine, invocation_);
  interpreter_.load(module);
  interpreter_.run(invocation_, reference_, reference_fuel);
  if (!reference_.finished()) return "";

  for (const bool has_barrier_on : {false, true}) {
    std::vector<const Function*> bodies;
    if (has_barrier_on) {
      if (reference_.wrote_pointers) bodies = with_barriers();
      if (bodies.empty()) break;
      turn_barrier_on(invocation_, target_.machine, barrier_invocation_);
    }
    bodies.push_back(&step.after);
    std::string text = difference_in(module, bodies, has_barrier_on);
    if (text.empty()) continue;
    bodies.back() = &step.before;
    const bool was_right =
        (has_barrier_on && step.adds_barriers) || difference_in(module, bodies, has_barrier_on).empty();
    return was_right ? text : "";
  }
  return "";
}

}  // namespace assay
