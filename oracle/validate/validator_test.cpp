// Values, branches and loops: right changes are proved, and wrong ones never are.
#include <fmt/core.h>

#include "oracle/validate/pair_test.h"

namespace assay {
namespace {

const std::string sum = R"(func f(x int64, y int64) int64
  b1:
    v1 = InitMem <mem>
    v2 = Arg <int64> {x}
    v3 = Arg <int64> {y}
    v4 = Const64 <int64> [8]
    v5 = Mul64 <int64> v2 v4
    v6 = Add64 <int64> v5 v3
    v7 = MakeResult <int64,mem> v6 v1
    Ret v7
)";

TEST(Values, AnotherWayToTheSameNumberIsProved) {
  EXPECT_EQ(verdict_on(sum, {}), "proved");
  EXPECT_EQ(verdict_on(sum, {{"v5 v3", "v3 v5"}}), "proved");
  EXPECT_EQ(verdict_on(sum, {{"[8]", "[3]"}, {"Mul64", "Lsh64x64"}}), "proved");
}

TEST(Values, LabelsAreOnlyHints) {
  const TextEdits exchanged{{"v2 = Arg <int64> {x}", "v2 = Arg <int64> {y}"},
                            {"v3 = Arg <int64> {y}", "v3 = Arg <int64> {x}"}};
  EXPECT_TRUE(says(verdict_on(sum, exchanged), "refuted"));
  EXPECT_EQ(
      validate_texts(sum, with_edits(with_edits(sum, exchanged), {{"v2 v4", "v3 v4"}, {"v5 v3", "v5 v2"}})).verdict,
      StepVerdict::Proved);
}

TEST(Values, TheOneWrongInputOfAllIsFound) {
  const TextEdits edits{{"    v7 = MakeResult <int64,mem> v6", R"(    v8 = Const64 <int64> [0x123456789abcdef1]
    v9 = Mul64 <int64> v2 v8
    v10 = Eq64 <bool> v9 v4
    v11 = CondSelect <int64> v3 v6 v10
    v7 = MakeResult <int64,mem> v11)"}};
  const StepRecord step = validate_texts(sum, with_edits(sum, edits));
  ASSERT_EQ(step.verdict, StepVerdict::Refuted) << step.reason;
  EXPECT_EQ(static_cast<uint64_t>(std::stoll(step.counterexample.substr(2))) * 0x123456789abcdef1, 8U);
}

TEST(Values, APreconditionMayBeUsedButNotAdded) {
  const std::string divides = with_edits(sum, {{"    v6 =", "    v8 = Div64 <int64> v2 v3\n    v6 ="}});
  EXPECT_EQ(validate_texts(divides, sum).verdict, StepVerdict::Proved);
  const StepRecord step = validate_texts(sum, divides);
  EXPECT_EQ(step.verdict, StepVerdict::Refuted);
  EXPECT_TRUE(step.counterexample.ends_with(", 0)")) << step.counterexample;
}

TEST(Values, AFunctionWithNoValidRunProvesNothing) {
  const std::string invalid = with_edits(sum, {{"[8]", "[0]"}, {"Mul64", "Div64"}});
  EXPECT_TRUE(says(verdict_on(invalid, {{"Add64", "Sub64"}}), "unsupported", "no run of it is valid"));
}

TEST(Values, FloatsKeepTheSignOfZero) {
  const std::string identity = R"(func f(x float64) float64
  b1:
    v1 = InitMem <mem>
    v2 = Arg <float64> {x}
    v3 = Const64F <float64> [-0.0]
    v4 = Add64F <float64> v2 v3
    v5 = MakeResult <float64,mem> v4 v1
    Ret v5
)";
  const TextEdits dropped{{"Add64F <float64> v2 v3", "Copy <float64> v2"}};
  EXPECT_EQ(verdict_on(identity, dropped), "proved");
  EXPECT_TRUE(says(verdict_on(with_edits(identity, {{"-0.0", "0"}}), dropped), "refuted", "f(-0.0)"));
}

TEST(Values, WordSizeCounts) {
  const std::string word = R"(func f(x int) int
  b1:
    v1 = InitMem <mem>
    v2 = Arg <int> {x}
    v3 = Const64 <uint64> [32]
    v4 = LshWx64 <int> v2 v3
    v5 = MakeResult <int,mem> v4 v1
    Ret v5
)";
  const TextEdits zero{{"LshWx64 <int> v2 v3", "ConstW <int> [0]"}};
  EXPECT_EQ(verdict_on(word, zero, "arm"), "proved");
  EXPECT_TRUE(says(verdict_on(word, zero, "arm64"), "refuted"));
}

