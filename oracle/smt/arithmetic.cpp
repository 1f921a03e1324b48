// Refutes a formula over the integers, case by case: in each, some conjunct must come out false.
#include "oracle/smt/arithmetic.h"

#include <algorithm>

#include "oracle/smt/arithmetic/encoding.h"

namespace assay {
bool refute_by_arithmetic(const TermGraph& graph, std::span<const Term> conjuncts, const Budget& budget,
                          size_t max_cases) {
  using namespace arithmetic;
  std::vector<std::pair<size_t, Term>> by_size;  // Small conditions first: they simplify the large ones.
  for (const Term conjunct : conjuncts) by_size.emplace_back(graph.reachable({&conjunct, 1}).size(), conjunct);
  std::ranges::sort(by_size);

  Cases cases;
  do {
    if (budget.spent() || max_cases-- == 0) return false;
    try {
      Encoding encoding(graph, cases);
      if (std::ranges::all_of(by_size, [&](const auto& conjunct) { return encoding.is_true(conjunct.second); }))
        return false;
    } catch (const Contradiction&) {
      continue;
    } catch (const GiveUp&) {
      return false;
    }
  } while (cases.next());
  return true;
}

}  // namespace assay
