// Reads an engine's input as a program.
#include "fuzz/engines/program.h"

#include "backend/ir/text.h"
#include "backend/ir/verifier.h"
#include "oracle/interp/outcome.h"

namespace assay {

std::unique_ptr<Module> read_program(std::string_view text) try {
  std::unique_ptr<Module> module = parse_module({"input.ssa", text});
  if (module->target != nullptr || module->runs.empty() || module->runs[0].function->body == nullptr) return nullptr;
  for (const Function* f : module->functions()) {
    if (f->stage != Stage::Source || find_fault(*f, 8) || find_fault(*f, 4)) return nullptr;
  }
  std::erase_if(module->runs, [main = module->runs[0].function](const Run& run) { return run.function != main; });
  Invocation invocation;
  for (Run& run : module->runs) {
    run = {run.function, std::move(run.arguments)};
    lay_out_run(*module, run, Machine(), invocation);  // Refuses too much memory.
  }
  return module;
} catch (const InputError&) {
  return nullptr;
}

}  // namespace assay
