// The cases must cover every input, and make neighbours plain to see.
#include <gtest/gtest.h>

#include "oracle/smt/logic.h"
#include "oracle/smt/solver.h"

namespace assay {
namespace {

using enum TermKind;

class AddressCasesTest : public testing::Test {
 protected:
  Term at(Term base, Term offset) { return logic.add(base, logic.resize(offset, 64, true)); }
  Term byte_at(Term address) { return logic.make(Load, 8, {memory, address}); }
  Decision decide(const std::vector<Term>& conjuncts) { return Solver({}).decide(logic, conjuncts, false, Budget(10)); }

  Logic logic;
  const Term memory = logic.input(0, 0), p = logic.input(64, 1), x = logic.input(32, 2);
};

// p + (x + c) is c bytes after p + x unless the sum overflows.
TEST_F(AddressCasesTest, AModelIsFoundExactlyWhereAnOffsetOverflows) {
  for (const int64_t c : {1, 3, -1, -3}) {
    const Term differs = logic.differ(byte_at(at(p, logic.add(x, c))), byte_at(logic.add(at(p, x), c)));
    for (int64_t step = -4; step <= 4; ++step) {
      const int64_t value = static_cast<int32_t>(INT32_MIN + step);
      const Term constant = logic.constant(32, value);
      const std::vector<Term> conjuncts{differs, logic.at_most(x, constant), logic.at_most(constant, x)};
      const Decision decision = decide(conjuncts);
      const bool overflows = value + c != static_cast<int32_t>(value + c);
      ASSERT_EQ(decision.answer, overflows ? Answer::Satisfiable : Answer::Unsatisfiable) << value << " + " << c;
      if (overflows) EXPECT_TRUE(Replay(logic, decision.model, false).holds(conjuncts));
    }
  }
}

TEST_F(AddressCasesTest, OffsetsMayBeTiedByAnEquation) {
  const Term y = logic.input(32, 3);
  const Term tie = logic.equal(logic.add(x, 5), logic.add(y, 3));
  const Term small = logic.below(x, 100);
  const auto is_not_after = [&](uint64_t c) {
    return logic.differ(byte_at(at(p, y)), byte_at(logic.add(at(p, x), c)));
  };
  EXPECT_EQ(decide({tie, small, is_not_after(2)}).answer, Answer::Unsatisfiable);
  EXPECT_EQ(decide({tie, small, is_not_after(-2)}).answer, Answer::Satisfiable);
  EXPECT_EQ(decide({tie, is_not_after(2)}).answer, Answer::Satisfiable);
}

TEST_F(AddressCasesTest, EachWayToBeEqualIsTried) {
  const Term q = logic.input(64, 3), i = logic.input(64, 4), j = logic.input(64, 5);
  const Term same =
      logic.either(logic.both(logic.equal(p, q), logic.equal(i, j)), logic.both(logic.equal(p, j), logic.equal(i, q)));
  const Decision sums = decide({same, logic.differ(byte_at(logic.add(p, i)), byte_at(logic.add(q, j)))});
  EXPECT_EQ(sums.answer, Answer::Unsatisfiable);
  EXPECT_EQ(sums.method, "simplification");
  for (const Term other : {q, j}) {
    const std::vector<Term> conjuncts{same, logic.differ(byte_at(p), byte_at(other)), logic.nonzero(byte_at(i))};
    const Decision decision = decide(conjuncts);
    ASSERT_EQ(decision.answer, Answer::Satisfiable);
    EXPECT_TRUE(Replay(logic, decision.model, false).holds(conjuncts));
  }
}

}  // namespace
}  // namespace assay
