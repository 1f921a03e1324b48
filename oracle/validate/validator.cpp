// The attempts that are made at a step, from cheap to dear.
#include "oracle/validate/validator.h"

#include <fmt/core.h>

#include <algorithm>

#include "oracle/validate/run_search.h"
#include "oracle/validate/same_code.h"
#include "oracle/validate/sides/follower.h"
#include "oracle/validate/walk/walker.h"

namespace assay {
namespace {

using namespace validation;

constexpr unsigned max_restarts = 16;

bool is_refuted_by(const Step& step, const Run& run, Judgement& judgement) {
  std::string difference = step.replay(run);
  if (difference.empty()) return false;
  judgement = {StepVerdict::Refuted, judgement.is_changed, std::move(difference), run};
  return true;
}

class StepProof {
 public:
  explicit StepProof(Setting& setting) : setting_(setting) {}

  Judgement decide() {
    const bool has_loops = setting_.before.cycle_count() + setting_.after.cycle_count() != 0;
    // A pass that leaves more values, or machine ops, has deleted values by expanding them and not by simplifying.
    const bool simplifies =
        !setting_.after.has_machine_ops && setting_.after.value_count <= setting_.before.value_count;
    if (settles({.effort = Effort::Syntax}) || settles({.simplifies_before = simplifies}) ||
        refute_by_tests(setting_.step, judgement_) ||
        (has_loops && (simplifies || setting_.step.after.stage == Stage::Source) &&
         settles({.simplifies_before = simplifies, .guesses_ranges = true})) ||
        settles({.simplifies_before = !simplifies})) {
      return judgement_;
    }
    if (has_loops && judgement_.verdict != StepVerdict::Bounded &&
        settles({.simplifies_before = simplifies, .unrolls = true})) {
      return judgement_;
    }
    if (setting_.step.replay) search();
    return judgement_;
  }

 private:
  // An attempt that adds to these has assumed something false: a guess, or that an object whose address is about is out
  // of every other pointer's reach. Its result counts for nothing.
  using Lessons = std::pair<size_t, uint32_t>;
  Lessons lessons(const Guesses& wrong_guesses) const { return {wrong_guesses.size(), setting_.escaped}; }

  // Whether there is no use in another attempt.
  bool settles(const Strategy& strategy) {
    Guesses wrong_guesses;
    doubts_.clear();
    for (unsigned restarts = 0; restarts <= max_restarts; ++restarts) {
      const Lessons known = lessons(wrong_guesses);
      Judgement result;
      try {
        result = walk_both(attempt_.emplace(setting_, strategy, wrong_guesses));
      } catch (const WrongGuess&) {
        continue;
      } catch (const GiveUp& failure) {
        result = {failure.is_unsupported ? StepVerdict::Unsupported : StepVerdict::Unknown, true, failure.reason};
      } catch (const Diagram::TooLarge&) {
        result.reason = "it has too many paths";
      }
      if (lessons(wrong_guesses) != known) continue;
      const bool is_first = strategy.effort != Effort::Syntax && !std::exchange(has_reason_, true);
      if (is_first || result.verdict != StepVerdict::Unknown) judgement_ = result;
      return result.verdict == StepVerdict::Proved || result.verdict == StepVerdict::Unsupported;
    }
    if (judgement_.reason.empty()) judgement_.reason = "no invariant was found for its loops";
    return false;
  }

  Judgement walk_both(Attempt& attempt) {
    const Lessons known = lessons(attempt.wrong_guesses);
    Reference reference(attempt);
    Walker(attempt, setting_.before, setting_.after, reference).walk();
    if (lessons(attempt.wrong_guesses) != known) return {};
    if (!attempt.is_bounded && attempt.judge.impossible(all_paths, Effort::Syntax))
      throw GiveUp{"no run of it is valid before the pass, so there is nothing to prove", true};
    Follower follower(attempt, reference);
    try {
      Walker(attempt, setting_.after, setting_.before, follower).walk();
      follower.check_names();
    } catch (const Unproved& unproved) {
      doubts_ = {unproved.doubt, follower.first_difference};
      return {.reason = "could not prove that " + unproved.claim};
    } catch (const GiveUp&) {
      doubts_ = {follower.first_difference};
      throw;
    }
    if (!attempt.is_bounded) return {StepVerdict::Proved};
    return {StepVerdict::Bounded, true, fmt::format("bounded to {}", setting_.limits.unroll)};
  }

  void search() {
    const auto is_counterexample = [&](const Run& run) { return is_refuted_by(setting_.step, run, judgement_); };
    try {
      std::ranges::any_of(
          doubts_, [&](const Doubt& doubt) { return search_for_run(*attempt_, doubt, is_counterexample).has_value(); });
    } catch (const GiveUp&) {  // NOLINT(bugprone-empty-catch): the step stays undecided, for the reason that it has.
    } catch (const Diagram::TooLarge&) {  // NOLINT(bugprone-empty-catch)
    }
  }

  Setting& setting_;
  Judgement judgement_;
  bool has_reason_ = false;
  std::optional<Attempt> attempt_;
  std::vector<Doubt> doubts_;
};

}  // namespace

struct Validator::State {
  Platform platform;
  ValidationLimits limits;
  Meanings meanings{*platform.ops, platform.machine};
  LemmaBook book{limits.solver_effort};
};

Validator::Validator(Platform platform, const ValidationLimits& limits)
    : state_(new State{std::move(platform), limits}) {}
Validator::~Validator() = default;

bool refute_by_tests(const Step& step, Judgement& judgement) {
  return step.replay && step.tests &&
         std::ranges::any_of(step.tests(), [&](const Run& run) { return is_refuted_by(step, run, judgement); });
}

Judgement Validator::validate(const Step& step) {
  const bool is_changed = !is_unchanged(step.before, step.after);
  const bool is_allocated = step.before.stage == Stage::Allocated || step.after.stage == Stage::Allocated;
  Judgement judgement{StepVerdict::Proved};
  if (is_allocated && is_changed) {
    if (step.before.stage != step.after.stage || !runs_same_instructions(step.before, step.after)) {
      judgement = {StepVerdict::Unsupported, true, "allocated code is compared only instruction by instruction"};
      refute_by_tests(step, judgement);
    }
  } else if (is_changed || step.adds_barriers) {
    judgement = prove(step);
  }
  judgement.is_changed = is_changed;
  return judgement;
}

Judgement Validator::prove(const Step& step) {
  Judgement judgement;
  try {
    Setting setting{state_->platform, state_->meanings, state_->limits, state_->book, step};
    judgement = StepProof(setting).decide();
  } catch (const GiveUp& failure) {
    judgement = {StepVerdict::Unsupported, true, failure.reason};
  } catch (const InputError& error) {  // An op has no meaning, or a run cannot be laid out.
    judgement = {StepVerdict::Unsupported, true, error.what()};
  }
  if (judgement.verdict == StepVerdict::Unsupported) refute_by_tests(step, judgement);
  return judgement;
}

}  // namespace assay
