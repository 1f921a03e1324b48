// No rung may refute a formula that has a model; each must refute what it is there for; and the limits must hold.
#include "oracle/smt/solver.h"

#include <gtest/gtest.h>

#include "oracle/smt/cvc5.h"
#include "oracle/smt/few_values.h"
#include "oracle/smt/formula.h"
#include "oracle/smt/linear_integers.h"
#include "oracle/smt/memory.h"
#include "oracle/smt/one_bit.h"
#include "oracle/smt/opaque_products.h"
#include "oracle/smt/random_terms_test.h"
#include "oracle/smt/ring.h"

namespace assay {
namespace {

using enum TermKind;

const std::vector<TermKind> bitwise{Not,        And,    Or,      Xor,   ShiftLeft, ShiftRightUnsigned, ShiftRightSigned,
                                    RotateLeft, Select, Extract, Concat};
const std::vector<TermKind> sums{Add,
                                 Subtract,
                                 Negate,
                                 Not,
                                 Multiply,
                                 And,
                                 ShiftLeft,
                                 ShiftRightUnsigned,
                                 ShiftRightSigned,
                                 RemainderSigned,
                                 RemainderUnsigned,
                                 DivideUnsigned,
                                 MultiplyHighUnsigned,
                                 Select,
                                 Extract,
                                 Concat};

// Between two bounds, an input has one value but is not solved away.
void confine_inputs(RandomTerms& terms, std::vector<Term>& conjuncts) {
  for (const auto& [input, value] : terms.model.values) {
    const Term constant = terms.logic.constant(terms.logic.width(input), value);
    conjuncts.insert(conjuncts.begin(), {terms.logic.at_most(input, constant), terms.logic.at_most(constant, input)});
  }
}

TEST(Solver, SimplifyingAndEliminatingMemoryKeepModels) {
  std::vector<TermKind> kinds = bitwise;
  kinds.insert(kinds.end(), {Add, Subtract, Multiply, Store, Store, Store, ZeroBytes, MoveBytes});
  Solver solver({});
  for (uint64_t seed = 0; seed < 400; ++seed) {
    RandomTerms terms(seed, kinds);
    const bool big_endian = seed % 2 == 0;
    std::vector<Term> conjuncts = terms.true_conjuncts(6, 4, big_endian);
    confine_inputs(terms, conjuncts);
    // The planted memory is all zero, and nearly any other would do as well, so a model is easy to find.
    for (const auto& [input, value] : terms.model.values) {
      if (seed % 8 != 0) conjuncts.push_back(terms.logic.equal(input, value));
    }
    const Decision decision = solver.decide(terms.logic, conjuncts, big_endian, Budget(20));
    ASSERT_EQ(decision.answer, Answer::Satisfiable) << "seed " << seed;
    ASSERT_TRUE(Replay(terms.logic, decision.model, big_endian).holds(conjuncts)) << "seed " << seed;
  }
}

TEST(Solver, IntegersNeverRefuteWhatHasAModel) {
  Z3Context z3;
  unsigned refuted_negations = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    RandomTerms terms(seed, sums);
    std::vector<Term> conjuncts = terms.true_conjuncts(6, 4);
    confine_inputs(terms, conjuncts);
    const auto is_refuted = [&] {
      return decide_over_integers(z3, terms.logic, conjuncts, Budget(0.05)).answer == Answer::Unsatisfiable;
    };
    ASSERT_FALSE(is_refuted()) << "seed " << seed;
    conjuncts.back() = terms.logic.negation(conjuncts.back());
    refuted_negations += is_refuted();
  }
  EXPECT_GT(refuted_negations, 100);
}

TEST(Solver, WordsDifferJustWhenSomeBitDoes) {
  unsigned traced = 0;
  for (uint64_t seed = 0; seed < 3000; ++seed) {
    RandomTerms terms(seed, bitwise);
    Logic& logic = terms.logic;
    const Term test = terms.true_conjuncts(5, 1)[0];
    for (const Term word : logic.reachable({&test, 1})) {
      const unsigned width = logic.width(word), wrong_bit = seed % width;
      if (width < 8 || seed % 7 != static_cast<size_t>(word) % 7) continue;
      const uint64_t value = Replay(logic, terms.model, false)(word);
      const Term differs = logic.negation(logic.equal(word, value ^ uint64_t{1} << wrong_bit));
      const std::vector<Term> conjuncts = compare_at_one_bit(logic, {&differs, 1});
      if (conjuncts.empty()) continue;
      ++traced;
      const Term index = logic[conjuncts[0]].operands()[0];
      for (unsigned bit = 0; bit <= width;
           bit += bit == wrong_bit - 1 ? 1 : std::min(5U, bit < wrong_bit ? wrong_bit - bit : 5U)) {
        terms.model.values[index] = bit;
        ASSERT_EQ(Replay(logic, terms.model, false).holds(conjuncts), bit == wrong_bit) << "seed " << seed;
      }
    }
  }
  EXPECT_GT(traced, 300);
}

TEST(Solver, NeitherTheRingNorOpaqueProductsRefuteWhatHasAModel) {
  Z3Context z3;
  unsigned hidden = 0;
  for (uint64_t seed = 0; seed < 2000; ++seed) {
    RandomTerms terms(seed, sums);
    const std::vector<Term> conjuncts = terms.true_conjuncts(6, 4);
    ASSERT_FALSE(refute_in_ring(terms.logic, conjuncts)) << "seed " << seed;
    std::vector<Term> weaker = with_opaque_products(terms.logic, conjuncts);
    if (weaker.empty() || ++hidden > 60) continue;
    confine_inputs(terms, weaker);
    ASSERT_NE(Z3Formula(z3, terms.logic, weaker).check(Budget(0.05)).answer, Answer::Unsatisfiable) << "seed " << seed;
  }
  EXPECT_GT(hidden, 60);
}

class Rungs : public testing::Test {
 protected:
  Decision decide(std::vector<Term> conjuncts, const Budget& budget = Budget(20)) {
    return solver.decide(logic, conjuncts, false, budget);
  }
  Term number(uint64_t value) { return logic.constant(64, value); }

