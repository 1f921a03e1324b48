// Walks over formulas.
#include "oracle/smt/logic.h"

#include <algorithm>

#include "oracle/smt/linear.h"

namespace assay {

std::vector<Term> Logic::rebuild(const TermGraph& from, std::span<const Term> roots, const Copy& copy) {
  const std::vector<Term> terms = from.reachable(roots);
  std::vector<Term> copies(terms.empty() ? 0 : static_cast<size_t>(terms.back()) + 1);
  for (const Term term : terms) {
    const TermNode node = from[term];
    std::array<Term, 4> storage{};
    for (size_t i = 0; i < node.operand_count; ++i) storage[i] = copies[static_cast<size_t>(node.operands()[i])];
    const std::span<const Term> operands(storage.data(), node.operand_count);
    Term made = copy(term, node, operands);
    if (made == Term::None) {
      made = node.kind == TermKind::Query ? query(std::string(from.query_name(node)), node.width, operands)
                                          : make(node.kind, node.width, operands, node.immediate);
    }
    copies[static_cast<size_t>(term)] = made;
  }
  std::vector<Term> result;
  for (const Term root : roots) result.push_back(root == Term::None ? root : copies[static_cast<size_t>(root)]);
  return result;
}

void Logic::split_conjunction(Term formula, std::vector<Term>& conjuncts) {
  std::vector<Term> pending{formula};
  while (!pending.empty()) {
    const Term term = pending.back();
    pending.pop_back();
    const TermNode node = (*this)[term];
    if (node.kind == TermKind::And) {
      pending.insert(pending.end(), {node.operands()[1], node.operands()[0]});
    } else if (node.kind == TermKind::Not && (*this)[node.operands()[0]].kind == TermKind::Or) {
      const TermNode choices = (*this)[node.operands()[0]];
      pending.insert(pending.end(), {negation(choices.operands()[1]), negation(choices.operands()[0])});
    } else if (!is_true(term) && std::ranges::find(conjuncts, term) == conjuncts.end()) {
      conjuncts.push_back(term);
    }
  }
}

Term Logic::is_aligned(Term x, Term alignment) {
  constexpr unsigned bits = 3;
  const Term low = LinearSum(*this, bits).add(x).to_term();
  return equal(both(low, add(fit(alignment, bits), ~uint64_t{0})), 0);
}

}  // namespace assay
