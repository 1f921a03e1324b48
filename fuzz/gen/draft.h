// A program while it is being generated: what its functions share.
#pragma once

#include "fuzz/gen/constants.h"
#include "fuzz/gen/inputs.h"
#include "fuzz/gen/palette.h"
#include "fuzz/gen/profile.h"
#include "fuzz/gen/rule_direction.h"

namespace assay {

struct Callee {
  const Symbol* symbol = nullptr;
  Type context = nullptr;  // The pointer that a closure takes; otherwise null.
  bool borrows = false;    // It neither stores nor returns its pointer and slice arguments.
};

struct Draft {
  void reset(Module& target, uint64_t campaign_seed, uint64_t program);

  // Its name is the main function's, then the letter and a number.
  Symbol* add_symbol(SymbolKind kind, char letter, Type type);
  Symbol* add_sink(Type type) { return add_symbol(SymbolKind::Global, 'o', type); }  // Zero at first.
  Symbol* add_global(SymbolKind kind, Type type);                                    // With a random initial value.
  const Symbol* writable_global(Type type);                                          // An old one or a new one.

  const RuleDirection* direction = nullptr;
  Module* module = nullptr;
  uint64_t seed = 0, index = 0;
  std::string name;
  Random random;
  Profile profile;
  Palette palette;
  ConstantHistory constants;
  InputMaker inputs{random};
  std::vector<const Symbol*> globals;  // Not the sinks, which nothing else may overwrite.
  std::vector<Callee> callees;         // Complete ones, so that no call is recursive.
  uint32_t symbol_count = 0;
};

}  // namespace assay
