// Generates whole programs: a main function, what it needs, and its runs.
#include "fuzz/gen/generator.h"

#include "fuzz/gen/planter.h"

namespace assay {

struct Generator::State {
  GeneratorOptions options;
  Draft draft;
  BodyBuilder leaf{draft, nullptr};
  BodyBuilder callee{draft, &leaf};
  BodyBuilder main{draft, &callee};
};

void check_function_size(uint32_t size) {
  if (size == 0 || size > GeneratorOptions::max_size) {
    throw InputError("a function's size must be from 1 to " + std::to_string(GeneratorOptions::max_size));
  }
}

Generator::Generator(const GeneratorOptions& options) : state_(std::make_unique<State>()) {
  check_function_size(options.size);
  state_->options = options;
  state_->draft.direction = options.direction;
}

Generator::~Generator() = default;

const Function& Generator::generate(uint64_t seed, uint64_t index, Module& module) {
  Draft& draft = state_->draft;
  const uint32_t size = state_->options.size;
  draft.reset(module, seed, index);
  // A small function has no room for many parameters.
  const uint32_t signatures = std::min(Palette::signature_count, 2 + size / 10);
  const Type signature = draft.palette.signature(draft.random.below(signatures), false);
  const Function& f = state_->main.build(module.add_symbol(SymbolKind::Function, draft.name, signature), size, nullptr);
  draft.inputs.study(&f);
  for (uint32_t i = 0; i < state_->options.runs; ++i) draft.inputs.add_random_run(f, draft.globals, module.runs);
  return f;
}

const Function* Generator::generate_for(const Rule& rule, const Witness* witness, uint64_t seed, uint64_t index,
                                        Module& module) {
  Draft& draft = state_->draft;
  draft.reset(module, seed, index);
  const std::unique_ptr<RulePattern> pattern = draft.direction->derive(rule, witness, draft.random);
  if (!pattern) return nullptr;
  const Function& f = Planter(state_->main, *pattern, false).plant_function();
  for (uint32_t i = 0; i < state_->options.runs && witness == nullptr; ++i)
    draft.inputs.add_random_run(f, draft.globals, module.runs);
  return &f;
}

}  // namespace assay
