// `assay validate`, and the validation in `assay fuzz`, as a user meets them.
#include <nlohmann/json.hpp>

#include "cli/shell_test.h"

namespace assay {
namespace {

using Json = nlohmann::json;

std::string function_of(const std::string& values) {
  return "func f(x uint64) uint64\n  b1:\n    v1 = InitMem <mem>\n    v2 = Arg <uint64> {x}\n" + values +
         "\n    v4 = MakeResult <uint64,mem> v3 v1\n    Ret v4\n";
}

// Wrong for 5856132623177536164 alone, which no constant in it is near.
const std::string rare_rule =
    "(Com64 <t> x) => (Sub64 (Neg64 <t> x) (ZeroExt8to64 <t> (CvtBoolToUint8 (Neq64 (Xor64 <t> x "
    "(Rsh64Ux64 <t> x (Const64 <typ.UInt64> [7]))) (Const64 <t> [0x51e7a3c4d5e6f701])))))\n";

class Validate : public ShellTest {
 protected:
  void SetUp() override {
    ShellTest::SetUp();
    write("not.ssa", function_of("    v3 = Com64 <uint64> v2"));
    write("rare.rules", rare_rule);
  }

  Json report_of(const std::string& command, int status) const {
    const Result result = shell(command + " --json");
    EXPECT_EQ(result.status, status) << command << "\n" << result.error;
    return Json::parse(result.out);
  }

  static std::vector<Json> unproved(const Json& report) {
    std::vector<Json> steps;
    for (const Json& step : report["steps"]) {
      if (step["verdict"] != "proved") steps.push_back(step);
    }
    return steps;
  }
};

TEST_F(Validate, ProvesEachPassOnEachTarget) {
  const Json report = report_of("assay validate not.ssa --target all", 0);
  EXPECT_EQ(report["functions"], 6);
  EXPECT_EQ(report["counts"], Json({{"proved", report["steps"].size()}}));
  for (const char* pass : {"opt", "expand calls", "lower", "flagalloc", "regalloc"})
    EXPECT_EQ(std::ranges::count(report["steps"], pass, [](const Json& step) { return step["pass"]; }), 6) << pass;
}

TEST_F(Validate, FindsNoFaultInTheCorpus) {
  const Result result = shell(R"(for file in corpus/{barriers,calls,decompose,expand,flags,passes,regalloc}/*.ssa; do
      assay validate "$file" --jobs 1 $(grep -q '^target' "$file" || echo --target s390x,arm) >&2
      case $? in 0) echo -n . ;; 3) ;; *) echo "$file" ;; esac
    done)");
  EXPECT_EQ(result.out.find_first_not_of('.'), std::string::npos) << result.out << result.error;
  EXPECT_GE(result.out.size(), 20U) << result.error;
}

TEST_F(Validate, NamesThePassAndGivesACaseThatReplays) {
  const std::vector<Json> steps = unproved(report_of("assay validate not.ssa --rules rare.rules --target mips", 1));
  ASSERT_EQ(steps.size(), 1U);
  EXPECT_EQ(steps[0]["pass"], "opt");
  EXPECT_EQ(steps[0]["counterexample"], "f(5856132623177536164)");
  EXPECT_EQ(shell(steps[0]["replay"]).status, 1);
  EXPECT_EQ(shell("assay check not.ssa --rules rare.rules --targets mips").status, 0);
}

// The rule fires only once calls are expanded, and the instruction that it leads to does no harm.
TEST_F(Validate, ACaseReplaysThoughALaterPassHidesTheFault) {
  write("a.ssa", function_of("    v5 = Ctz64 <int> v2\n    v3 = SignExtWto64 <uint64> v5"));
  write("late.rules", "(Ctz64 x:(ArgIntReg)) => (Ctz64NonZero x)\n");
  const std::vector<Json> steps = unproved(report_of("assay validate a.ssa --rules late.rules --target arm64", 1));
  ASSERT_EQ(steps.size(), 1U);
  EXPECT_EQ(steps[0]["pass"], "late opt");
  EXPECT_EQ(report_of(steps[0]["replay"], 1)["findings"][0]["pass"], "late opt");
  EXPECT_EQ(shell("assay check a.ssa --rules late.rules --targets arm64").status, 0)
      << "the code gives 64 for 0 anyway";
}

// The prover gives a function in which each rule fires. Its run is taken away.
TEST_F(Validate, RefutesEachUnsoundRuleOfTheCorpus) {
  const Json rules =
      report_of("assay prove corpus/rules/refuted.rules corpus/rules/refuted_unobserved.rules", 1)["rules"];
  size_t faults = 0;
  for (const Json& rule : rules) {
    const bool is_observed = rule["file"] == "corpus/rules/refuted.rules";
    if (!is_observed && !rule.contains("case")) continue;
    const std::string path = rule["case"], stem = path.substr(0, path.rfind('.'));
    const Result result =
        shell("grep -v ^run " + path + " > a.ssa; assay validate a.ssa --target amd64,mips --jobs 1 --rules " + stem +
              ".rules");
    faults += result.status == 1;
    // In two of the functions, other rules leave no trace of this one. A NaN's bits are not seen in a float result.
    const int status = is_observed ? 1 : rule["line"] == 10 || rule["line"] == 20 ? 0 : rule["line"] == 23 ? 3 : 1;
    EXPECT_EQ(result.status, status) << rule["rule"] << result.out;
  }
  EXPECT_GE(faults, 22U);
}

