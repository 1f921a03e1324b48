// Refutes a formula over the integers, case by case: in each, some conjunct must come out false.
#include "oracle/smt/arithmetic.h"

#include <algorithm>

#include "backend/lang/program.h"
#include "oracle/smt/arithmetic/encoding.h"

namespace assay {
namespace {

using namespace arithmetic;

// The conjuncts that depend on one input alone, ready to be run.
class SingleInputTests {
 public:
  void consider(const TermGraph& graph, Term conjunct, std::span<const Term> parts) {
    std::vector<Term> inputs;
    for (const Term part : parts) {
      const TermKind kind = graph[part].kind;
      // The evaluator picks one value for what is unspecified, and so cannot speak for all.
      if (kind == TermKind::Arbitrary || kind >= TermKind::FloatAdd) return;
      if (kind == TermKind::Input) inputs.push_back(part);
    }
    if (inputs.size() != 1 || graph.width(inputs[0]) > 64) return;
    TermGraph alone;
    const auto first_input = [&](const TermNode& node, std::span<const Term>) { return alone.input(node.width, 0); };
    const std::vector<Term> roots = alone.import(graph, {&conjunct, 1}, first_input);
    tests_.emplace_back(inputs[0], Program(alone, roots));
  }

  bool pass(Term input, uint64_t value) const {
    Environment environment({});
    return std::ranges::all_of(tests_, [&](const auto& test) {
      uint64_t holds = 1;
      if (test.first == input) test.second.run(&value, &holds, environment);
      return holds != 0;
    });
  }

 private:
  std::vector<std::pair<Term, Program>> tests_;
};

}  // namespace

bool refute_by_arithmetic(const TermGraph& graph, std::span<const Term> conjuncts, const Budget& budget) {
  SingleInputTests tests;
  std::vector<std::pair<size_t, Term>> by_size;  // Small conditions first: they simplify the large ones.
  for (const Term conjunct : conjuncts) {
    const std::vector<Term> parts = graph.reachable({&conjunct, 1});
    tests.consider(graph, conjunct, parts);
    by_size.emplace_back(parts.size(), conjunct);
  }
  std::ranges::sort(by_size);

  const Encoding::InputTest may_have = [&](Term input, uint64_t value) { return tests.pass(input, value); };
  Cases cases;
  do {
    if (budget.spent()) return false;
    try {
      Encoding encoding(graph, cases, may_have);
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
