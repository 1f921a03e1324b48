// Starts a program, and declares its symbols.
#include "fuzz/gen/draft.h"

namespace assay {

void Draft::reset(Module& target, uint64_t campaign_seed, uint64_t program) {
  module = &target;
  seed = campaign_seed;
  index = program;
  name = "f" + std::to_string(index);
  random = Random(seed, index);
  profile = Profile::draw(random);
  uint32_t& planting = profile.statements[static_cast<size_t>(Statement::Plant)];
  if (direction == nullptr) {
    planting = 0;
  } else if (direction->has_favoured_rules()) {
    planting += profile.statements[static_cast<size_t>(Statement::Scalar)] / 4;
  }
  palette.reset(target.types, random.below(Palette::count));
  constants.clear();
  inputs.study(nullptr);
  globals.clear();
  callees.clear();
  symbol_count = 0;
}

Symbol* Draft::add_symbol(SymbolKind kind, char letter, Type type) {
  return module->add_symbol(kind, name + letter + std::to_string(symbol_count++), type);
}

Symbol* Draft::add_global(SymbolKind kind, Type type) {
  Symbol* global = add_symbol(kind, kind == SymbolKind::ReadOnly ? 'k' : 'g', type);
  global->initial = inputs.literal(type);
  globals.push_back(global);
  return global;
}

const Symbol* Draft::writable_global(Type type) {
  constexpr size_t search_limit = 64;
  for (size_t i = 1; i <= std::min(globals.size(), search_limit); ++i) {
    const Symbol* global = globals[globals.size() - i];
    if (global->type == type && global->kind == SymbolKind::Global && !random.one_in(4)) return global;
  }
  return add_global(SymbolKind::Global, type);
}

}  // namespace assay