TEST_F(Validate, SaysThatARuleNeverFired) {
  write("idle.rules", "\n(Neg8 x) => x\n");
  EXPECT_EQ(report_of("assay validate not.ssa --rules idle.rules", 0)["idle_rules"], Json::array({"idle.rules:2"}));
}

TEST_F(Validate, ComparesTwoFilesAtAnyStages) {
  write("same.ssa", function_of("    v5 = Const64 <uint64> [-1]\n    v3 = Sub64 <uint64> v5 v2"));
  write("other.ssa", function_of("    v3 = Neg64 <uint64> v2"));
  EXPECT_EQ(shell("assay validate not.ssa same.ssa").status, 0);
  EXPECT_EQ(shell("assay compile same.ssa --target mips --stop-after schedule > late.ssa").status, 0);
  EXPECT_EQ(shell("assay validate not.ssa late.ssa").status, 0);
  EXPECT_EQ(shell("assay validate other.ssa late.ssa").status, 1);
  const Json step = report_of("assay validate not.ssa other.ssa", 1)["steps"][0];
  std::istringstream results(shell(step["replay"]).out);
  uint64_t before = 0, after = 0;
  results >> before >> after;
  EXPECT_EQ(before + 1, after);
}

TEST_F(Validate, ABoundedProofIsUndecided) {
  // Counts down to zero, and gives what is left.
  write("loop.ssa", function_of(R"(    v5 = Const64 <uint64> [0]
    v6 = Const64 <uint64> [1]
    Plain -> b2
  b2: <- b1 b2
    v7 = Phi <uint64> v2 v3
    v3 = Sub64 <uint64> v7 v6
    v8 = Neq64 <bool> v3 v5
    If v8 -> b2 b3
  b3: <- b2)"));
  write("zero.ssa", function_of("    v3 = Const64 <uint64> [0]"));
  const Result result = shell("assay validate loop.ssa zero.ssa --unroll 5");
  EXPECT_EQ(result.status, 3);
  EXPECT_NE(result.out.find("bounded to 5\n0 of 1 step proved"), std::string::npos) << result.out;
}

TEST_F(Validate, RefusesBadInput) {
  write("bad.ssa", function_of("    v3 = Com32 <uint64> v2"));
  write("empty.ssa", "");
  write("g.ssa", "func g()\n  b1:\n    v1 = InitMem <mem>\n    v2 = MakeResult <mem> v1\n    Ret v2\n");
  expect_refusal("assay validate bad.ssa", "bad.ssa:5:");
  expect_refusal("assay validate not.ssa bad.ssa", "bad.ssa:5:");
  expect_refusal("assay validate missing.ssa", "missing.ssa");
  expect_refusal("assay validate empty.ssa", "no function");
  expect_refusal("assay validate empty.ssa empty.ssa", "no function");
  expect_refusal("assay validate not.ssa g.ssa", "f is defined only in the first file");
  expect_refusal("sed s/uint64/int64/g not.ssa > a.ssa; assay validate not.ssa a.ssa", "f is declared differently");
  expect_refusal("assay validate not.ssa not.ssa not.ssa", "one file, or two");
  expect_refusal("assay validate not.ssa not.ssa --rules rare.rules", "--rules needs one file");
  expect_refusal("assay validate not.ssa --func g", "no function g");
  expect_refusal("assay validate not.ssa --target vax", "vax");
  expect_refusal("assay fuzz --validate-one-in 5 --no-validate", "cannot be used with");
}

TEST_F(Validate, FindsInACampaignWhatNoRunDoes) {
  const std::string fuzz =
      "assay fuzz --seed 1 --count 150 --size 30 --targets amd64 --no-rule-direction --rules rare.rules";
  EXPECT_FALSE(report_of(fuzz + " --no-validate", 0).contains("validation"));
  const Json report = report_of(fuzz + " --validate-one-in 1 --stop-on-finding", 1);
  EXPECT_GE(report["validation"]["counts"]["refuted"], 1);
  const Json& finding = report["findings"][0];
  EXPECT_EQ(finding["rule"]["file"], "rare.rules");
  EXPECT_TRUE(finding["origin"].get<std::string>().ends_with("by validation")) << finding;
  EXPECT_LE(finding["values"], 10);
  EXPECT_EQ(shell(finding["replay"]).status, 1);
}

TEST_F(Validate, ACampaignsSampleDependsOnItsSeedAlone) {
  const std::string fuzz = "assay fuzz --seed 3 --size 30 --validate-one-in 20 --targets ";
  const Json whole = report_of(fuzz + "amd64,arm --count 300 --jobs 1", 0)["validation"];
  EXPECT_EQ(whole["functions"], 30);
  EXPECT_EQ(report_of(fuzz + "arm,amd64 --count 300 --jobs 2", 0)["validation"], whole);
  ASSERT_EQ(shell(fuzz + "amd64,arm --count 110 --shard 0/2 --out a").status, 0);
  ASSERT_EQ(shell(fuzz + "amd64,arm --count 300 --shard 0/2 --out a").status, 0);
  ASSERT_EQ(shell(fuzz + "amd64,arm --count 300 --shard 1/2 --out b").status, 0);
  EXPECT_EQ(report_of("assay report a b", 0)["validation"], whole);
  EXPECT_NE(shell("assay fuzz --seed 3 --count 1").out.find("1 check validated: "), std::string::npos);
}

}  // namespace
}  // namespace assay
