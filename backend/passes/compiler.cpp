// Runs the passes of pass_list.inc.
#include "backend/passes/compiler.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/ir/crash_guard.h"
#include "backend/ir/text.h"
#include "backend/ir/verifier.h"
#include "backend/passes/pass.h"
#include "backend/target/target.h"

namespace assay {

#define ASSAY_ORDER(first, second)
#define ASSAY_RULES(set, pass)
#define ASSAY_PASS(name, function, stage, need) PassFunction function;
#include "backend/passes/pass_list.inc"
#undef ASSAY_PASS

namespace {

constexpr bool Optional = true, Required = false;

constexpr PassInfo passes[] = {
#define ASSAY_PASS(name, function, stage, need) {name, Stage::stage, need},
#include "backend/passes/pass_list.inc"
#undef ASSAY_PASS
};

constexpr PassFunction* pass_functions[] = {
#define ASSAY_PASS(name, function, stage, need) function,
#include "backend/passes/pass_list.inc"
#undef ASSAY_PASS
};

constexpr size_t index_of(std::string_view name) { return std::ranges::find(passes, name, &PassInfo::name) - passes; }

#undef ASSAY_ORDER
#define ASSAY_PASS(name, function, stage, need)
#define ASSAY_ORDER(first, second) \
  static_assert(index_of(first) < index_of(second) && index_of(second) < std::size(passes));
#include "backend/passes/pass_list.inc"

// Half of the shuffles leave out some optional passes and rules, as a bisection does. The rest then meet what those
// hide.
bool omits_work(uint64_t shuffle) { return shuffle / 4 % 2 != 0; }
bool omits(uint64_t shuffle, std::string_view work) {
  return omits_work(shuffle) && Shuffle(shuffle, work).overrules();
}

}  // namespace

std::span<const PassInfo> pipeline() { return passes; }

size_t find_pass(std::string_view name) {
  std::string spaced(name);  // A shell is happier with generic_cse than with "generic cse".
  std::ranges::replace_if(spaced, [](char c) { return c == '_' || c == '-'; }, ' ');
  if (const size_t index = index_of(spaced); index < std::size(passes)) return index;
  std::string names;
  for (const PassInfo& pass : passes) names += fmt::format("{}{}", names.empty() ? "" : ", ", pass.name);
  throw InputError(fmt::format("there is no pass `{}`; the passes are: {}", name, names));
}

Compiler::Compiler(const Target& target, const RuleBook& rules) : target_(target), rewriter_(rules) {}

void Compiler::set_gates(const Function& source, const CompileOptions& options) {
  gates_.enter(options.is_glue || source.symbol->in_runtime ? std::string_view() : source.symbol->name);
  rewriter_.gate = nullptr;
  const uint64_t shuffle = source.module->shuffle;
  if (gates_.are_all_open() && !omits_work(shuffle)) return;
  rewriter_.gate = [this, shuffle](const Rule* rule) {
    constexpr std::string_view folding = "constant folding";
    if (omits(shuffle, rule != nullptr ? rule->text : folding)) return false;
    if (gates_.are_all_open()) return true;
    if (rule == nullptr) return gates_.allows(folding);
    return gates_.optimises() &&
           gates_.allows(rule->text, fmt::format("rule {}:{}: ", rule->position.file, rule->position.line));
  };
}

bool Compiler::runs(size_t pass, const CompileOptions& options) {
  if (!passes[pass].optional) return true;
  if (std::ranges::count(options.disabled_passes, pass) != 0) return false;
  // A pass that only runs rules is no change in itself, or else each of its rules would be a culprit only with it.
  const bool only_runs_rules =
      std::ranges::count(std::array{optimize, expand_division, late_lower}, pass_functions[pass]) != 0;
  if (!only_runs_rules && omits(function_.module->shuffle, passes[pass].name)) return false;
  if (gates_.are_all_open() || only_runs_rules) return gates_.optimises();
  return gates_.allows(fmt::format("pass \"{}\"", passes[pass].name));
}

const Function& Compiler::run_passes(const Function& source, const CompileOptions& options) {
  if (source.target() != nullptr && source.target() != &target_) {
    throw InputError(fmt::format("{} is already bound to {}", source.symbol->name, source.target()->name()));
  }
  function_.copy_from(source);
  function_.bind(target_);
  set_gates(source, options);
  const size_t end = options.stop_after ? *options.stop_after + 1 : std::size(passes);
  for (size_t i = 0; i < end; ++i) {
    const PassInfo& pass = passes[i];
    if (pass.stage < source.stage || !runs(i, options)) continue;
    if (options.before_pass) options.before_pass(pass);
    PassContext context{rewriter_, pass.name, gates_, {source.module->shuffle, pass.name}};
    if (context.shuffle.is_on()) context.shuffle.reorder(function_);
    try {
      function_.scratch.reset();
      run_guarded(pass.name, function_, [&] {
        pass_functions[i](function_, context);
        if (options.verify_each_pass) verify(function_);
      });
      if (options.after_pass) options.after_pass(pass, function_);
    } catch (const CompilerFault& fault) {
      throw PassFault(pass.name, describe(fault));
    }
  }
  return function_;
}

void Compiler::compile(const Function& source, MachineCode& code, const CompileOptions& options) {
  run_passes(source, options);
  encode(code);
}

void Compiler::encode(MachineCode& code) {
  try {
    function_.scratch.reset();
    run_guarded("emit", function_, [&] { target_.emit(function_, code); });
  } catch (const CompilerFault& fault) {
    throw PassFault("emit", describe(fault));
  }
}

}  // namespace assay
