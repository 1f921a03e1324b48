// Holds each way of deciding a lemma against the concrete evaluator, on random terms.
#include <gtest/gtest.h>

#include "oracle/smt/random_terms_test.h"
#include "oracle/validate/lemmas/bit_diagrams.h"
#include "oracle/validate/lemmas/lemma_book.h"
#include "oracle/validate/lemmas/normal_form.h"
#include "oracle/validate/terms/graph.h"

namespace assay::validation {
namespace {

using enum TermKind;

const std::vector<TermKind> integer_kinds{Not,
                                          Negate,
                                          And,
                                          Or,
                                          Xor,
                                          Add,
                                          Subtract,
                                          Multiply,
                                          MultiplyHighUnsigned,
                                          MultiplyHighSigned,
                                          DivideUnsigned,
                                          DivideSigned,
                                          RemainderUnsigned,
                                          RemainderSigned,
                                          ShiftLeft,
                                          ShiftRightUnsigned,
                                          ShiftRightSigned,
                                          RotateLeft,
                                          Select,
                                          Extract,
                                          Extract,
                                          Concat};

// Whether the roots have the same values in normal form, and its facts hold.
bool keeps_values(Logic& logic, const Model& model, std::span<const Term> roots) {
  NormalForm normal;
  const std::vector<Term> forms = normal.of(logic, roots);
  Model same;
  for (const auto& [input, value] : model.values)
    same.values[normal.logic.input(logic.width(input), logic[input].immediate)] = value;
  Replay before(logic, model, false), after(normal.logic, same, false);
  return std::ranges::equal(roots, forms, [&](Term x, Term y) { return before(x) == after(y); }) &&
         after.holds(normal.facts);
}

TEST(NormalForm, KeepsTheValuesOfIntegers) {
  for (uint64_t seed = 0; seed < 20'000; ++seed) {
    RandomTerms terms(seed, integer_kinds);
    const std::vector<Term> roots = terms.logic.reachable(terms.true_conjuncts(6, 3));
    ASSERT_TRUE(keeps_values(terms.logic, terms.model, roots)) << "seed " << seed;
  }
}

TEST(NormalForm, KeepsTheValuesOfConversionsToFloats) {
  std::mt19937_64 random(1);
  for (unsigned i = 0; i < 40'000; ++i) {
    Logic logic;
    const unsigned width = i % 3 == 0 ? 8U << random() % 3 : 64;
    const Term x = logic.input(width, 0);
    // Just beside a tie, the lowest bit decides how a number is rounded.
    const uint64_t tie = (random() | 1) << (random() % 2 == 0 ? 10 : 39) | random() % 2;
    const Model model{{{x, i % 2 == 0 ? random_value(random, width) : tie & low_bits(width)}}};
    const Term converted = logic.make(random() % 3 == 0 ? SignedToFloat : UnsignedToFloat, 32U << random() % 2, {x});
    ASSERT_TRUE(keeps_values(logic, model, {&converted, 1})) << logic.to_string(converted) << model.values.at(x);
  }
}

// Between two bounds, each input has only the model's value, so the first formula has just one model and the second
// none.
TEST(Diagrams, AgreeWithTheEvaluator) {
  std::array<unsigned, 2> decided{};
  for (uint64_t seed = 0; seed < 600; ++seed) {
    RandomTerms terms(seed, integer_kinds);
    std::vector<Term> conjuncts = terms.true_conjuncts(3, 1);
    for (const Term term : terms.logic.reachable(conjuncts)) {
      if (terms.logic[term].kind != Input) continue;
      const Term value = terms.logic.constant(terms.logic.width(term), terms.model.values[term]);
      conjuncts.insert(conjuncts.begin(), {terms.logic.at_most(term, value), terms.logic.at_most(value, term)});
    }
    const BitAnswer right = decide_by_bits(terms.logic, conjuncts, 20'000, seed % 2 == 0);
    conjuncts.back() = terms.logic.negation(conjuncts.back());
    const BitAnswer wrong = decide_by_bits(terms.logic, conjuncts, 20'000, seed % 2 == 0);
    ASSERT_NE(right, BitAnswer::Unsatisfiable) << "seed " << seed;
    ASSERT_NE(wrong, BitAnswer::Satisfiable) << "seed " << seed;
    decided[0] += right == BitAnswer::Satisfiable;
    decided[1] += wrong == BitAnswer::Unsatisfiable;
  }
  EXPECT_GT(std::ranges::min(decided), 250U);
}

TEST(Diagrams, CompareFloatsAsTheEvaluatorDoes) {
  std::mt19937_64 random(1);
  for (unsigned i = 0; i < 1500; ++i) {
    Logic logic;
    const unsigned width = 32U << i % 2;
    const Term x = logic.input(width, 0), y = logic.input(width, 1);
    const uint64_t first = random_value(random, width), sign = random() % 2 << (width - 1);
    const Model model{{{x, first}, {y, i % 5 == 0 ? first ^ sign : random_value(random, width)}}};
    const Term test = logic.binary(std::array{FloatEqual, FloatLess, FloatLessEqual}[i % 3], x, y);
    const std::array conjuncts{logic.equal(x, first), logic.equal(y, model.values.at(y)), test};
    ASSERT_EQ(decide_by_bits(logic, conjuncts, 100'000, false),
              Replay(logic, model, false)(test) == 1 ? BitAnswer::Satisfiable : BitAnswer::Unsatisfiable)
        << logic.to_string(test) << " " << first << " " << model.values.at(y);
  }
}

TEST(Diagrams, MergeQuotientsOnlyOfTheSameOperands) {
  Logic logic;
  const Term x = logic.input(32, 0), y = logic.input(32, 1), divisor = logic.input(32, 2);
  const auto answer = [&](Term other, bool merges) {
    const Term sum = logic.binary(DivideUnsigned, logic.add(x, y), divisor);
    return decide_by_bits(logic, std::array{logic.differ(sum, logic.binary(DivideUnsigned, other, divisor))}, 20'000,
                          merges);
  };
  const Term same = logic.add(logic.both(x, y), logic.either(x, y));
  EXPECT_EQ(answer(same, true), BitAnswer::Unsatisfiable);
  EXPECT_NE(answer(same, false), BitAnswer::Unsatisfiable);
  EXPECT_NE(answer(logic.either(x, y), true), BitAnswer::Unsatisfiable);
}

TEST(LemmaBook, NeverProvesWhatHasAModel) {
  LemmaBook book(20'000);
  for (uint64_t seed = 0; seed < 400; ++seed) {
    RandomTerms terms(seed, integer_kinds);
    Lemma lemma{.roots = terms.true_conjuncts(5, 4)};
    for (size_t i = 0; i < terms.logic.size(); ++i) lemma.nodes.push_back(terms.logic[static_cast<Term>(i)]);
    ASSERT_NE(book.study(lemma), LemmaBook::Status::True) << "seed " << seed;
    lemma.roots.push_back(terms.logic.negation(lemma.roots[0]));
    for (size_t i = lemma.nodes.size(); i < terms.logic.size(); ++i)
      lemma.nodes.push_back(terms.logic[static_cast<Term>(i)]);
    ASSERT_NE(book.study(lemma), LemmaBook::Status::False) << "seed " << seed;
  }
}

TEST(Graph, LongMultiplicationGivesTheHighHalf) {
  std::mt19937_64 random(1);
  const Machine machine;
  for (const TermKind kind : {MultiplyHighUnsigned, MultiplyHighSigned}) {
    Graph graph(machine, 1000);
    graph.multiplies_by_halves = true;
    const Term x = graph.fresh(64), y = graph.fresh(64), whole = graph.binary(kind, x, y);
    const Term by_halves = graph.build(TermNode(graph[whole]), std::array{x, y});
    ASSERT_NE(by_halves, whole);
    for (int i = 0; i < 2000; ++i) {
      const Model model{{{x, random_value(random, 64)}, {y, random_value(random, 64)}}};
      Replay replay(graph, model, false);
      ASSERT_EQ(replay(by_halves), replay(whole)) << model.values.at(x) << " " << model.values.at(y);
    }
  }
}

}  // namespace
}  // namespace assay::validation
