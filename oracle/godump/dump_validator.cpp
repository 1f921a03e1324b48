// Each pair of dumps becomes a step of the validator. A run counts only if it is valid in the first dump, and only if
// the pass leans on nothing that the interpreter does not know.
#include "oracle/godump/dump_validator.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "backend/ir/text.h"
#include "oracle/godump/accesses.h"
#include "oracle/godump/jump_tables.h"
#include "oracle/godump/locations.h"
#include "oracle/godump/translation.h"
#include "oracle/smt/budget.h"
#include "oracle/validate/replayer.h"
#include "oracle/validate/validator.h"

namespace assay::godump {
namespace {

// A real function may have enough paths to ask for thousands of slow lemmas. This allows an attempt about eighty.
constexpr uint32_t study_work = 50'000;

size_t count_fused(const Function& f, const Meanings& meanings) {
  size_t count = 0;
  f.for_each_value([&](const Value* v) {
    if (!v->type->is_float() || f.info(v).structure != Structure::None) return;
    const Meaning& meaning = meanings.of(v->op);
    count += std::ranges::any_of(meaning.graph.reachable(meaning.results), [&](Term term) {
      return meaning.graph[term].kind == TermKind::FloatFusedMultiplyAdd;
    });
  });
  return count;
}

// The compiler knows what the runtime's functions do, and may do it in their place. Gives one whose call has gone
// from a block that has not.
std::string replaced_callee(const Dump& before, const Dump& after) {
  std::set<std::pair<uint32_t, std::string_view>> left;
  after.for_each_value([&](const DumpValue& v) { left.emplace(v.label, callee_name(v)); });
  std::string found;
  for (const DumpBlock& block : before.blocks) {
    if (std::ranges::count(after.blocks, block.label, &DumpBlock::label) == 0) continue;
    for (const DumpValue& v : block.values) {
      const std::string_view name = callee_name(v);
      const bool panics = name.starts_with("runtime.panic") || name == "runtime.gopanic";
      if (name.starts_with("runtime.") && !panics && !left.contains({v.label, name})) found = name;
    }
  }
  return found;
}

bool calls(const Dump& dump, std::string_view name) {
  bool found = false;
  dump.for_each_value([&](const DumpValue& v) { found |= callee_name(v) == name; });
  return found;
}

class FunctionValidator {
 public:
  FunctionValidator(const GoTarget& go, const PackageFacts& facts, const std::string& name,
                    std::span<const PassDump> texts, const DumpValidation& options)
      : go_(go), texts_(texts), options_(options), replayer_(go.target, true) {
    for (const PassDump& text : texts) {
      try {
        dumps_.push_back(read_dump(name, text.text));
        unreadable_.emplace_back();
      } catch (const Unmodelled& failure) {
        dumps_.emplace_back();
        unreadable_.push_back(failure.reason);
      }
    }
    try {
      if (!unreadable_[0].empty()) throw Unmodelled{unreadable_[0]};
      scope_.emplace(go, facts, name, dumps_);
      ValidationLimits limits = options.limits;
      limits.study_work = study_work;
      validator_.emplace(platform(), limits);
      Function& built = scope_->module.define(scope_->function, scope_->parameter_names);
      translate(0, {.assumes_facts = true, .screens_runs = true}, built);
      can_replay_ = true;
    } catch (const Unmodelled& failure) {
      no_scope_ = failure.reason;
    } catch (const Objection& failure) {
      no_scope_ = failure.reason;
    }
  }

  // Of the pass that made that dump.
  StepRecord record(size_t number) {
    const double start = thread_seconds();
    Judgement judgement;
    try {
      judgement = judge(number);
    } catch (const Unmodelled& failure) {
      judgement = {StepVerdict::Unsupported, true, failure.reason};
    } catch (const Objection& objection) {
      judgement = {StepVerdict::Unknown, true, objection.reason};
    } catch (const InputError& error) {  // The text of a meaning is wrong for this tree.
      judgement = {StepVerdict::Unsupported, true, error.what()};
    }
    StepRecord step{.target = std::string(go_.target.name()),
                    .pass = texts_[number].pass,
                    .verdict = judgement.verdict,
                    .is_changed = judgement.is_changed,
                    .reason = judgement.reason,
                    .seconds = thread_seconds() - start};
    if (!judgement.counterexample) return step;
    step.counterexample = call_to_string(*judgement.counterexample);
    step.before = texts_[number - 1].text;
    step.after = texts_[number].text;
    return step;
  }

 private:
  Platform platform() {
    return {.ops = &go_.ops,
            .machine = go_.target.machine,
            .marshal = [this](Type signature, Marshalling& marshalling) { marshalling.compute(go_.target, signature); },
            .barrier_flag = scope_->global("runtime.writeBarrier"),
            .barrier_room = scope_->routine("runtime.gcWriteBarrier", 1, 1),
            .logs_globals = false,

            .reloads_with_zeros = go_.description.reloads_with_zeros};
  }

