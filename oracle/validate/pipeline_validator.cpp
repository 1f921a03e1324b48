// Gives each step to the validator or to the allocation checker, and records the verdict.
#include "oracle/validate/pipeline_validator.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "backend/ir/text.h"
#include "oracle/smt/budget.h"
#include "oracle/validate/allocation.h"
#include "oracle/validate/allocation_lists.h"

namespace assay {
namespace {

bool has_address(const Literal& literal) {
  return literal.kind == Literal::Kind::Address || std::ranges::any_of(literal.items, has_address);
}

// Its kind, the layout of its type, and its value.
std::string declaration_of(const Symbol& symbol) {
  std::string text =
      fmt::format("{} {} {}", static_cast<int>(symbol.kind), to_string(symbol.type), symbol.body != nullptr);
  const auto add_layout = [&](Type type) {
    text += fmt::format(" {} {} {}", type->size.narrow, type->size.wide, count_leaves(type));
    if (type->is(TypeKind::Struct)) text += definition_to_string(type);
  };
  for (const Field& field : symbol.type->fields) add_layout(field.type);
  for (const Field& field : symbol.type->results) add_layout(field.type);
  add_layout(symbol.type);
  return symbol.kind == SymbolKind::Function ? text : text + to_string(symbol.initial, symbol.type);
}

const Symbol* counterpart_in(Module& module, const Symbol* symbol) {
  if (is_string_constant(symbol)) return module.string_constant(symbol->initial.text);
  if (const Symbol* known = module.find(symbol->name)) {
    if (declaration_of(*known) == declaration_of(*symbol)) return known;
    throw InputError(fmt::format("{} is declared differently in the two files", symbol->name));
  }
  if (symbol->body != nullptr || has_address(symbol->initial)) {
    throw InputError(fmt::format("{} is defined only in the second file", symbol->name));
  }
  Symbol* added = module.add_symbol(symbol->kind, symbol->name, symbol->type);
  added->initial = symbol->initial;
  return added;
}

}  // namespace

void adopt_functions(Module& before, Module& after) {
  for (const Function* f : before.functions()) {
    if (after.find(f->symbol->name) == nullptr) {
      throw InputError(fmt::format("{} is defined only in the first file", f->symbol->name));
    }
  }
  std::vector<const Symbol*> counterparts;
  for (const Symbol* symbol : after.symbols()) counterparts.push_back(counterpart_in(before, symbol));
  for (Function* f : after.functions()) {
    f->for_each_value([&](Value* v) {
      const AuxKind kind = f->info(v).aux;
      if ((kind != AuxKind::Symbol && kind != AuxKind::String) || v->aux == nullptr) return;
      if (!v->symbol()->on_stack() && !v->symbol()->in_runtime) v->aux = counterparts[v->symbol()->index];
    });
    f->symbol = counterparts[f->symbol->index];
    f->module = &before;
  }
}

PipelineValidator::PipelineValidator(const Target& target, const RuleBook& rules, const ValidationLimits& limits)
    : target_(target), steps_(target, rules), validator_(platform_of(target), limits), replayer_(target) {}

ValidatedStep PipelineValidator::finish(const Step& step, std::string_view pass, Judgement judgement) {
  StepRecord record{.function = step.before.symbol->name,
                    .target = std::string(target_.name()),
                    .pass = std::string(pass),
                    .verdict = judgement.verdict,
                    .is_changed = judgement.is_changed,
                    .reason = std::move(judgement.reason)};
  if (judgement.counterexample) record.counterexample = call_to_string(*judgement.counterexample);
  if (is_fault(judgement.verdict)) record.before = to_string(step.before);
  if (judgement.counterexample) record.after = to_string(step.after);
  const double now = thread_seconds();
  record.seconds = now - std::exchange(clock_, now);
  return {std::move(record), std::move(judgement.counterexample)};
}

Judgement PipelineValidator::judge(const PassInfo& pass, const Step& step) {
  const bool allocates = step.before.stage == Stage::Scheduled && step.after.stage == Stage::Allocated;
  try {
    if (pass.name == "flagalloc") check_flags(step.after);
    if (allocates) check_allocation(step.before, step.after);
  } catch (const CompilerFault& fault) {
    Judgement judgement{StepVerdict::Broken, true, describe(fault)};
    if (refute_by_tests(step, judgement)) judgement.reason += "; " + describe(fault);
    return judgement;
  }
  return allocates ? Judgement{StepVerdict::Proved} : validator_.validate(step);
}

// The lists are made from the encoded function, so they are a step only if the passes have left one to encode.
ValidatedStep PipelineValidator::validate_location_lists() {
  const Function& f = steps_.compiler().function();
  MachineCode code;
  code.wants_offsets = true;
  steps_.compiler().encode(code);
  Judgement judgement{StepVerdict::Proved};
  try {
    check_location_lists(f, code);
  } catch (const CompilerFault& fault) {
    judgement = {StepVerdict::Broken, true, describe(fault)};
  }
  return finish({f, f}, "location lists", std::move(judgement));
}

std::vector<ValidatedStep> PipelineValidator::validate_passes(const Function& source, const Tests& tests) {
  std::vector<ValidatedStep> steps;
  clock_ = thread_seconds();
  try {
    steps_.for_each(source, [&](const PassInfo& pass, Step& step) {
      step.tests = tests;
      steps.push_back(finish(step, pass.name, judge(pass, step)));
    });
    const auto is_broken = [](const ValidatedStep& step) { return is_fault(step.record.verdict); };
    const bool has_lists = !source.variables.empty() && source.stage != Stage::Allocated;
    if (has_lists && std::ranges::none_of(steps, is_broken)) steps.push_back(validate_location_lists());
  } catch (const PassFault& fault) {
    steps.push_back(finish({steps_.before(), steps_.before()}, fault.pass, {StepVerdict::Broken, true, fault.what()}));
  }
  return steps;
}

ValidatedStep PipelineValidator::validate_pair(const Function& before, const Function& after,
                                               std::span<Function* const> afters, const Tests& tests) {
  clock_ = thread_seconds();
  before_.copy_from(before);
  after_.copy_from(after);
  before_.bind(target_);
  after_.bind(target_);
  const bool awaits_barriers = before.stage == Stage::Source && !has_barriers(before_);
  const bool adds_barriers = awaits_barriers && (after.stage != Stage::Source || has_barriers(after_));
  Step step{before_, after_, adds_barriers, nullptr, tests, awaits_barriers};
  step.replay = [&](const Run& run) {
    return replayer_.difference(*before.module, step, run, [&] {
      return step.adds_barriers ? std::vector<const Function*>(afters.begin(), afters.end())
                                : std::vector<const Function*>();
    });
  };
  return finish(step, "", validator_.validate(step));
}

}  // namespace assay
