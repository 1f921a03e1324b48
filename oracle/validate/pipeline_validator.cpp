// Runs the compiler, with a copy of the function kept from before each pass.
#include "oracle/validate/pipeline_validator.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "backend/ir/text.h"
#include "oracle/smt/budget.h"
#include "oracle/validate/allocation.h"

namespace assay {
namespace {

bool has_barriers(const Function& f) {
  bool found = false;
  f.for_each_value([&](const Value* v) { found |= v->op == Op::WB; });
  return found;
}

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
    : target_(target),
      compiler_(target, rules),
      callee_compiler_(target, rules),
      validator_(platform_of(target), limits),
      replayer_(target) {
  compiler_.gates().silent = callee_compiler_.gates().silent = true;
}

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

Judgement PipelineValidator::judge_allocation(const Step& step) {
  try {
    check_allocation(step.before, step.after);
    return {StepVerdict::Proved};
  } catch (const CompilerFault& fault) {
    Judgement judgement{.reason = "the allocation checker objects: " + describe(fault)};
    refute_by_tests(step, judgement);
    return judgement;
  }
}

std::vector<const Function*> PipelineValidator::compile_with_barriers(const Module& module) {
  try {
    while (with_barriers_.size() < module.functions().size()) {
      const Function& source = *module.functions()[with_barriers_.size()];
      const Function& compiled = callee_compiler_.run_passes(source, {.stop_after = find_pass("write barrier")});
      with_barriers_.emplace_back().copy_from(compiled);
    }
  } catch (const PassFault&) {
    return {};
  }
  std::vector<const Function*> bodies;
  for (const Function& f : with_barriers_) bodies.push_back(&f);
  return bodies;
}

std::vector<ValidatedStep> PipelineValidator::validate_passes(const Function& source, const Tests& tests) {
  const PassInfo* const barrier_pass = &pipeline()[find_pass("write barrier")];
  const Module& module = *source.module;
  std::vector<ValidatedStep> steps;
  with_barriers_.clear();
  clock_ = thread_seconds();
  CompileOptions options{.verify_each_pass = true};
  options.before_pass = [&](const PassInfo&) { before_.copy_from(compiler_.function()); };
  options.after_pass = [&](const PassInfo& pass, const Function& after) {
    Step step{before_, after, &pass == barrier_pass && !has_barriers(before_), nullptr, tests};
    step.replay = [&](const Run& run) {
      return replayer_.difference(module, step, run, [&] {
        return &pass >= barrier_pass ? compile_with_barriers(module) : std::vector<const Function*>();
      });
    };
    const bool allocates = before_.stage == Stage::Scheduled && after.stage == Stage::Allocated;
    steps.push_back(finish(step, pass.name, allocates ? judge_allocation(step) : validator_.validate(step)));
  };
  try {
    compiler_.run_passes(source, options);
  } catch (const PassFault& fault) {
    steps.push_back(finish({before_, before_}, fault.pass, {StepVerdict::Broken, true, fault.what()}));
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
  Step step{before_, after_, has_barriers(after) && !has_barriers(before), nullptr, tests};
  step.replay = [&](const Run& run) {
    return replayer_.difference(*before.module, step, run, [&] {
      return step.adds_barriers ? std::vector<const Function*>(afters.begin(), afters.end())
                                : std::vector<const Function*>();
    });
  };
  return finish(step, "", validator_.validate(step));
}

}  // namespace assay
