// Finds the products under sums, through any negations.
#include "oracle/prove/fusion.h"

#include <algorithm>

namespace assay::proving {
namespace {

Term sign_bit(Logic& logic, Term x) { return logic.constant(logic.width(x), uint64_t{1} << (logic.width(x) - 1)); }
Term negated(Logic& logic, Term x) { return logic.binary(TermKind::Xor, x, sign_bit(logic, x)); }

// None unless `term` is a product.
Term fused(Logic& logic, Term term, bool negate, Term addend) {
  const TermNode node = logic[term];
  if (node.kind == TermKind::Xor && node.operands()[1] == sign_bit(logic, term)) {
    return fused(logic, node.operands()[0], !negate, addend);
  }
  if (node.kind != TermKind::FloatMultiply) return Term::None;
  const Term first = negate ? negated(logic, node.operands()[0]) : node.operands()[0];
  return logic.make(TermKind::FloatFusedMultiplyAdd, node.width, {first, node.operands()[1], addend});
}

}  // namespace

bool has_fused_sum(const Logic& logic, Term term) {
  return std::ranges::any_of(logic.reachable({&term, 1}),
                             [&](Term part) { return logic[part].kind == TermKind::FloatFusedMultiplyAdd; });
}

Term fuse_sums(Logic& logic, Term term) {
  return logic.rebuild(logic, {&term, 1}, [&](Term, const TermNode& node, std::span<const Term> operands) {
    const bool subtracts = node.kind == TermKind::FloatSubtract;
    if (node.kind != TermKind::FloatAdd && !subtracts) return Term::None;
    const Term left = fused(logic, operands[0], false, subtracts ? negated(logic, operands[1]) : operands[1]);
    return left != Term::None ? left : fused(logic, operands[1], subtracts, operands[0]);
  })[0];
}

}  // namespace assay::proving
