// Tests the reading of rules and the lowering of meanings.
#include "backend/lang/rule.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "backend/lang/meaning.h"
#include "backend/lang/program.h"
#include "backend/source/embedded.h"

namespace assay {
namespace {

using Args = std::vector<uint16_t>;

constexpr SourceFile machine_file{"machine.ops", R"(
type flags struct { zero, carry bool }
op ADD(x, y uint64) uint64 commutative = x + y
op SHL [n uint8] (x uint64) uint64 requires(n < 64) = x << n
op CMP(x, y uint64) flags = flags{carry: x < y, zero: x == y}
op Neg64(x uint64, f flags) uint64 = choose(f.carry, -x, x)
op Wrong(x uint64) uint64 = x +
    int8(x)
block BELOW(f flags) = f.carry
func forever(x int64) int64 {
  for x != 0 { x-- }
  return x
}
func endless(x int64) bool { return x == 0 || endless(x-1) }
func mistyped(x int64) bool { return x }
func shifted(x int64, n uint) bool { return new(big.Int).Lsh(big.NewInt(x), n).Sign() > 0 }
)"};

const OpTable& machine_ops() {
  static const OpTable table(&generic_ops(), std::span(&machine_file, 1));
  return table;
}

std::vector<Rule> read_all(std::string_view text) {
  static const RuleReader reader(machine_ops(), "TOY");
  return reader.read({"t.rules", text});
}

Rule read(std::string_view text) { return std::move(read_all(text).at(0)); }

std::string error_of(std::string_view text) {
  try {
    read_all(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

uint64_t run(const TermGraph& graph, Term term, const std::vector<uint64_t>& inputs) {
  Environment environment({});
  uint64_t result = 0;
  Program(graph, std::span(&term, 1)).run(inputs.data(), &result, environment);
  return result;
}

uint64_t with_aux(const Rule& rule, Term term, int64_t aux_int) {
  return run(rule.graph, term, std::vector<uint64_t>(4 * rule.match.size(), aux_int));
}

TEST(RuleReader, JoinsLinesAndZipsAlternatives) {
  const std::vector<Rule> rules = read_all(
      "// A comment.\n\n  (Add(8|16)  x // why\n\t(Const(8|16) [(1|4)]))\n  && (1|2) == 3 =>\n (Sub(8|16) x\n x)\n"
      "(Not x) => x");
  ASSERT_EQ(rules.size(), 3);
  EXPECT_EQ(rules[1].text, "(Add16 x (Const16 [(1|4)])) && (1|2) == 3 => (Sub16 x x)");
  EXPECT_EQ(to_string(rules[1].position), "t.rules:3:3");
  EXPECT_EQ(rules[2].position.line, 8);
}

TEST(RuleReader, SharesRepeatedNamesAndResults) {
  const Rule rule = read("(Sub64 y:(Neg64 x) (Add64 y _)) => (Mul64 z:(Com64 x) (Or64 z (Com64 x)))");
  ASSERT_EQ(rule.match.size(), 5);
  EXPECT_EQ(rule.match[0].args, (Args{1, 3}));
  EXPECT_EQ(rule.match[3].args, (Args{1, 4}));
  ASSERT_EQ(rule.result.size(), 4);
  EXPECT_EQ(rule.result[0].matched, 2);
  EXPECT_EQ(rule.result[2].args, (Args{1, 1}));
  EXPECT_TRUE(rule.conditions.empty());
}

TEST(RuleReader, TypesAuxIntsByTheTable) {
  const Rule rule = read("(SHL x [n]) && n > 200 => (SHL [n+1] <v.Type> x)");
  EXPECT_EQ(with_aux(rule, rule.conditions.at(0), -2), 1);
  EXPECT_EQ(with_aux(rule, rule.result.back().aux_int, -3), static_cast<uint64_t>(-2));
  EXPECT_EQ(rule.graph[rule.result.back().type].immediate, match_input(0, MatchField::Type));

  const Rule floats = read("(Neg32F (Const32F [0])) => (Const32F [-1])");
  EXPECT_EQ(with_aux(floats, floats.conditions.at(0), INT32_MIN), 1);  // As in Go, -0 == 0.
  EXPECT_EQ(with_aux(floats, floats.result.back().aux_int, 0), 0xffffffffbf800000);
}

TEST(RuleReader, ResolvesOpsByArgumentCount) {
  const Rule rule =
      read("(Neg64 x:(Neg64 y) f) && x.Op == OpNeg64 && v.Op == OpTOYNeg64 && len(x.Args) == 1 => x.Args[0]");
  EXPECT_FALSE(is_generic(rule.match[0].op));
  EXPECT_EQ(rule.match[1].op, Op::Neg64);
  EXPECT_TRUE(rule.conditions.empty());
  EXPECT_EQ(rule.result.back().kind, ResultNode::Kind::Matched);
  EXPECT_EQ(rule.result.back().matched, 2);
}

TEST(RuleReader, DoesNotFixTheOrderOfCommutativeArguments) {
  EXPECT_EQ(read("(Add64 x y) => {v.Args[0]}").result.back().kind, ResultNode::Kind::Computed);
}

TEST(RuleReader, ReadsEllipsesPlacementAndBlocks) {
  const Rule renamed = read("(Lsh64x64 ...) => (Rsh64x64 ...)");
  EXPECT_EQ(renamed.result.back().args, (Args{0, 1}));
  EXPECT_EQ(renamed.result[1].matched, 2);
  EXPECT_NE(renamed.result.back().aux_int, Term::None);
  EXPECT_TRUE(read("(Phi x ___) => x").match[0].more_args);
  EXPECT_EQ(read("(Neg64 l:(Load p m)) => @l.Block (Load p m)").result_block, 1);
  EXPECT_TRUE(read("(If (ConstBool [false]) yes no) => (First no yes)").swaps_successors);
  EXPECT_FALSE(read("(If (Less64U x y) yes no) => (BELOW (CMP x y) yes no)").swaps_successors);
}

TEST(RuleReader, CrashesOnlyWhereEvaluated) {
  const Rule rule = read("(Const64 [c]) && c != 0 && 10/c > 0 && c != 2 => (Const64 [1/((c-2)*(c-3))])");
  for (const int64_t c : {0, 1, 2, 3, 4}) EXPECT_EQ(with_aux(rule, rule.crashes, c), c == 3) << c;
}

TEST(RuleReader, BigOverflowIsACrash) {
  const Rule rule = read("(Const64 [c]) && shifted(3, uint(c)) => (Const64 [0])");
  for (const int64_t c : {0, 133, 134, 136, 1000}) EXPECT_EQ(with_aux(rule, rule.crashes, c), c > 133) << c;
}

TEST(RuleReader, HelpersHaveGosValues) {
  for (const std::string_view fact :
       {"isPowerOfTwo(int8(64)) && !isPowerOfTwo(int8(-128)) && oneBit(int8(-128)) && !oneBit64(0)",
        "log8(-128) == 7 && log64(0) == -1 && log32u(5) == 2 && ntz16(0) == 16 && nlz32(1) == 31 && nto(7) == 3",
        "is32Bit(-1<<31) && !is32Bit(1<<31) && is12Bit(2047) && !is8Bit(-129) && isU16Bit(65535) && !isU32Bit(-1)",
        "uaddOvf(-1, 1) && !uaddOvf(-2, 1) && overlap(0, 4, 3, 1) && !overlap(0, 4, 4, 1) && b2i(true) == 1",
        "reciprocalExact64(-0.25) && !reciprocalExact64(3) && !reciprocalExact32(0) && !reciprocalExact32(0x1p127)",
        "min(3, int8(-1), 2) == -1 && max(1, 2.5) == 2.5 && clobber(v, v) && mergeSym(nil, nil) == nil"}) {
    const Rule rule = read(fmt::format("(Not x) && {} => x", fact));
    EXPECT_EQ(rule.unsupported, "");
    EXPECT_TRUE(rule.conditions.empty()) << fact;
  }
}

TEST(RuleReader, MarksWhatItDoesNotKnowAndGoesOn) {
  const std::vector<Rule> rules = read_all(
      "(Frob x) => x\n(Not x) && frob(x) => x\n(Not x) && x.Type.IsFrob() => x\n(Const64 [c]) => (Const64 "
      "[forever(c)])\n"
      "(Const64 [c]) && endless(c) => v\n(Not x:(Not x)) => x\n(Not (Not x)) => x");
  const std::string_view causes[] = {"the op Frob",        "the name frob",      "the method Type.IsFrob",
                                     "the helper forever", "the helper endless", "a value that is its own"};
  ASSERT_EQ(rules.size(), std::size(causes) + 1);
  for (size_t i = 0; i < std::size(causes); ++i)
    EXPECT_TRUE(rules[i].unsupported.starts_with(causes[i])) << rules[i].unsupported;
  EXPECT_EQ(rules.back().unsupported, "");
}

TEST(RuleReader, LocatesErrors) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"(Not x)", "1:1: the rule has no `=>`"},
      {"// \u00a0\u21d2\n(Not\u00a0x) => x", "2:5: this space or sign is not ASCII, as in pasted text; type it again"},
      {"(Not x) \u21d2 x", "1:9: this space or sign is not ASCII, as in pasted text; type it again"},
      {"\xff\xfe(", "1:1: the file is not in UTF-8"},
      {"/* Old. */ (Not x) => x", "1:1: a comment between rules starts with `//`"},
      {"(Not (Not x) => x", "1:1: the parenthesis is not closed"},
      {"(Not x) => x)", "1:13: expected an operator or the end, but found `)`"},
      {"(Frob x) && 1 + => x", "1:17: expected an expression"},
      {"(Add(8|16) x y) => (Sub(8|16|32) x y)", "1:24: 3 alternatives here, but 2 earlier in the rule"},
      {"(Const(8|16) [c])\n   && c  ==  128 => v", "2:10: the constant 128 does not fit in int8"},
      {"(Const8 [c]) => (Const16 [c])", "1:27: cannot use int8 as int16"},
      {"(Const8 [c]) && c < int16(1) => v", "1:19: mismatched types int8 and int16"},
      {"(Const8 [c]) && c<<-1 == 0 => v", "1:18: the shift count is not a natural number"},
      {"(Not x y) => x", "1:2: Not does not take 2 arguments"},
      {"(Not [1] x) => x", "1:7: Not has no aux int"},
      {"(Not x) => y", "1:12: y is not a value of the match"},
      {"(If c yes no) => (If c yes yes)", "1:28: expected a new name for a successor"},
      {"(If c yes no) => c", "1:18: a block must become a block, and a value a value"},
      {"(Not x) && mistyped(1) => x", "1:12: the helper mistyped (cannot use int64 as bool at machine.ops:15:31)"},
  };
  for (const auto& [text, message] : cases) EXPECT_EQ(error_of(text), "t.rules:" + std::string(message));
}

TEST(RuleReader, LimitsNestingAndSize) {
  const auto repeat = [](std::string_view text) {
    std::string all;
    for (int i = 0; i < 20000; ++i) all += text;
    return all;
  };
  for (const std::string& text :
       {repeat("(Not ") + "x" + repeat(")") + " => x", "(Not x) && " + repeat("(") + "true" + repeat(")") + " => x",
        "(Not x) && " + repeat("!") + "true => x", "(Not x) && 1" + repeat("+1") + " > 0 => x",
        "(Not x) && x" + repeat(".Type") + " => x", "(Phi" + repeat(" _") + ") => v",
        std::string("(Not x) && 1<<99999999 > 0 => x"), std::string("(Not x) && 1e99999999 > 0 => x")}) {
    EXPECT_NE(error_of(text).find("limit"), std::string::npos) << text.substr(0, 40);
  }
}

// Any other exception, or a crash, fails the test.
TEST(RuleReader, DamagedRulesAreReadOrRejected) {
  const std::string_view pieces[] = {"(",   ")",   "[",   "]",   "{",   "}",        "<",    ">",   " ", "\n",
                                     "_",   "...", "___", "@",   ":",   "\"",       "=>",   "&&",  ",", ".",
                                     "nil", "v",   "b",   "typ", "1.5", "func(){}", "int8", "len", "|"};
  std::vector<Rule> originals;
  for (const SourceFile& file : backend_files("backend/rules/", ".rules")) {
    std::ranges::move(read_all(file.text), std::back_inserter(originals));
  }
  std::mt19937 random(1);
  int rejected = 0;
  constexpr int trials = 20000;
  for (int i = 0; i < trials; ++i) {
    std::string text = originals[random() % originals.size()].text;
    text.replace(random() % text.size(), random() % 4, pieces[random() % std::size(pieces)]);
    const std::string error = error_of(text);
    rejected += error.starts_with("t.rules:");
    ASSERT_TRUE(error.starts_with("t.rules:") || error == "no error") << text;
  }
  EXPECT_GT(rejected, trials / 2);
}

uint64_t apply(const Meaning& meaning, Term term, uint64_t x, uint64_t y = 0, uint64_t aux_int = 0) {
  return run(meaning.graph, term, {aux_int, 0, 0, x, y});
}

TEST(Meanings, LowersEveryGenericOpAtBothWordSizes) {
  for (const uint8_t word_size : {4, 8}) {
    const Meanings meanings(generic_ops(), {word_size});
    for (size_t i = 0; i < generic_ops().size(); ++i) {
      const OpInfo& op = generic_ops()[static_cast<Op>(i)];
      if (op.structure != Structure::None) continue;
      const Meaning& meaning = meanings.of(static_cast<Op>(i));
      for (size_t r = 0; r < op.results.size(); ++r) {
        EXPECT_EQ(meaning.graph.width(meaning.results.at(r)), operand_bits(op.results[r], word_size)) << op.name;
      }
    }
  }
}

TEST(Meanings, GiveValuesPreconditionsAndUnspecifiedResults) {
  const Meanings meanings(machine_ops(), {4});
  const Meaning& shift = meanings.of(Op::Rsh8x64);
  EXPECT_EQ(apply(shift, shift.results[0], 0x80, 256), 0xff);
  EXPECT_EQ(apply(shift, shift.precondition, 0, 8, true), 0);
  EXPECT_EQ(apply(shift, shift.precondition, 0, 8, false), 1);

  const auto bits = [](double x) { return std::bit_cast<uint64_t>(x); };
  const Meaning& convert = meanings.of(Op::Cvt64Fto32);
  EXPECT_EQ(apply(convert, convert.specified, bits(-2147483648.5)), 1);
  EXPECT_EQ(apply(convert, convert.specified, bits(2147483648.0)), 0);
  const Meaning& least = meanings.of(Op::Min64F);
  EXPECT_EQ(apply(least, least.results[0], bits(0.0), bits(-0.0)), bits(-0.0));
  EXPECT_TRUE(std::isnan(std::bit_cast<double>(apply(least, least.results[0], bits(1), bits(NAN)))));
  EXPECT_TRUE(least.makes_nan);
  EXPECT_FALSE(meanings.of(Op::Neg64F).makes_nan);

  const Meaning& compare = meanings.of(machine_ops().find("CMP")[0]);
  const Meaning& below = meanings.of(machine_ops().find("BELOW")[0]);
  EXPECT_EQ(apply(compare, compare.results[0], 1, 2), 0b10);
  EXPECT_EQ(apply(below, below.results[0], 0b10), 1);
}

TEST(Meanings, LocatesErrors) {
  try {
    Meanings(machine_ops(), {}).of(machine_ops().find("Wrong")[0]);
    FAIL();
  } catch (const InputError& error) {
    EXPECT_STREQ(error.what(), "machine.ops:7:31: in the meaning of Wrong: mismatched types uint64 and int8");
  }
}

}  // namespace
}  // namespace assay
