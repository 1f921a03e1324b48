// Random programs that are well typed, terminate and break no precondition, all by construction.
#pragma once

#include "backend/ir/module.h"

namespace assay {

class RuleDirection;
struct Rule;
struct Witness;

struct GeneratorOptions {
  static constexpr uint32_t max_size = 1'000'000;

  uint32_t size = 100;                       // About how many values a function has.
  uint32_t runs = 8;                         // Inputs for each function.
  const RuleDirection* direction = nullptr;  // The rules to aim at, if any. It must outlive the generator.
};

void check_function_size(uint32_t size);  // Raises InputError unless it is from 1 to max_size.

// One for each thread. It reuses its storage from one program to the next.
class Generator {
 public:
  explicit Generator(const GeneratorOptions& options);
  ~Generator();

  // Adds program number `index` of the campaign `seed` to the module: the function f<index>, the types, globals and
  // small callees that it needs, and its runs. The program depends on nothing but the seed, the index and the
  // options. Its names are its own, so one module can hold many.
  const Function& generate(uint64_t seed, uint64_t index, Module& module);
  // Likewise, but f<index> is no more than one way to reach a rule of the direction's: its parameters are the leaves
  // of the match. With a witness it has one run, on the witness's inputs. Null if no source was found.
  const Function* generate_for(const Rule& rule, const Witness* witness, uint64_t seed, uint64_t index, Module& module);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Appends up to `count` runs of any function, with no expectations: boundary values of each parameter's type and their
// combinations, the function's own constants and their neighbours, and pointers that are nil, apart and aliased.
void add_boundary_runs(const Function& f, uint64_t seed, uint32_t count, std::vector<Run>& runs);

}  // namespace assay
