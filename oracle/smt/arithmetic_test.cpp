// The arithmetic rung proves what bit-blasting cannot, and never anything false.
#include "oracle/smt/arithmetic.h"

#include <gtest/gtest.h>

#include <random>

#include "backend/lang/program.h"

namespace assay {
namespace {

using enum TermKind;

class Arithmetic : public testing::Test {
 protected:
  Term wide(Term x, bool is_signed = false) { return graph.resize(x, 192, is_signed); }
  Term number(Term like, uint64_t value) { return graph.constant(graph.width(like), value); }
  Term op(TermKind kind, Term x, Term y) { return graph.binary(kind, x, y); }
  Term op(TermKind kind, Term x, uint64_t y) { return op(kind, x, number(x, y)); }
  Term differs(Term x, Term y) { return graph.unary(Not, op(Equal, x, y)); }
  bool refutes(std::initializer_list<Term> conjuncts) { return refute_by_arithmetic(graph, conjuncts, Budget(60)); }

  Term not_a_power_of_two(Term d) { return differs(op(And, d, op(Subtract, d, 1)), number(d, 0)); }

  // The floor of x * ceil(2^shift / d) / 2^shift, where shift is `base` plus the length of d.
  Term magic_quotient(Term x, Term d, unsigned base, bool is_signed) {
    const Term shift = wide(op(Subtract, number(d, base + graph.width(d)), graph.unary(LeadingZeros, d)));
    const Term power = op(ShiftLeft, number(shift, 1), shift);
    const Term factor = op(DivideUnsigned, op(Subtract, op(Add, power, wide(d)), 1), wide(d));
    return graph.resize(op(ShiftRightSigned, op(Multiply, wide(x, is_signed), factor), shift), graph.width(x), false);
  }

  Term random_term(std::mt19937& random, unsigned width, int depth) {
    if (depth == 0) {
      if (random() % 3 == 0) return graph.constant(width, random());
      return graph.resize(graph.input(4, random() % 2), width, random() % 2 == 0);
    }
    const auto operand = [&](unsigned bits) { return random_term(random, bits, static_cast<int>(random() % depth)); };
    const Term x = operand(width);
    const auto kind = static_cast<TermKind>(
        static_cast<unsigned>(Not) + random() % (static_cast<unsigned>(Concat) - static_cast<unsigned>(Not) + 1));
    if (kind < ReverseBytes) return graph.unary(kind, x);
    if (kind == ReverseBytes) return op(And, x, random() % 2 == 0 ? graph.unary(Negate, x) : op(Subtract, x, 1));
    if (kind <= RotateLeft) return op(kind, x, operand(width));
    if (kind <= LessSigned) return graph.resize(op(kind, x, operand(width)), width, false);
    if (kind == Select) return graph.select(random_term(random, 1, 1), x, operand(width));
    if (kind <= SignExtend) return graph.resize(operand(1 + random() % 6), width, kind == SignExtend);
    return graph.make(Extract, width, {graph.make(Concat, width + 3, {x, operand(3)})}, random() % 4);
  }

  TermGraph graph;
};

TEST_F(Arithmetic, ProvesUnsignedMagicDivisionForEveryDivisor) {
  const Term x = graph.input(64, 0), d = graph.input(64, 1);
  EXPECT_TRUE(refutes({not_a_power_of_two(d), differs(op(DivideUnsigned, x, d), magic_quotient(x, d, 64, false))}));
  EXPECT_FALSE(refutes({not_a_power_of_two(d), differs(op(DivideUnsigned, x, d), magic_quotient(x, d, 63, false))}));
}

TEST_F(Arithmetic, ProvesSignedMagicDivisionOnlyAwayFromPowersOfTwo) {
  const Term x = graph.input(64, 0), d = graph.input(64, 1);
  const Term wrong =
      differs(op(DivideSigned, x, d), op(Subtract, magic_quotient(x, d, 63, true), op(ShiftRightSigned, x, 63)));
  const Term positive = op(LessSigned, number(d, 0), d);
  EXPECT_TRUE(refutes({positive, not_a_power_of_two(d), wrong}));
  EXPECT_FALSE(refutes({positive, wrong}));
}

TEST_F(Arithmetic, ProvesTheHighProductFromHalves) {
  const Term x = graph.input(64, 0), y = graph.input(64, 1);
  const auto low = [&](Term t) { return op(And, t, 0xffffffff); };
  const auto high = [&](Term t) { return op(ShiftRightUnsigned, t, 32); };
  const Term first = op(Add, op(Multiply, high(x), low(y)), high(op(Multiply, low(x), low(y))));
  const Term second = op(Add, op(Multiply, low(x), high(y)), low(first));
  const Term partial = op(Add, op(Multiply, high(x), high(y)), high(first));
  EXPECT_TRUE(refutes({differs(op(MultiplyHighUnsigned, x, y), op(Add, partial, high(second)))}));
  EXPECT_FALSE(refutes({differs(op(MultiplyHighUnsigned, x, y), partial)}));
}

// Each formula pins a random term to a value that it really takes, so a refutation would be unsound.
TEST_F(Arithmetic, NeverRefutesWhatCanHold) {
  std::mt19937 random(1);
  int refuted_impossible = 0;
  for (int round = 0; round < 3000; ++round) {
    graph = {};
    const Term terms[] = {random_term(random, 2 + random() % 6, 4), random_term(random, 1, 3)};
    const uint64_t inputs[] = {random() % 16, random() % 16};
    uint64_t values[2];
    Environment environment({});
    Program(graph, terms).run(inputs, values, environment);
    const Term side = op(Equal, terms[1], values[1]);
    const Term near = op(LessUnsigned, op(Subtract, graph.input(4, 0), inputs[0]), 1 + random() % 4);
    ASSERT_FALSE(refutes({near, side, op(Equal, terms[0], values[0])})) << graph.to_string(terms[0]) << "\n"
                                                                        << graph.to_string(terms[1]);
    refuted_impossible += refutes({op(Equal, graph.input(4, 0), inputs[0]), op(Equal, graph.input(4, 1), inputs[1]),
                                   differs(terms[0], number(terms[0], values[0]))});
  }
  EXPECT_GT(refuted_impossible, 1500);
}

}  // namespace
}  // namespace assay
