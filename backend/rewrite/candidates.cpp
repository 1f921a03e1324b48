// Compiles the rules for one root op, and works out the key that each asks for.
#include "backend/rewrite/candidates.h"

namespace assay {

Candidate::Candidate(const CompiledRule& rule, bool is_swapped) : mask_(is_swapped ? swapped_bit : 0), rule_(&rule) {
  const std::vector<MatchNode>& match = rule.rule.match;
  for (size_t i = 0; i < std::min(indexed_args, match[0].args.size()); ++i) {
    const Op op = match[match[0].args[i]].op;
    if (op == Op::Invalid) continue;
    const size_t shift = op_bits * (i < 2 ? i ^ is_swapped : i);
    mask_ |= ((uint64_t{1} << op_bits) - 1) << shift;
    wanted_ |= static_cast<uint64_t>(op) << shift;
  }
  // The key must not have these bits.
  if (!rule.filter.takes_zero_aux_int) mask_ |= zero_aux_int_bit;
  if (!rule.filter.takes_other_aux_int) mask_ |= zero_aux_int_bit << 1;
  mask_ |= first_class_bit * (all_type_classes & ~rule.filter.type_classes);
}

CandidateList::CandidateList(size_t rule_count) : arena_(512 * rule_count), candidates_(&arena_) {
  candidates_.reserve(2 * rule_count + 1);
  candidates_.emplace_back();
  rules_.reserve(rule_count);
}

CandidateList::~CandidateList() {
  for (CompiledRule* rule : rules_) std::destroy_at(rule);
}

void CandidateList::add(const Rule& rule, const RuleOptions& options, const OpTable& ops, const Machine& machine) {
  void* place = arena_.allocate(sizeof(CompiledRule), alignof(CompiledRule));
  const CompiledRule& compiled = *rules_.emplace_back(new (place) CompiledRule(rule, options, ops, machine, arena_));
  if (compiled.filter.type_classes == 0) return;
  candidates_.emplace(candidates_.end() - 1, compiled, false);
  if (order_matters(rule, 0, ops)) candidates_.emplace(candidates_.end() - 1, compiled, true);
}

}  // namespace assay
