// Blames a pass by stopping after each in turn, and a rule by bisecting how many rewrites that pass may make.
#include "fuzz/campaign/blame.h"

#include "backend/ir/text.h"
#include "backend/ir/verifier.h"
#include "oracle/interp/barrier_log.h"

namespace assay {

Blamer::Blamer(const Subject& subject)
    : subject_(subject), compiler_(subject.target, subject.rules), interpreter_(subject.target) {}

// Runs the pipeline up to `last_pass`, which may apply only `allowance` rules over all the functions.
Blamer::Verdict Blamer::judge(size_t last_pass, uint64_t allowance) {
  Rewriter& rewriter = compiler_.rewriter();
  CompileOptions options = scrutiny_.options();
  options.stop_after = last_pass;
  options.verify_each_pass = false;  // The earlier ones have been.
  options.before_pass = [&](const PassInfo& pass) {
    if (&pass == &pipeline()[last_pass]) rewriter.allowance = allowance - rewrites_;
  };
  rewrites_ = 0;
  bodies_.resize(std::max(bodies_.size(), module_->functions().size()));
  std::vector<const Function*> bodies;
  for (const Function* source : module_->functions()) {
    rewriter.allowance = UINT64_MAX;
    fault_.clear();
    try {
      verify(compiler_.run_passes(*source, options));
    } catch (const PassFault& fault) {
      fault_ = fault.what();
    } catch (const CompilerFault& fault) {
      fault_ = describe(fault);
    }
    if (pipeline()[last_pass].stage >= source->stage && allowance - rewriter.allowance != rewrites_) {
      rewrites_ = allowance - rewriter.allowance;
      last_rule_ = rewriter.last_applied;
    }
    if (!fault_.empty()) return Verdict::Broken;
    bodies_[bodies.size()].copy_from(compiler_.function());
    bodies.push_back(&bodies_[bodies.size()]);
  }
  if (run_ == nullptr) return Verdict::Right;
  Outcome outcome;
  interpreter_.load(*module_, bodies);
  interpreter_.run(invocation_, outcome);
  const Machine& machine = subject_.target.machine;
  if (!difference(invocation_, machine, reference_, outcome).empty()) return Verdict::Wrong;
  if (!reference_.wrote_pointers || last_pass < find_pass("write barrier")) return Verdict::Right;
  Invocation with_barrier;
  turn_barrier_on(invocation_, machine, with_barrier);
  interpreter_.run(with_barrier, outcome);
  return difference_with_barrier(invocation_, machine, reference_, outcome).empty() ? Verdict::Right : Verdict::Wrong;
}

std::optional<size_t> Blamer::find_rule(size_t pass) {
  uint64_t right = 0;
  uint64_t wrong = rewrites_;
  const size_t last_rule = last_rule_;
  if (wrong == 0 || judge(pass, 0) != Verdict::Right) return std::nullopt;
  if (judge(pass, wrong - 1) == Verdict::Right) return last_rule;
  while (wrong - right > 1) {
    const uint64_t middle = right + (wrong - right) / 2;
    (judge(pass, middle) == Verdict::Right ? right : wrong) = middle;
  }
  judge(pass, wrong);
  return last_rule_;
}

Culprit Blamer::blame(const Module& module, const Run* run) {
  module_ = &module;
  run_ = run;
  if (run != nullptr) {
    lay_out_run(module, *run, subject_.target.machine, invocation_);
    interpreter_.load(module);
    interpreter_.run(invocation_, reference_);
    if (!reference_.finished()) return {};
  }
  for (size_t pass = 0; pass < pipeline().size(); ++pass) {
    if (judge(pass) == Verdict::Right) continue;
    Culprit culprit{.pass = std::string(pipeline()[pass].name), .broken_invariant = fault_};
    culprit.rule = find_rule(pass);
    return culprit;
  }
  return {.pass = "emit"};
}

}  // namespace assay
