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

TEST(GoMachines, AByteAtomicMayUseItsWordOnlyAtomically) {
  const auto with_result = [](const std::string& result) {
    return name_of(prove_draft("(AtomicOr8 p x m) => " + result, "RISCV64").verdict);
  };
  const std::string word = "(ANDI <typ.Uintptr> [^3] p)", lane = "(SLLI <typ.UInt64> [3] (ANDI <typ.UInt64> [3] p))";
  const std::string bits = "(SLL <typ.UInt32> (ZeroExt8to32 x) " + lane + ")";
  EXPECT_EQ(with_result("(LoweredAtomicOr32 " + word + " " + bits + " m)"), "proved");
  EXPECT_EQ(with_result("(LoweredAtomicOr32 " + word + " (ZeroExt8to32 x) m)"), "refuted");
  EXPECT_EQ(with_result("(MOVWstore " + word + " (OR <typ.UInt32> " + bits + " (MOVWload " + word + " m)) m)"),
            "refuted");
}

TEST(GoMachines, MipsNeedsAlignment) {
  const std::string result = " => (MOVHstore p (MOVVconst [0]) m)";
  EXPECT_EQ(prove_draft("(Zero [2] {t} p m) && t.Alignment() == 2" + result, "MIPS64").verdict, Verdict::Proved);
  EXPECT_EQ(prove_draft("(Zero [2] p m)" + result, "MIPS64").verdict, Verdict::Refuted);
  EXPECT_EQ(prove_draft("(Zero [2] p m)" + result, "LOONG64").verdict, Verdict::Proved);
}

// The conventions on the types of loads must not excuse a rule that loses the extension.
TEST(GoMachines, WhatReplacesALoadKeepsItsRegister) {
  const std::string match = "(MOVBload [off] {s} (SB) _) && symIsRO(s) => ";
  EXPECT_EQ(prove_draft(match + "(MOVVconst [int64(int8(read8(s, int64(off))))])", "MIPS64").verdict, Verdict::Proved);
  EXPECT_EQ(prove_draft(match + "(MOVVconst [int64(read8(s, int64(off)))])", "MIPS64").verdict, Verdict::Refuted);
}

TEST(GoMachines, MasksAndRotationsComeFromTheAssemblersPackage) {
  const auto on_s390x = [](const std::string& draft) { return name_of(prove_draft(draft, "S390X").verdict); };
  const std::string branch = "(CGRJ {c} (MOVDconst [-3]) y yes no) => ";
  EXPECT_EQ(on_s390x(branch + "(CGIJ {c.ReverseComparison()} y [-3] yes no)"), "proved");
  EXPECT_EQ(on_s390x(branch + "(CGIJ {c.Inverse()} y [-3] yes no)"), "refuted");
  EXPECT_EQ(on_s390x("(SRDconst [8] x) => (RISBGZ x {s390x.NewRotateParams(8, 63, 56)})"), "proved");
  EXPECT_EQ(on_s390x("(SRDconst [8] x) => (RISBGZ x {s390x.NewRotateParams(7, 63, 56)})"), "refuted");
  EXPECT_NE(prove_draft("(MOVBZreg (RISBGZ x {r})) => (RISBGZ x {*r.OutMerge(0xff)})", "S390X").crash, "");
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

TEST(GoMachines, AKnownFaultIsNamedAndHidesNoOther) {
  const auto join = [](const std::string& offset) {
    return prove_draft("(MOVBstore [i] {s} p (SHRLconst [8] w) (MOVBstore [i-1] {s} p w m)) => (MOVWstore [" + offset +
                       "] {s} p w m)");
  };
  const Proof known = join("i-1"), other = join("i");
  EXPECT_EQ(known.verdict, Verdict::Refuted);
  EXPECT_TRUE(
      known.reason.ends_with("but for this: offsets are added at 32 bits, so accesses 4 GiB apart are taken "
                             "for neighbours"))
      << known.reason;
  EXPECT_EQ(other.verdict, Verdict::Refuted);
  EXPECT_EQ(other.reason.find("but for"), std::string::npos) << other.reason;
}

TEST(GoMachines, SequentialAddressesAreThatFarApart) {
  const auto join = [](const std::string& distance) {
    return verdict("(MOVBstore [i] {s} q (SHRLconst [8] w) (MOVBstore [i] {s} p w m)) && sequentialAddresses(p, q, " +
                   distance + ") => (MOVWstore [i] {s} p w m)");
  };
  EXPECT_EQ(join("1"), "proved");
  EXPECT_EQ(join("2"), "refuted");
}

TEST(GoMachines, ARotationOf16BitsLeavesTheRestOfTheRegister) {
  EXPECT_EQ(verdict("(MOVWQZX (ROLWconst [8] (MOVWload [i] {s} p m))) => (ROLWconst [8] (MOVWload [i] {s} p m))"),
            "proved");
  EXPECT_EQ(verdict("(MOVWQZX (ROLWconst [8] x)) => (ROLWconst [8] x)"), "refuted");
}

TEST(GoMachines, ACrashCountsOnlyWhereTheRuleIsReached) {
  const std::string divide = "(DIV (MOVDconst [c]) (MOVDconst [d])) => (MOVDconst [c/d])\n";
  EXPECT_NE(prove_draft(divide, "ARM64").crash, "");
  EXPECT_EQ(prove_draft("(DIV x (MOVDconst [0])) => x\n" + divide, "ARM64").crash, "");
  const Proof masked = prove_draft(
      "(ANDconst [m] (ROTLW x r)) && isPPC64WordRotateMask(m) => (RLWNM [encodePPC64RotateMask(0,m,32)] x r)", "PPC64");
  EXPECT_EQ(masked.crash, "");
  EXPECT_EQ(masked.contracts, std::vector<std::string>{"the mask of an ANDconst has 16 bits"});
}

TEST(GoMachines, AConventionMayKeepOnlySomeBits) {
  const auto on_arm64 = [](const std::string& draft) { return prove_draft(draft, "ARM64"); };
  const Proof low = on_arm64("(MULW x (MOVDconst [-1])) => (NEG x)");
  EXPECT_EQ(low.verdict, Verdict::Proved);
  EXPECT_EQ(low.holds_for, "the type's width");
  EXPECT_EQ(on_arm64("(MULW x (MOVDconst [-1])) => (MOVHUreg (NEG <v.Type> x))").verdict, Verdict::Refuted);
}

}  // namespace
}  // namespace assay
