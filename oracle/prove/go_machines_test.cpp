// Tests the conventions of Go's machine rules on drafts, and the verdicts on a part of each machine of Debian's Go.
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "oracle/gotree/go_tree.h"
#include "oracle/prove/batch.h"

namespace assay {
namespace {

GoTree& debian_go() {
  static SourceStore store;
  static GoTree tree("/usr/lib/go-1.19", store);
  return tree;
}

std::string_view name_of(Verdict verdict) { return verdict_names[static_cast<size_t>(verdict)]; }

Proof prove_draft(const std::string& draft, std::string_view set = "AMD64") {
  const SourceFile file{"draft.rules", draft};
  const RuleGroup group = go_group(debian_go(), set, &file);
  return prove_all(std::span(&group, 1), {.jobs = 1}).back().proof;
}

std::string_view verdict(const std::string& draft) { return name_of(prove_draft(draft).verdict); }

TEST(GoMachines, DebiansRules) {
  std::ifstream file("corpus/go/debian_verdicts.txt");
  ASSERT_TRUE(file.is_open());
  for (std::string line; std::getline(file, line);) {
    if (line.empty() || line.starts_with("//")) continue;
    std::string rules, expected;
    std::istringstream(line) >> rules >> expected;
    const RuleGroup group = go_group(debian_go(), rules);
    const std::vector<RuleReport> reports = prove_all(std::span(&group, 1), {.jobs = 1});
    EXPECT_FALSE(reports.empty()) << line;
    for (const RuleReport& report : reports) {
      EXPECT_EQ(name_of(report.proof.verdict), expected) << report.name << ": " << report.proof.reason;
    }
  }
}

TEST(GoMachines, EveryMeaningIsWellFormed) {
  for (const std::string& set : debian_go().sets()) {
    const GoMachine& machine = debian_go().machine(set);
    if (machine.variants.empty() || set.ends_with("splitload")) continue;
    const OpTable& ops = debian_go().ops(set);
    const Meanings meanings(ops, machine.variants[0]);
    for (auto i = static_cast<size_t>(Op::GenericEnd); i < ops.size(); ++i) {
      const OpInfo& op = ops[static_cast<Op>(i)];
      // An inherited op that Go does not have need not fit the machine.
      if (op.structure != Structure::None || !op.position.file.starts_with("oracle/gotree/" + set + "/")) continue;
      EXPECT_NO_THROW(meanings.of(static_cast<Op>(i))) << set << " " << op.name;
    }
  }
}

TEST(GoMachines, ARangeOfLines) {
  EXPECT_THROW(go_group(debian_go(), "AMD64:"), InputError);
  EXPECT_THROW(go_group(debian_go(), "AMD64:1-x"), InputError);
}

TEST(GoMachines, AProofSaysHowMuchOfTheRegisterItKeeps) {
  EXPECT_EQ(prove_draft("(MOVLQZX (ANDLconst [c] x)) => (ANDLconst [c] x)").holds_for, "the whole register");
  EXPECT_EQ(prove_draft("(Add8 x y) => (ADDQ x y)").holds_for, "the type's width");
  const Proof narrow = prove_draft("(ORL x x) => x");
  EXPECT_EQ(narrow.holds_for, "the type's width");
  EXPECT_EQ(narrow.contracts, std::vector<std::string>{"a 32-bit op has a type of at most 32 bits"});
  EXPECT_EQ(verdict("(ORL x x) => (MOVWQZX x)"), "refuted");
  EXPECT_EQ(verdict("(MOVLQZX x) => x"), "refuted");
}

TEST(GoMachines, JunkAboveATypeAndSpills) {
  EXPECT_EQ(verdict("(If c yes no) => (NE (TESTB c c) yes no)"), "proved");
  EXPECT_EQ(verdict("(If c yes no) => (NE (TESTL c c) yes no)"), "refuted");
  EXPECT_EQ(verdict("(Rsh8Ux8 [true] x y) => (SHRL (MOVBQSX <typ.UInt8> x) y)"), "refuted");
  EXPECT_EQ(verdict("(Ctz16 x) => (BSFL (ORLconst <typ.UInt32> [1<<16] x))"), "proved");
  EXPECT_EQ(verdict("(Ctz16 x) => (BSFL (ORLconst <typ.UInt16> [1<<16] x))"), "refuted");
}

TEST(GoMachines, ListsOfOpsAreHeldToTheirMeanings) {
  EXPECT_EQ(verdict("(MOVLQZX x) && zeroUpper32Bits(x, 3) => x"), "proved");
  EXPECT_EQ(verdict("(MOVWQZX x) && zeroUpper32Bits(x, 3) => x"), "refuted");
  EXPECT_EQ(verdict("(MOVLQZX x) && (x.Op == OpAMD64ADDL || x.Op == OpAMD64SETEQ) => x"), "refuted");
  EXPECT_EQ(verdict("(MOVLQZX x) && x.Op == OpAMD64AddTupleFirst32 => x"), "unknown");
}

TEST(GoMachines, Flags) {
  EXPECT_EQ(verdict("(CMPL x y) => (InvertFlags (CMPL y x))"), "proved");
  EXPECT_EQ(verdict("(CMPL x y) => (InvertFlags (CMPL x y))"), "refuted");
  EXPECT_EQ(verdict("(LT (InvertFlags f) yes no) => (GT f yes no)"), "proved");
  EXPECT_EQ(verdict("(LT (InvertFlags f) yes no) => (GE f yes no)"), "refuted");
  EXPECT_EQ(verdict("(SETO (FlagLT_ULT)) => (MOVLconst [0])"), "refuted");
  EXPECT_EQ(verdict("(CMPLconst [0] (SUBL x y)) => (CMPL x y)"), "refuted");
  EXPECT_EQ(verdict("(NE (TESTLconst [4] x) yes no) => (ULT (BTLconst [2] x) yes no)"), "proved");
  EXPECT_EQ(verdict("(NE (TESTLconst [4] x) yes no) => (NE (BTLconst [2] x) yes no)"), "refuted");
}

TEST(GoMachines, AuxRanges) {
  EXPECT_EQ(verdict("(SHLQconst [c] (ADDQ x x)) => (SHLQconst [c+1] x)"), "refuted");
  EXPECT_EQ(verdict("(SHLQconst [c] (ADDQ x x)) && c < 63 => (SHLQconst [c+1] x)"), "proved");
}

TEST(GoMachines, OffsetsAndSymbols) {
  const std::string match = "(ADDSDload [a] {s} x (LEAQ [b] {t} p) m) && canMergeSym(s, t)";
  const std::string fits = " && is32Bit(int64(a)+int64(b))";
  EXPECT_EQ(verdict(match + fits + " => (ADDSDload [a+b] {mergeSym(s, t)} x p m)"), "proved");
  EXPECT_EQ(verdict(match + " => (ADDSDload [a+b] {mergeSym(s, t)} x p m)"), "refuted");
  EXPECT_EQ(verdict(match + fits + " => (ADDSDload [a+b] {s} x p m)"), "refuted");
}

TEST(GoMachines, OnlyAnUnroundedProductIsFused) {
  EXPECT_EQ(verdict("(ADDSD (MULSD x y) z) => (VFMADD231SD z x y)"), "proved");
  EXPECT_EQ(verdict("(ADDSD (MULSD x y) z) => (VFMADD231SD x z y)"), "refuted");
  EXPECT_EQ(verdict("(ADDSD (Round64F (MULSD x y)) z) => (VFMADD231SD z x y)"), "refuted");
}

TEST(GoMachines, CallsAndPanics) {
  EXPECT_EQ(verdict("(InterCall ...) => (CALLinter ...)"), "proved");
  EXPECT_NE(verdict("(TailCall ...) => (CALLstatic ...)"), "proved");
  EXPECT_EQ(verdict("(PanicBounds [k] x y m) => (LoweredPanicBoundsA [k] x y m)"), "proved");
  EXPECT_EQ(verdict("(PanicBounds [k] x y m) => (LoweredPanicBoundsA [k] y x m)"), "refuted");
}

TEST(GoMachines, AFactLapsesWhenTheRuleChanges) {
  EXPECT_EQ(verdict("(XORLconst [1]   (SETNE x)) => (SETEQ x)"), "assumed");
  EXPECT_EQ(verdict("(XORLconst [1] (SETNE f)) => (SETEQ f)"), "refuted");
}

}  // namespace
}  // namespace assay