const std::string smaller = R"(func f(x int32, y int32) int32
  b1:
    v1 = InitMem <mem>
    v2 = Arg <int32> {x}
    v3 = Arg <int32> {y}
    v4 = Less32 <bool> v2 v3
    If v4 -> b2 b3
  b2: <- b1
    Plain -> b3
  b3: <- b1 b2
    v5 = Phi <int32> v3 v2
    v6 = MakeResult <int32,mem> v5 v1
    Ret v6
)";

TEST(Branches, BecomeChoices) {
  const auto chooses = [](const std::string& operands) {
    return TextEdits{{"    If v4 -> b2 b3\n  b2: <- b1\n    Plain -> b3\n  b3: <- b1 b2\n", ""},
                     {"Phi <int32> v3 v2", "CondSelect <int32> " + operands}};
  };
  EXPECT_EQ(verdict_on(smaller, chooses("v2 v3 v4")), "proved");
  EXPECT_TRUE(says(verdict_on(smaller, chooses("v3 v2 v4")), "refuted"));
}

TEST(Branches, MayDifferWhereThatChangesNothing) {
  EXPECT_EQ(verdict_on(smaller, {{"Less32", "Leq32"}}), "proved");
  EXPECT_EQ(verdict_on(smaller, {{"Less32 <bool> v2 v3", "Leq32 <bool> v3 v2"}, {"b2 b3", "b3 b2"}}), "proved");
  EXPECT_TRUE(says(verdict_on(smaller, {{"Less32", "Less32U"}}), "refuted"));
}

// for i := 0; i < n; i++ { total += 2*i }
const std::string loop = R"(func f(n int64) int64
  b1:
    v1 = InitMem <mem>
    v2 = Arg <int64> {n}
    v3 = Const64 <int64> [0]
    v4 = Const64 <int64> [1]
    v5 = Const64 <int64> [2]
    Plain -> b2
  b2: <- b1 b3
    v6 = Phi <int64> v3 v11
    v7 = Phi <int64> v3 v10
    v8 = Less64 <bool> v6 v2
    If v8 -> b3 b4
  b3: <- b2
    v9 = Mul64 <int64> v6 v5
    v10 = Add64 <int64> v7 v9
    v11 = Add64 <int64> v6 v4
    Plain -> b2
  b4: <- b2
    v12 = MakeResult <int64,mem> v7 v1
    Ret v12
)";

// The counter is left out of the total when it has that value.
TextEdits skipping(int value) {
  return {{"    v9 = Mul64 <int64> v6 v5", "    v13 = Const64 <int64> [" + std::to_string(value) + R"(]
    v14 = Eq64 <bool> v6 v13
    v15 = CondSelect <int64> v3 v6 v14
    v9 = Mul64 <int64> v15 v5)"}};
}

TEST(Loops, AreProvedForAnyNumberOfIterations) {
  EXPECT_EQ(verdict_on(loop, {{"Mul64 <int64> v6 v5", "Add64 <int64> v6 v6"}}), "proved");
  EXPECT_EQ(verdict_on(loop, skipping(-1)), "proved") << "the counter is never negative";
}

// Loops in a row, each of which adds 1 to the total if its counter is below `least`; or with no test, nothing.
std::string loops_in_a_row(int count, std::optional<int> least) {
  std::string text = fmt::format(R"(func f(n int64) int64
  b1:
    v1 = InitMem <mem>
    v2 = Arg <int64> {{n}}
    v3 = Const64 <int64> [0]
    v4 = Const64 <int64> [1]
    v5 = Const64 <int64> [{}]
    Plain -> b11
)",
                                 least.value_or(0));
  for (int i = 1; i <= count; ++i) {
    text += fmt::format(R"(  b{0}1: <- b{1}1 b{0}2
    v{0}1 = Phi <int64> v3 v{0}7
    v{0}2 = Phi <int64> v{1}2 v{0}6
    v{0}3 = Less64 <bool> v{0}1 v2
    If v{0}3 -> b{0}2 b{2}1
  b{0}2: <- b{0}1
    v{0}4 = {3}
    v{0}5 = CondSelect <int64> v4 v3 v{0}4
    v{0}6 = Add64 <int64> v{0}2 v{0}5
    v{0}7 = Add64 <int64> v{0}1 v4
    Plain -> b{0}1
)",
                        i, i == 1 ? "" : std::to_string(i - 1), i + 1,
                        least ? fmt::format("Less64 <bool> v{}1 v5", i) : "ConstBool <bool> [false]");
  }
  return text +
         fmt::format("  b{1}1: <- b{0}1\n    v7 = MakeResult <int64,mem> v{0}2 v1\n    Ret v7\n", count, count + 1);
}

