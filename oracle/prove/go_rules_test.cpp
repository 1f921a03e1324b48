// Tests the contracts and facts that only Go's rules have: each proves a right draft, and lets a wrong one be refuted.
#include <gtest/gtest.h>

#include "oracle/gotree/go_tree.h"
#include "oracle/prove/batch.h"

namespace assay {
namespace {

// The verdict on the draft's last rule.
std::string_view verdict(const std::string& draft) {
  static SourceStore store;
  static GoTree tree("/usr/lib/go-1.19", store);
  const SourceFile file{"draft.rules", draft};
  const RuleGroup group = go_group(tree, "generic", &file);
  return verdict_names[static_cast<size_t>(prove_all(std::span(&group, 1), {.jobs = 1}).back().proof.verdict)];
}

TEST(GoRules, ReadOnlySymbols) {
  const std::string load = "(Load <typ.UInt8> (OffPtr [3] (Addr {s} (SB))) _)";
  EXPECT_EQ(verdict(load + " && symIsRO(s) => (Const8 [int8(read8(s, 3))])"), "proved");
  EXPECT_EQ(verdict(load + " && symIsRO(s) => (Const8 [int8(read8(s, 2))])"), "refuted");
  EXPECT_EQ(verdict(load + " => (Const8 [int8(read8(s, 3))])"), "refuted");
}

TEST(GoRules, ConstantZero) {
  EXPECT_EQ(verdict("(Sub32 x y) && isConstZero(y) => x"), "proved");
  EXPECT_EQ(verdict("(Sub32 x y) && isConstZero(x) => y"), "refuted");
  EXPECT_EQ(verdict("(Sub32 x y) && !isConstZero(y) => x"), "refuted");
}

TEST(GoRules, CallsOfTheRuntime) {
  const auto call = [](const std::string& size, const std::string& function) {
    return "(StaticLECall {f} p q (Const64 [" + size + "]) m) && isSameCall(f, \"runtime." + function +
           "\") => (MakeResult (Eq8 (Load <typ.UInt8> q m) (Load <typ.UInt8> p m)) m)";
  };
  EXPECT_EQ(verdict(call("1", "memequal")), "proved");
  EXPECT_EQ(verdict(call("2", "memequal")), "refuted");
  EXPECT_NE(verdict(call("1", "memhash")), "proved");
}

TEST(GoRules, LooseTypesAreNotCalledVacuous) {
  EXPECT_EQ(verdict("(Neg8 (Neg32 x)) => (Trunc32to8 x)"), "unsupported");
  EXPECT_EQ(verdict("(ArraySelect (IData x)) => (IData x)"), "unsupported");
  EXPECT_EQ(verdict("(Neg8 (Const8 [c])) && c > 127 => (Const8 [c])"), "vacuous");
}

TEST(GoRules, OffsetsDoNotOverflow) {
  EXPECT_EQ(verdict("(ComplexImag (Arg <t> {n} [o])) && t.Size() == 8 => (Arg {n} [o+4])"), "proved");
  EXPECT_EQ(verdict("(ComplexImag (Arg <t> {n} [o])) && t.Size() == 8 => (Arg {n} [o+8])"), "refuted");
}

TEST(GoRules, NoConstantIsNaN) {
  EXPECT_EQ(verdict("(Eq64F x:(Const64F) x) => (ConstBool [true])"), "proved");
  EXPECT_EQ(verdict("(Sub32F (Const32F [c]) (Const32F [d])) => (Const32F [c-d])"), "refuted");
}

TEST(GoRules, FactsMakeARuleAssumedButHideNoFault) {
  EXPECT_EQ(verdict("(Leq64 (SliceLen s) (SliceCap s)) => (ConstBool [true])"), "assumed");
  EXPECT_EQ(verdict("(Less64 (SliceLen s) (SliceCap s)) => (ConstBool [true])"), "refuted");
  const std::string pointers = "(EqPtr (OffPtr [i] (Addr {s} _)) (Addr {t} _)) => (ConstBool ";
  EXPECT_EQ(verdict(pointers + "[i == 0 && s == t])"), "assumed");
  EXPECT_EQ(verdict(pointers + "[s == t])"), "refuted");
  EXPECT_EQ(verdict("(Div8u <t> x y) && t.IsSigned() => (Div8 x y)"), "assumed");
  EXPECT_EQ(verdict("(Div8u <t> x y) && !t.IsSigned() => (Div8 x y)"), "refuted");
}

TEST(GoRules, OnlyAnEarlierRuleForTheSameValueCounts) {
  const std::string rule = "(Less8 (Const8 [c]) (Neg8 (Const8 [d]))) => (ConstBool [int16(c) < -int16(d)])";
  EXPECT_EQ(verdict(rule), "refuted");
  EXPECT_EQ(verdict("(Less8 _ (Neg8 (Const8 [-128]))) => (ConstBool [false])\n" + rule), "assumed");
  EXPECT_EQ(verdict("(Less8 _ (Neg8 (Const8 [0]))) => (ConstBool [false])\n" + rule), "refuted");
  EXPECT_EQ(verdict("(Neg8 (Const8 [c])) => (Const8 [-c])\n" + rule), "refuted");
}

}  // namespace
}  // namespace assay