  // Whether a product of two 32-bit primes has factors: true, and far too hard to find out.
  std::vector<Term> factoring() {
    const Term product = logic.binary(Multiply, logic.fit(x, 128), logic.fit(y, 128));
    return {logic.below(number(1), x), logic.below(number(1), y),
            logic.equal(product, uint64_t{4294967291} * 3221225473)};
  }

  Logic logic;
  Solver solver{{}};
  const Term x = logic.input(64, 0), y = logic.input(64, 1), z = logic.input(64, 2), n = logic.input(64, 3);
};

TEST_F(Rungs, BytesOutsideAnOverlayOfAnySizeAreKept) {
  const Term memory = logic.input(0, 4), index = logic.input(64, 5), size = logic.input(64, 6);
  const Term after = overlay_memory(logic, memory, y, logic.input(0, 7), size);
  const auto byte = [&](Term of) { return logic.make(Load, 8, {shift_memory(logic, of, x), index}); };
  std::vector<Term> conjuncts{logic.below(index, n), logic.at_most(n, logic.subtract(y, x)),
                              logic.differ(byte(memory), byte(after))};
  const Decision overlapping = decide(conjuncts);
  ASSERT_EQ(overlapping.answer, Answer::Satisfiable);
  EXPECT_TRUE(Replay(logic, overlapping.model, false).holds(conjuncts));
  conjuncts.push_back(logic.at_most(size, logic.subtract(x, y)));
  EXPECT_EQ(decide(conjuncts).answer, Answer::Unsatisfiable);
}

TEST_F(Rungs, AQueryIsAFunction) {
  const auto f = [&](Term operand) { return logic.query("f", 64, {&operand, 1}); };
  const std::vector<Term> conjuncts{logic.differ(f(x), f(y)), logic.at_most(x, y)};
  const Decision decision = decide(conjuncts);
  ASSERT_EQ(decision.answer, Answer::Satisfiable);
  EXPECT_TRUE(Replay(logic, decision.model, false).holds(conjuncts));
  EXPECT_EQ(decide({conjuncts[0], conjuncts[1], logic.at_most(y, x)}).answer, Answer::Unsatisfiable);
}

TEST_F(Rungs, FindsAllOfFewValues) {
  Z3Context z3;
  const auto count = [&](std::vector<Term> conjuncts) {
    const auto values = few_values(z3, logic, conjuncts, x, Budget(20));
    return values ? std::ssize(*values) : -1;
  };
  EXPECT_EQ(count({logic.equal(logic.both(x, logic.add(x, ~uint64_t{0})), 0), logic.below(x, y)}), 65);
  EXPECT_EQ(count({logic.below(x, 1000), logic.below(number(9), x)}), 990);
  EXPECT_EQ(count({logic.equal(logic.fit(x, 52), 0)}), 4096);
  EXPECT_EQ(count({logic.below(x, y)}), -1);
}

// x*y is (x + 2x) << log(y/3) only if y is a multiple of 3, and a third of it is a power of two.
TEST_F(Rungs, TheRingNeedsEachFactAboutAMultiplier) {
  const Term third = logic.binary(DivideSigned, y, number(3));
  const Term logarithm = logic.subtract(number(63), logic.unary(LeadingZeros, third));
  const auto is_wrong = [&](uint64_t step, Term count) {
    const Term sum = logic.add(x, logic.binary(ShiftLeft, x, number(step)));
    return logic.differ(logic.binary(Multiply, x, y), logic.binary(ShiftLeft, sum, count));
  };
  const std::vector<Term> facts{logic.equal(logic.binary(RemainderSigned, y, number(3)), 0),
                                logic.binary(LessSigned, number(0), third),
                                logic.equal(logic.both(third, logic.subtract(third, number(1))), 0)};
  const auto refutes = [&](Term goal, size_t left_out) {
    std::vector<Term> conjuncts{goal};
    for (size_t i = 0; i < facts.size(); ++i) {
      if (i != left_out) conjuncts.push_back(facts[i]);
    }
    return refute_in_ring(logic, conjuncts);
  };
  EXPECT_TRUE(refutes(is_wrong(1, logarithm), facts.size()));
  EXPECT_FALSE(refutes(is_wrong(2, logarithm), facts.size()));
  EXPECT_FALSE(refutes(is_wrong(1, logic.both(logarithm, number(31))), facts.size()));
  for (size_t i = 0; i < facts.size(); ++i) EXPECT_FALSE(refutes(is_wrong(1, logarithm), i)) << i;
}

TEST_F(Rungs, ProductsOfEqualFactorsAreEqual) {
  std::vector<Term> conjuncts{logic.differ(logic.binary(Multiply, x, y), logic.binary(Multiply, z, x)),
                              logic.at_most(y, z)};
  Z3Context z3;
  const auto answer = [&] {
    return Z3Formula(z3, logic, with_opaque_products(logic, conjuncts)).check(Budget(20)).answer;
  };
  EXPECT_EQ(answer(), Answer::Satisfiable);
  conjuncts.push_back(logic.at_most(z, y));
  EXPECT_EQ(answer(), Answer::Unsatisfiable);
}

TEST_F(Rungs, AMaskOfAnyLengthIsTraced) {
  const Term mask = logic.subtract(logic.binary(ShiftLeft, number(1), n), number(1));
  const Term differs = logic.differ(logic.both(x, mask), number(0xff));
  const std::vector<Term> conjuncts = compare_at_one_bit(logic, {&differs, 1});
  for (const uint64_t length : {0, 1, 8, 9, 63, 64, 1024}) {
    for (uint64_t bit = 0; bit < 64; ++bit) {
      const Model model{.values = {{x, ~uint64_t{0}}, {n, length}, {logic[conjuncts[0]].operands()[0], bit}}};
      EXPECT_EQ(Replay(logic, model, false).holds(conjuncts), (bit < length) != (bit < 8)) << length << " " << bit;
    }
  }
}

TEST_F(Rungs, GivesUpInTime) {
  const double start = thread_seconds();
  EXPECT_EQ(decide(factoring(), Budget(0.3)).answer, Answer::Unknown);
  EXPECT_LT(thread_seconds() - start, 1.5);
  EXPECT_EQ(decide({logic.equal(logic.binary(Multiply, x, number(0x12345)), 0x77777), logic.below(x, y)}).answer,
            Answer::Satisfiable);
}

TEST_F(Rungs, GivesUpWhenMemoryIsSpent) {
  Term chain = x;
  for (int i = 0; i < 200; ++i)
    chain = logic.binary(DivideUnsigned, logic.binary(Multiply, chain, y), logic.add(z, chain));
  Z3Context z3;
  const Budget budget(30, 16);
  EXPECT_EQ(Z3Formula(z3, logic, std::array{logic.equal(chain, 12345)}).check(budget).answer, Answer::Unknown);
  EXPECT_GT(budget.seconds_left(), 25);
}

TEST_F(Rungs, Cvc5ReadsWhatIsDumped) {
  const std::string cvc5 = find_cvc5();
  ASSERT_FALSE(cvc5.empty()) << "cvc5 is not installed";
  Z3Context z3;
  const auto refutes = [&](Term formula) {
    return cvc5_refutes(cvc5, Z3Formula(z3, logic, {&formula, 1}).to_smtlib(), false, Budget(20));
  };
  const Term turned = logic.binary(RotateLeft, x, y);
  EXPECT_TRUE(refutes(logic.both(logic.equal(turned, 0), logic.nonzero(x))));
  EXPECT_FALSE(refutes(logic.equal(turned, 5)));
  const Term converted = logic.make(SignedToFloat, 64, {logic.fit(x, 32)});
  EXPECT_TRUE(refutes(logic.is_nan(converted)));
}

}  // namespace
}  // namespace assay
