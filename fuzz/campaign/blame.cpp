// Blames a pass by stopping after each in turn, and a rule by bisecting how many rewrites that pass may make.
#include "fuzz/campaign/blame.h"

#include "backend/ir/crash_guard.h"
#include "backend/ir/text.h"
#include "backend/ir/verifier.h"
#include "fuzz/campaign/rewritten_runs.h"
#include "fuzz/reduce/reducer.h"
#include "oracle/interp/barrier_log.h"

namespace assay {
namespace {

constexpr uint64_t many_rewrites = 64;
constexpr uint64_t junk_trials = 16;
constexpr uint64_t fuel_for_junk_trials = 50'000;

void add_called_routines(const Function& f, std::vector<const Function*>& routines) {
  f.for_each_value([&](const Value* v) {
    const Symbol* callee = f.info(v).aux == AuxKind::Symbol ? v->symbol() : nullptr;
    if (callee == nullptr || !callee->in_runtime || callee->body == nullptr) return;
    if (std::ranges::count(routines, callee->body) == 0) routines.push_back(callee->body);
  });
}

}  // namespace

std::string gist(const std::string& message) {
  std::string words = message.substr(0, message.find(':'));
  std::erase_if(words, [](unsigned char c) { return std::isdigit(c) != 0; });
  return words;
}

std::string Culprit::pass_name() const {
  if (!pass) return "";
  return std::string(*pass < pipeline().size() ? pipeline()[*pass].name : "emit");
}

Blamer::Blamer(const Subject& subject)
    : subject_(subject), compiler_(subject.target, subject.rules), interpreter_(subject.target) {
  compiler_.gates().silent = true;
}

// Runs the pipeline up to `last_pass`, which may apply only `allowance` rules over all the functions.
Culprit::Symptom Blamer::judge(size_t last_pass, uint64_t allowance, bool verifies) {
  Rewriter& rewriter = compiler_.rewriter();
  CompileOptions options = scrutiny_.options();
  options.stop_after = last_pass;
  options.verify_each_pass = false;  // The earlier ones have been.
  options.before_pass = [&](const PassInfo& pass) {
    if (&pass == &pipeline()[last_pass]) rewriter.allowance = allowance - rewrites_;
  };
  rewrites_ = 0;
  fault_.clear();
  bodies_.resize(std::max(bodies_.size(), settled_ + suspects_.size()));
  std::vector<const Function*> bodies;
  while (bodies.size() < settled_) bodies.push_back(&bodies_[bodies.size()]);
  for (const Function* source : suspects_) {
    rewriter.allowance = UINT64_MAX;
    effort_ += source->value_limit();
    try {
      const Function& result = compiler_.run_passes(*source, options);
      if (verifies) run_guarded(pipeline()[last_pass].name, result, [&] { verify(result); });
    } catch (const PassFault& fault) {
      fault_ = fault.what();
    } catch (const CompilerFault& fault) {
      fault_ = describe(fault);
    }
    if (pipeline()[last_pass].stage >= source->stage && allowance - rewriter.allowance != rewrites_) {
      rewrites_ = allowance - rewriter.allowance;
      last_rule_ = rewriter.last_applied;
    }
    if (!fault_.empty()) break;
    bodies_[bodies.size()].copy_from(compiler_.function());
    bodies.push_back(&bodies_[bodies.size()]);
  }
  effort_ += rewrites_;
  if (!fault_.empty()) return Symptom::Broken;
  return module_->runs.empty() ? Symptom::None : judge_run(bodies, last_pass);
}

Culprit::Symptom Blamer::judge_run(std::span<const Function* const> bodies, size_t last_pass) {
  // One value may become a loop or a runtime routine, but a long run is not all such values.
  const uint64_t fuel =
      std::min(100'000 + 2000 * reference_.fuel_used, Interpreter::default_fuel + 20 * reference_.fuel_used);
  Outcome outcome;
  interpreter_.load(*module_, bodies);
  const Value* stray = run_for_stray_pointer(interpreter_, *module_, bodies, invocation_, outcome, fuel);
  effort_ += outcome.fuel_used / fuel_for_one_effort;
  if (reference_.excuses(outcome)) return Symptom::None;
  if (!outcome.finished()) return outcome.ending == Ending::Invalid ? Symptom::InvalidRun : Symptom::EndlessRun;
  const Machine& machine = subject_.target.machine;
  if (!difference(invocation_, machine, reference_, outcome).empty()) return Symptom::WrongOutcome;
  // A step that exposes an unspecified value is wrong even if the junk in its place happens to give the right answer.
  for (uint64_t seed = 1; seed < junk_trials && seed * outcome.fuel_used < fuel_for_junk_trials; ++seed) {
    interpreter_.run(invocation_, outcome, fuel, nullptr, seed);
    effort_ += outcome.fuel_used / fuel_for_one_effort;
    if (!outcome.finished()) return Symptom::InvalidRun;
    if (!difference(invocation_, machine, reference_, outcome).empty()) return Symptom::WrongOutcome;
  }
  if (stray != nullptr && last_pass < find_pass("write barrier")) return Symptom::InvalidRun;
  if (!reference_.wrote_pointers || (settled_ == 0 && last_pass < find_pass("write barrier"))) return Symptom::None;
  Invocation with_barrier;
  turn_barrier_on(invocation_, machine, with_barrier);
  interpreter_.run(with_barrier, outcome, fuel);
  return difference_with_barrier(invocation_, machine, reference_, outcome).empty() ? Symptom::None
                                                                                    : Symptom::WrongOutcome;
}

// Halfway through lowering, a generic op may have an operand of another type than it takes. So a function that is
// stopped there is verified only when the search is for a broken invariant, and then only that invariant counts.
std::optional<size_t> Blamer::find_rule(size_t pass, const Culprit& culprit) {
  const bool broken = culprit.symptom == Symptom::Broken;
  const auto is_right = [&](uint64_t allowance) {
    const Symptom symptom = judge(pass, allowance, broken);
    return broken ? symptom != Symptom::Broken || gist(fault_) != gist(culprit.broken_invariant)
                  : symptom == Symptom::None;
  };
  uint64_t right = 0;
  uint64_t wrong = rewrites_;
  const size_t last_rule = last_rule_;
  if (wrong == 0 || !is_right(0)) return std::nullopt;
  if (is_right(wrong - 1)) return last_rule;
  while (wrong - right > 1) {
    const uint64_t middle = right + (wrong - right) / 2;
    (is_right(middle) ? right : wrong) = middle;
  }
  judge(pass, wrong, broken);
  return last_rule_;
}

// Where a pass makes many rewrites, one run without a suspect rule is far cheaper than a bisection of them all.
bool Blamer::is_cured_without(size_t rule, size_t pass) {
  if (rewrites_ < many_rewrites || !subject_.rules.is_optional(rule)) return false;
  const std::pair counted(rewrites_, last_rule_);
  compiler_.rewriter().disabled[rule] = 1;
  const bool cured = judge(pass) == Symptom::None;
  compiler_.rewriter().disabled[rule] = 0;
  std::tie(rewrites_, last_rule_) = counted;
  return cured;
}

// The runtime is compiled without the user's rules.
void Blamer::suspect(std::span<const Function* const> functions) {
  suspects_.assign(functions.begin(), functions.end());
  for (const size_t rule : subject_.user_rule_numbers) compiler_.rewriter().disabled[rule] = settled_ != 0;
}

// Compiles the module's functions to the end, for the runs that judge the runtime. Returns whether they are right.
bool Blamer::settle_module() {
  if (judge(pipeline().size() - 1) != Symptom::None) return false;
  settled_ = suspects_.size();
  return true;
}

// Returns whether the run, if there is one, is valid.
bool Blamer::start(const Module& module) {
  module_ = &module;
  settled_ = 0;
  suspect(module.functions());
  if (module.runs.empty()) return true;
  lay_out_run(module, module.runs[0], subject_.target.machine, invocation_);
  interpreter_.load(module);
  interpreter_.run(invocation_, reference_);
  return reference_.finished();
}

Culprit Blamer::blame(const Module& module) {
  if (!start(module)) return {};
  Culprit culprit = blame_suspects();
  if (culprit.symptom != Symptom::None || module.runs.empty() || !settle_module()) return culprit;
  std::vector<const Function*> routines;
  for (size_t i = 0; i < settled_; ++i) add_called_routines(bodies_[i], routines);
  if (routines.empty() || subject_.broken_routine) return culprit;
  suspect({});
  for (size_t i = 0; i < routines.size(); ++i) {  // NOLINT(modernize-loop-convert): the list grows.
    add_called_routines(compiler_.run_passes(*routines[i]), routines);
  }
  suspect(routines);
  culprit = blame_suspects();
  if (culprit.symptom != Symptom::None) culprit.routines = std::move(routines);
  return culprit;
}

Culprit Blamer::blame_suspects() {
  for (size_t pass = 0; pass < pipeline().size(); ++pass) {
    Culprit culprit{.pass = pass, .symptom = judge(pass), .broken_invariant = fault_};
    if (culprit.symptom == Symptom::None) continue;
    culprit.rule = find_rule(pass, culprit);
    return culprit;
  }
  return {.pass = pipeline().size()};
}

std::optional<Culprit> Blamer::blame_again(const Module& module, const Culprit& known) {
  if (!known.pass || !start(module)) return {};
  const size_t pass = *known.pass;
  Culprit culprit{.pass = pass, .routines = known.routines};
  if (!known.routines.empty()) {
    if (!settle_module()) return {};
    suspect(known.routines);
  }
  if (pass < pipeline().size()) {
    culprit.symptom = judge(pass);
    culprit.broken_invariant = fault_;
    // A wrong value is the plainest way for a rule to show, and what leads to the others.
    const bool plainer = known.rule && known.symptom != Symptom::Broken && culprit.symptom == Symptom::WrongOutcome;
    if ((culprit.symptom != known.symptom && !plainer) || gist(fault_) != gist(known.broken_invariant)) return {};
    culprit.rule = known.rule && is_cured_without(*known.rule, pass) ? known.rule : find_rule(pass, culprit);
  }
  if (culprit.rule != known.rule || (pass != 0 && judge(pass - 1) != Symptom::None)) return {};
  return culprit;
}

std::string Blamer::text_after(const Module& module, size_t passes) {
  if (passes == 0) return to_string(module);
  settled_ = 0;
  suspect(module.functions());
  compiler_.rewriter().allowance = UINT64_MAX;
  bodies_.resize(std::max(bodies_.size(), suspects_.size()));
  std::vector<const Function*> bodies;
  std::string text;
  try {
    for (const Function* source : suspects_) {
      const Function& result = compiler_.run_passes(*source, {.stop_after = passes - 1});
      run_guarded("print", result, [&] { bodies_[bodies.size()].copy_from(result); });
      bodies.push_back(&bodies_[bodies.size()]);
    }
    const Function& largest = **std::ranges::max_element(bodies, {}, &Function::value_limit);
    run_guarded("print", largest, [&] { text = to_string(module, bodies); });
  } catch (const PassFault&) {
    return "";
  } catch (const CompilerFault&) {
    return "";
  }
  return text;
}

}  // namespace assay
