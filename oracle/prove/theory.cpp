// The machines and conventions of each rule set.
#include "oracle/prove/theory.h"

#include <fmt/core.h>

#include "backend/target/target.h"

namespace assay {

Theory::Theory(const OpTable& table, std::vector<Machine> all_machines, Conventions pass_conventions)
    : ops(table), machines(std::move(all_machines)), conventions(pass_conventions) {
  for (const Machine& machine : machines) meanings_.push_back(std::make_unique<Meanings>(ops, machine));
}

// The likeliest come first, since a counterexample is for the first machine that has one.
std::vector<Machine> every_machine(unsigned word_size) {
  std::vector<Machine> machines{{8, false, true},  {4, true, false}, {8, true, true},  {4, false, false},
                                {8, false, false}, {4, false, true}, {8, true, false}, {4, true, true}};
  std::erase_if(machines, [&](const Machine& machine) { return word_size != 0 && machine.word_size != word_size; });
  return machines;
}

std::unique_ptr<Theory> make_theory(RuleSet set, const Target* target) {
  Conventions conventions;
  conventions.lowering = set == RuleSet::Lower || set == RuleSet::Late;
  conventions.decomposed = conventions.lowering || set == RuleSet::Decompose64;
  if (target == nullptr) {
    return std::make_unique<Theory>(generic_ops(), every_machine(set == RuleSet::Decompose64 ? 4 : 0), conventions);
  }
  if (conventions.lowering) {
    conventions.values = set == RuleSet::Late ? Conventions::Values::WholeRegisters : Conventions::Values::Registers;
  }
  return std::make_unique<Theory>(*target->ops, std::vector{target->machine}, conventions);
}

std::string describe(const Machine& machine) {
  if (!machine.arch.empty()) return std::string(machine.arch);
  return fmt::format("a {}-bit {}-endian machine{}", 8 * machine.word_size, machine.big_endian ? "big" : "little",
                     machine.unaligned_access ? "" : " that needs aligned access");
}

}  // namespace assay