  bool follows(size_t number, std::string_view pass) const {
    return std::ranges::count(texts_.first(number + 1), pass, &PassDump::pass) != 0;
  }

  // Go 1.16 has its parameters and results on the stack from the start.
  Stage stage_of(size_t number) const {
    return follows(number, "schedule")                            ? Stage::Scheduled
           : follows(number, "lower")                             ? Stage::Lowered
           : follows(number, "expand calls") || go_.release <= 16 ? Stage::Expanded
                                                                  : Stage::Source;
  }

  void translate(size_t number, TranslationOptions options, Function& f) {
    options.stage = stage_of(number);
    Translation translation(*scope_, options, f);
    Dump dump = follows(number, "flagalloc") ? through_locations(dumps_[number], *scope_) : dumps_[number];
    translation.translate(without_jump_tables(std::move(dump), go_.convention.word_size));
  }

  std::span<const Run> tests() {
    if (tests_.empty() && options_.add_tests) options_.add_tests(*scope_->function->body, tests_);
    return tests_;
  }

  // What the pass may do that the model would take for a change; or empty.
  std::string liberty_taken(size_t number) const {
    if (count_fused(after_, go_.meanings) > count_fused(before_, go_.meanings)) return "it fuses a multiply and an add";
    const std::string callee = replaced_callee(dumps_[number - 1], dumps_[number]);
    if (!callee.empty()) return fmt::format("it removes a call of {}, which has no meaning here", callee);
    if (has_ambiguous_slot(dumps_[number], *scope_)) return "two stack slots have one name";
    return "";
  }

  Judgement judge(size_t number) {
    for (const size_t i : {number - 1, number}) {
      if (!unreadable_[i].empty()) throw Unmodelled{unreadable_[i]};
    }
    const Dump &earlier = dumps_[number - 1], &later = dumps_[number];
    const std::string& pass = texts_[number].pass;
    const bool is_changed = !is_same_code(earlier, later, stage_of(number) == Stage::Scheduled);
    // After these three, the same text promises more.
    if (!is_changed && pass != "writebarrier" && pass != "schedule" && pass != "flagalloc")
      return {StepVerdict::Proved, false};
    Judgement judgement;
    try {
      judgement = compare(number);
    } catch (const Unmodelled& failure) {
      judgement = {StepVerdict::Unsupported, true, failure.reason};
    }
    judgement.is_changed = is_changed;
    return judgement;
  }

  Judgement compare(size_t number) {
    if (!validator_) throw Unmodelled{no_scope_};
    const bool adds_barriers = texts_[number].pass == "writebarrier";
    translate(number - 1, {.assumes_facts = true}, before_);
    translate(number, {.needs_pointer_maps = adds_barriers}, after_);
    if (texts_[number].pass == "late nilcheck") make_faults_explicit(before_, after_, go_);

    Step step{before_, after_, adds_barriers};
    for (const auto& [name, pointers] : barrier_callees) {
      if (step.adds_barriers && calls(dumps_[number], name))
        throw Unmodelled{fmt::format("a barrier that calls {}", name)};
    }
    const std::string liberty = liberty_taken(number);
    if (can_replay_ && liberty.empty()) {
      step.tests = [this] { return tests(); };
      step.replay = [&](const Run& run) {
        return replayer_.difference(scope_->module, step, run, [] { return std::vector<const Function*>(); });
      };
    }
    Judgement judgement;
    const std::vector<uint32_t> allowed = users_of_old_memory(before_);
    for (const uint32_t label : users_of_old_memory(after_)) {
      if (std::ranges::binary_search(allowed, label)) continue;
      judgement.reason = fmt::format("v{} uses a memory that has been replaced", label);
      refute_by_tests(step, judgement);
      return judgement;
    }
    judgement = validator_->prove(step);
    if (judgement.verdict != StepVerdict::Unknown || liberty.empty()) return judgement;
    return {StepVerdict::Unsupported, true, liberty};
  }

  const GoTarget& go_;
  const std::span<const PassDump> texts_;
  const DumpValidation& options_;
  std::vector<Dump> dumps_;
  std::vector<std::string> unreadable_;  // Why each is, if it is.
  std::optional<Scope> scope_;
  std::string no_scope_;
  bool can_replay_ = false;
  std::optional<Validator> validator_;
  Replayer replayer_;
  std::vector<Run> tests_;
  Function before_, after_;
};

}  // namespace

std::vector<StepRecord> validate_dumps(const GoTarget& go, const PackageFacts& facts, const std::string& function,
                                       std::span<const PassDump> dumps, const DumpValidation& options) {
  std::vector<StepRecord> steps;
  if (dumps.empty()) return steps;
  FunctionValidator validator(go, facts, function, dumps, options);
  for (size_t i = 1; i < dumps.size(); ++i) steps.emplace_back(validator.record(i)).function = function;
  return steps;
}

}  // namespace assay::godump
