// Replaces a branch that only makes a bool, or a 0 or 1, by the ops on bools that give the same. Every target gains.
#include "backend/passes/diamond.h"
#include "backend/passes/pass.h"

namespace assay {
namespace {

constexpr int max_speculated_cost = 2;

bool only_makes_truths(const Diamond& diamond) {
  return diamond.can_speculate(max_speculated_cost) && std::ranges::all_of(diamond.join()->values, [&](const Value* v) {
           return !diamond.chooses(v) || diamond.is_logical(v);
         });
}

}  // namespace

void convert_boolean_phis(Function& f, PassContext& /*context*/) {
  if (flatten_diamonds(f, only_makes_truths)) eliminate_copies(f);
}

}  // namespace assay
