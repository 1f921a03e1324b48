// Between conditions and diagrams. A later condition is nearer the root, so that extending a path makes one node.
#include "oracle/validate/terms/guards.h"

#include <algorithm>

namespace assay::validation {

using enum TermKind;

Paths Guards::of(Term condition) {
  if (const auto known = paths_.find(condition); known != paths_.end()) return known->second;
  const Graph::Nesting nesting(graph_);
  const Paths paths = decompose(condition);
  return paths_[condition] = paths;
}

Paths Guards::decompose(Term condition) {
  constexpr size_t max_atoms = 20'000;  // Operations on diagrams recurse once for each.
  const TermNode node = graph_[condition];
  if (node.kind == Constant) return node.immediate != 0 ? all_paths : no_paths;
  const bool is_connective = node.kind == Not || node.kind == And || node.kind == Or || node.kind == Xor ||
                             node.kind == Select || (node.kind == Equal && graph_.width(node.operands()[0]) == 1);
  if (!is_connective) {
    if (atoms_.size() == max_atoms) throw GiveUp{"it has too many conditions"};
    atoms_.push_back(condition);
    return variable(atoms_.size());
  }
  std::array<Paths, 3> parts{};
  for (size_t i = 0; i < node.operand_count; ++i) parts[i] = of(node.operands()[i]);
  switch (node.kind) {
    case Not: return ~parts[0];
    case And: return both(parts[0], parts[1]);
    case Or: return either(parts[0], parts[1]);
    case Xor: return differ(parts[0], parts[1]);
    case Equal: return ~differ(parts[0], parts[1]);
    default: return choose(parts[0], parts[1], parts[2]);
  }
}

Term Guards::term_of(Paths paths) {
  const uint32_t top = level(paths);
  if (top == 0) return graph_.boolean(paths == all_paths);
  if (const auto known = terms_.find(paths); known != terms_.end()) return known->second;
  const Graph::Nesting nesting(graph_);
  const Term yes = term_of(given(paths, top, true)), no = term_of(given(paths, top, false));
  const Term term = graph_.select(atom(top), yes, no);
  paths_.try_emplace(term, paths);
  return terms_[paths] = term;
}

Term Guards::merge(std::span<Arm> arms) {
  std::ranges::sort(arms, {}, &Arm::value);
  if (arms.front().value == arms.back().value) return arms.front().value;
  Term result = Term::None;
  Paths covered = no_paths;
  for (size_t i = 0; i < arms.size();) {
    const Term value = arms[i].value;
    Paths paths = no_paths;
    for (; i < arms.size() && arms[i].value == value; ++i) paths = either(paths, arms[i].paths);
    covered = either(covered, paths);
    result = result == Term::None ? value : graph_.choose(term_of(simplified(paths, covered)), value, result);
  }
  return result;
}

}  // namespace assay::validation
