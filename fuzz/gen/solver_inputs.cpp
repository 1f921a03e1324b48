// Puts a rule to the solver under the conventions of its pass.
#include "fuzz/gen/solver_inputs.h"

#include <algorithm>

namespace assay {

std::vector<Cover> covers_among(std::span<const Rule* const> earlier, const Rule& rule, const OpTable& ops) {
  std::vector<Cover> covers;
  for (const Rule* other : earlier) std::ranges::move(find_covers(*other, rule, ops), std::back_inserter(covers));
  return covers;
}

std::vector<Witness> ask_solver(const RuleLibrary& library, const Rule& rule) {
  const RuleFile& file = library.file_of(rule).file;
  const std::unique_ptr<Theory> theory = make_theory(file.set, file.target);
  return find_witnesses(rule, *theory, covers_among(library.tried_before(rule, nullptr), rule, theory->ops));
}

}  // namespace assay