TEST(Loops, EachOfManyGetsItsRange) {
  const std::string never_adds = loops_in_a_row(20, std::nullopt);
  EXPECT_EQ(validate_texts(loops_in_a_row(20, 0), never_adds).verdict, StepVerdict::Proved);
  EXPECT_EQ(validate_texts(loops_in_a_row(20, 1), never_adds).verdict, StepVerdict::Refuted);
}

TEST(Loops, AnEarlyFaultIsRefuted) {
  EXPECT_TRUE(says(verdict_on(loop, skipping(1)), "refuted"));
  EXPECT_TRUE(says(verdict_on(loop, {{"Less64", "Leq64"}}), "refuted"));
  EXPECT_TRUE(says(verdict_on(loop, {{"v3 v10", "v4 v10"}}), "refuted"));
}

TEST(Loops, ALateFaultIsBoundedUntilTheBoundReachesIt) {
  EXPECT_TRUE(says(verdict_on(loop, skipping(9)), "bounded", "bounded to 2"));
  EXPECT_EQ(validate_texts(loop, with_edits(loop, skipping(9)), "amd64", {.unroll = 12}).verdict, StepVerdict::Refuted);
}

TEST(Loops, OneThatMayNotEndIsNotTheSameAsOneThatDoes) {
  const std::string idle = with_edits(loop, {{"<int64,mem> v7", "<int64,mem> v2"}});
  EXPECT_FALSE(says(verdict_on(idle, {{"Less64", "Neq64"}}), "proved"));
  EXPECT_FALSE(says(verdict_on(idle, {{"Add64 <int64> v6 v4", "Add64 <int64> v6 v3"}}), "proved"));
}

TEST(Loops, PhisChangeAllAtOnce) {
  const std::string swaps =
      with_edits(loop, {{"v7 = Phi <int64> v3 v10", "v7 = Phi <int64> v4 v13\n    v13 = Phi <int64> v5 v7"}});
  EXPECT_EQ(verdict_on(swaps, {{"v6 v4\n", "v4 v6\n"}}), "proved");
  EXPECT_TRUE(says(verdict_on(swaps, {{"v5 v7\n", "v5 v13\n"}}), "refuted"));
}

TEST(Limits, TooLittleWorkIsUnknown) {
  const StepRecord step = validate_texts(sum, with_edits(sum, {{"v5 v3", "v3 v5"}}), "amd64", {.work = 10});
  EXPECT_EQ(step.verdict, StepVerdict::Unknown);
  EXPECT_EQ(step.reason, "the limit on work was reached");
}

// Each of its loads may read any of the stores before it, so the formula grows as the square of the function.
TEST(Limits, TheSearchForARunEndsWhenItsFormulaIsTooLarge) {
  std::string text = R"(var table [256]int64
func f(i uint8) int64
  b1:
    v1 = InitMem <mem>
    v2 = Arg <uint8> {i}
    v3 = SB <uintptr>
    v4 = Addr <*int64> {table} v3
    v5 = ZeroExt8to64 <int64> v2
    v6 = Const64 <int64> [0x7f8]
    v7 = Const64 <int64> [24]
    v15 = Copy <mem> v1
    v16 = Copy <int64> v5
)";
  constexpr int last = 12;
  for (int i = 2; i <= last; ++i) {
    text += fmt::format(R"(    v{0}1 = Mul64 <int64> v{1}6 v7
    v{0}2 = And64 <int64> v{0}1 v6
    v{0}3 = AddPtr <*int64> v4 v{0}2
    v{0}4 = Load <int64> v{0}3 v{1}5
    v{0}6 = Add64 <int64> v{0}4 v{1}6
    v{0}5 = Store <mem> {{int64}} v{0}3 v{0}6 v{1}5
)",
                        i, i - 1);
  }
  text += fmt::format("    v8 = MakeResult <int64,mem> v{0}6 v{0}5\n    Ret v8\n", last);
  const std::string wrong = with_edits(
      text, {{"    v8 = MakeResult <int64,mem> v" + std::to_string(last) + "6", "    v8 = MakeResult <int64,mem> v7"}});
  EXPECT_EQ(validate_texts(text, wrong).verdict, StepVerdict::Refuted);
  const StepRecord step = validate_texts(text, wrong, "amd64", {.work = 50'000});
  EXPECT_EQ(step.verdict, StepVerdict::Unknown);
  EXPECT_TRUE(says(step.reason, "could not prove"));
}

}  // namespace
}  // namespace assay
