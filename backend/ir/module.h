// A module: what one .ssa file, or one generated program, holds.
#pragma once

#include "backend/ir/function.h"

namespace assay {

// `run f(1, 2) == 3`. Every run starts from the globals' initial values.
struct Run {
  const Symbol* function = nullptr;
  std::vector<Literal> arguments;
  // At most one of these is set. With neither, the line is only an input.
  std::optional<std::vector<Literal>> results;
  std::optional<PanicKind> panic;
  SourcePosition position;  // Unset if the run was not read from a file.
};

class Module {
 public:
  Module();
  ~Module();
  // Empties the module, but keeps its types, until types.clear(), and its functions' storage.
  void clear();

  TypeTable types;
  std::vector<Type> named_types;   // The declared structs, in order.
  const Target* target = nullptr;  // Set if the functions are bound to one.
  std::vector<Run> runs;
  uint64_t shuffle = 0;  // Unless 0, the seed by which the compiler varies its order and its heuristics.

  std::span<const Symbol* const> symbols() const { return symbols_; }  // Globals and functions, in order.
  std::span<Function* const> functions() const { return functions_; }  // Those with bodies.
  const Symbol* find(std::string_view name) const;                     // Or null.

  // The name must be new.
  Symbol* add_symbol(SymbolKind kind, std::string name, Type type);
  // Gives a function symbol an empty body, with no blocks.
  Function& define(Symbol* function, std::span<const std::string> parameter_names);
  // The read-only symbol that holds these bytes. Passes never call it, since they may run in parallel.
  const Symbol* string_constant(std::string_view bytes);

  // For a reader with several threads, which make symbols in any order, and then add them in that of the text.
  void reserve_symbols(size_t count);
  // Returns false, and adds nothing, if the name is taken. `body` is that of the symbol, or null.
  bool adopt(std::unique_ptr<Symbol> symbol, std::unique_ptr<Function> body);
  // What string_constant will return, though it has no name or place in symbols() until then. Safe between threads.
  const Symbol* future_string_constant(std::string_view bytes);

 private:
  struct Storage;
  std::unique_ptr<Storage> storage_;
  std::vector<const Symbol*> symbols_;
  std::vector<Function*> functions_;
};

// What compiled code may refer to without declaring it, all named runtime.*: the external panic functions, and
// the routines of backend/runtime/*.ssa. Read on first use.
const Module& runtime_module();
const Symbol* panic_function(PanicKind kind);

}  // namespace assay
