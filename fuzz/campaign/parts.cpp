// Finds the connected components of the call graph.
#include "fuzz/campaign/parts.h"

#include <numeric>

#include "backend/ir/text.h"

namespace assay {

std::vector<ModulePart> find_parts(const Module& module) {
  std::vector<uint32_t> leaders(module.symbols().size());
  std::iota(leaders.begin(), leaders.end(), 0);
  const auto leader_of = [&](const Symbol* symbol) {
    uint32_t index = symbol->index;
    while (leaders[index] != index) index = leaders[index] = leaders[leaders[index]];
    return index;
  };
  for (const Function* f : module.functions()) {
    f->for_each_value([&](const Value* v) {
      const Symbol* other = f->info(v).aux == AuxKind::Symbol ? v->symbol() : nullptr;
      if (other != nullptr && other->body != nullptr && !other->in_runtime)
        leaders[leader_of(other)] = leader_of(f->symbol);
    });
  }

  std::vector<ModulePart> parts;
  std::vector<size_t> numbers(leaders.size(), SIZE_MAX);
  const auto part_of = [&](const Symbol* function) -> ModulePart& {
    size_t& number = numbers[leader_of(function)];
    if (number != SIZE_MAX) return parts[number];
    number = parts.size();
    return parts.emplace_back();
  };
  for (const Function* f : module.functions()) part_of(f->symbol).functions.push_back(f);
  for (const Run& run : module.runs) part_of(run.function).runs.push_back(run);
  return parts;
}

std::unique_ptr<Module> extract(const ModulePart& part) {
  const std::string text = excerpt(part.functions, part.runs);
  std::unique_ptr<Module> module = parse_module({"part.ssa", text});
  for (size_t i = 0; i < part.runs.size(); ++i) module->runs[i].position = part.runs[i].position;
  return module;
}

}  // namespace assay
