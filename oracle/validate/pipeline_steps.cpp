// Runs the compiler, with a copy of the function kept from before each pass.
#include "oracle/validate/pipeline_steps.h"

#include "oracle/validate/same_code.h"

namespace assay {

bool has_barriers(const Function& f) {
  bool found = false;
  f.for_each_value([&](const Value* v) { found |= f.info(v).structure == Structure::WriteBarrier; });
  return found;
}

PipelineSteps::PipelineSteps(const Target& target, const RuleBook& rules)
    : compiler_(target, rules), callee_compiler_(target, rules), replayer_(target) {
  compiler_.gates().silent = callee_compiler_.gates().silent = true;
}

std::vector<const Function*> PipelineSteps::compile_with_barriers(const Module& module) {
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

void PipelineSteps::for_each(const Function& source, const std::function<void(const PassInfo&, Step&)>& visit) {
  const PassInfo* const barrier_pass = &pipeline()[find_pass("write barrier")];
  const Module& module = *source.module;
  with_barriers_.clear();
  CompileOptions options{.verify_each_pass = true};
  options.before_pass = [&](const PassInfo&) { before_.copy_from(compiler_.function()); };
  options.after_pass = [&](const PassInfo& pass, const Function& after) {
    Step step{before_, after, &pass == barrier_pass && !has_barriers(before_)};
    step.awaits_barriers = &pass <= barrier_pass;
    step.replay = [&](const Run& run) {
      return replayer_.difference(module, step, run, [&] {
        const bool has_flag = &pass >= barrier_pass && source.stage == Stage::Source;
        return has_flag ? compile_with_barriers(module) : std::vector<const Function*>();
      });
    };
    visit(pass, step);
  };
  compiler_.run_passes(source, options);
}

std::string PipelineSteps::first_difference(const Run& run) {
  std::string difference;
  for_each(*run.function->body, [&](const PassInfo&, const Step& step) {
    if (difference.empty() && (step.adds_barriers || !is_unchanged(step.before, step.after)))
      difference = step.replay(run);
  });
  return difference;
}

}  // namespace assay
