// fuzz, check, gen, compile, run and doctor, through the shell: their output and their exit statuses.
#include <nlohmann/json.hpp>

#include "cli/shell_test.h"

namespace assay {
namespace {

using Json = nlohmann::json;

const std::string inc = R"(func inc(a int64) int64
  b1:
    v1 = InitMem <mem>
    v2 = Arg <int64> {a}
    v3 = Const64 <int64> [1]
    v4 = Add64 <int64> v2 v3
    v5 = MakeResult <int64,mem> v4 v1
    Ret v5
)";

// A function f(x, y T) R with this body, in which v2 is x, v3 is y, and v9 the result.
std::string function_of(const std::string& type, const std::string& result, const std::string& body) {
  return "func f(x, y " + type + ") " + result + "\nb1:\nv1 = InitMem <mem>\nv2 = Arg <" + type + "> {x}\nv3 = Arg <" +
         type + "> {y}\n" + body +
         (body.find("Ret") != std::string::npos ? "" : "\nv10 = MakeResult <" + result + ",mem> v9 v1\nRet v10\n");
}

class Commands : public ShellTest {};

TEST_F(Commands, FuzzReportsWhatItChecked) {
  const Result result = shell("assay fuzz --count 200 --seed 1 --targets amd64,mips --json");
  ASSERT_EQ(result.status, 0) << result.error;
  const Json report = Json::parse(result.out);
  EXPECT_EQ(report["functions"], 200);
  EXPECT_EQ(report["checks"], 400);
  EXPECT_EQ(report["targets"], Json({{"amd64", 200}, {"mips", 200}}));
  EXPECT_EQ(report["findings"], Json::array());
  EXPECT_EQ(report["runs"]["compared"], report["runs"]["total"]);
}

TEST_F(Commands, CoverageListsWhatWasNeverAtWork) {
  const auto idle = [&](const std::string& options) {
    return Json::parse(shell("assay fuzz --seed 1 --targets mips --coverage --json " + options).out)["coverage"];
  };
  const Json tiny = idle("--count 1 --size 5");
  const Json usual = idle("--count 1000");
  EXPECT_GT(tiny["idle_passes"].size(), 5U);
  EXPECT_LT(usual["idle_passes"].size(), tiny["idle_passes"].size());
  EXPECT_LT(usual["idle_ops"].size(), tiny["idle_ops"].size() / 2);
}

TEST_F(Commands, ShardsCoverTheCampaignOnce) {
  const auto panics = [&](const std::string& options) {
    return Json::parse(
               shell("assay fuzz --count 301 --seed 2 --targets amd64 --json " + options).out)["runs"]["panicked"]
        .get<int>();
  };
  EXPECT_EQ(panics("--shard 1/2 --jobs 1") + panics("--shard 2/2 --jobs 1"), panics("--jobs 2"));
}

TEST_F(Commands, CheckBlamesAWrongRuleAndItsReplayFailsToo) {
  const std::pair<std::string, std::string> cases[] = {
      {"(Less32 (Add32 x y) x) => (Less32 y (Const32 <typ.Int32> [0]))",
       function_of("int32", "bool", "v4 = Add32 <int32> v2 v3\nv9 = Less32 <bool> v4 v2")},
      {"(Not (Leq32F x y)) => (Less32F y x)",
       function_of("float32", "bool", "v4 = Leq32F <bool> v2 v3\nv9 = Not <bool> v4")},
      {"(Ctz32 x) => (Ctz32NonZero x)", function_of("uint32", "int", "v9 = Ctz32 <int> v2")},
      {"(Add64F x (Const64F [0])) => x",
       function_of("float64", "float64", "v4 = Const64F <float64>\nv9 = Add64F <float64> v2 v4")},
      {"(Load <t> p (Store q _ mem)) && p != q => (Load <t> p mem)",
       function_of("*int16", "int16",
                   "v4 = Const16 <int16> [77]\nv5 = Store <mem> v3 v4 v1\nv9 = Load <int16> v2 v5\nv10 = MakeResult "
                   "<int16,mem> v9 v5\nRet v10")},
      {"(If (Less8 x (Add8 x (Const8 [1]))) yes no) => (First yes no)",
       function_of("int8", "int8",
                   "v4 = Const8 <int8> [1]\nv5 = Add8 <int8> v2 v4\nv6 = Less8 <bool> v2 v5\nIf v6 -> b2 "
                   "b3\nb2:\nPlain -> b3\nb3: <- b1 b2\nv9 = Phi <int8> v2 v5\nv11 = Sub8 <int8> v5 v4\nv12 = Xor8 "
                   "<int8> v9 v11\nv10 = MakeResult <int8,mem> v12 v1\nRet v10")},
  };
  for (const auto& [rule, function] : cases) {
    write("it's wrong.rules", "// A comment.\n" + rule);
    write("f.ssa", function);
    EXPECT_EQ(shell("assay check f.ssa --targets mips").status, 0) << rule;
    const Result result = shell("assay check f.ssa --targets mips --rules \"it's wrong.rules\" --json");
    ASSERT_EQ(result.status, 1) << rule << "\n" << result.error;
    const Json finding = Json::parse(result.out)["findings"][0];
    EXPECT_EQ(finding["kind"], "miscompile") << rule;
    EXPECT_EQ(finding["pass"], "opt") << rule;
    EXPECT_EQ(finding["rule"]["file"], "it's wrong.rules") << rule;
    EXPECT_EQ(finding["rule"]["line"], 2) << rule;
    EXPECT_EQ(shell(finding["replay"]).status, 1) << rule;
  }
}

TEST_F(Commands, RulesInACycleAreNamed) {
  write("inc.ssa", inc);
  write("cycle.rules", "(Add64 <t> x y) => (Sub64 x (Neg64 <t> y))\n(Sub64 x (Neg64 y)) => (Add64 x y)\n");
  const Result result = shell("assay check inc.ssa --targets amd64 --rules cycle.rules");
  EXPECT_EQ(result.status, 1);
  for (const char* text : {"crash on amd64, in pass \"opt\"", "cycle.rules:1: ", "cycle.rules:2: "}) {
    EXPECT_NE(result.out.find(text), std::string::npos) << result.out;
  }
}

TEST_F(Commands, CheckHoldsRunLines) {
  write("right.ssa", inc + "run inc(41) == 42");
  write("wrong.ssa", inc + "run inc(41) == 43");
  write("invalid.ssa", function_of("int8", "int8", "v9 = Div8 <int8> v2 v3") + "run f(1, 0)");
  EXPECT_EQ(shell("assay check right.ssa").status, 0);
  const Result wrong = shell("assay check wrong.ssa --targets amd64");
  EXPECT_EQ(wrong.status, 1);
  EXPECT_NE(wrong.out.find("inc(41): expected 43, got 42"), std::string::npos) << wrong.out;
  expect_refusal("assay check invalid.ssa", "invalid.ssa:9:5: f(1, 0) is not a valid run");
}

TEST_F(Commands, RunCallsOneFunction) {
  write("inc.ssa", inc);
  EXPECT_EQ(shell("assay run inc.ssa 'inc(41)'").out, "42\n");
  EXPECT_EQ(shell("assay run inc.ssa 'inc(0xffffffff)' --target mips").out, "4294967296\n");
  expect_refusal("assay run inc.ssa 'dec(1)'", "there is no function `dec`");
}

TEST_F(Commands, GenIsReproducibleAndItsOutputChecks) {
  const Result result = shell("assay gen --seed 5 --count 4 | tee a.ssa");
  EXPECT_EQ(result.out, shell("assay gen --seed 5 --count 4").out);
  EXPECT_NE(result.out, shell("assay gen --seed 6 --count 4").out);
  EXPECT_EQ(shell("assay check a.ssa --targets amd64,mips").status, 0);
  EXPECT_EQ(shell("assay compile a.ssa --target mips --stop-after regalloc > b.ssa && assay check b.ssa").status, 0);
}

TEST_F(Commands, BadUsageIsStatusTwo) {
  write("inc.ssa", inc);
  write("empty.ssa", "");
  write("bad.rules", "(Add64 x y) => (Frob x)");
  write("huge.ssa", "var g [1000000000]int8\nfunc f(p *int8)\nb1:\nv1 = InitMem <mem>\nRet v1\nrun f(&g[0])");
  expect_refusal("assay check huge.ssa",
                 "huge.ssa:6:5: cannot run f: a run's globals and arguments may take at most 16 MiB");
  expect_refusal("echo \"(Add($(yes 8 | head -2000 | paste -sd'|')) x y) => x\" > wide.rules; assay prove wide.rules",
                 "wide.rules:1:5: more alternatives");
  expect_refusal("assay", "Usage");
  expect_refusal("assay fuzz --count 0", "--count");
  expect_refusal("assay fuzz --time soon", "--time");
  expect_refusal("assay fuzz --size 1000000000", "--size");
  expect_refusal("assay fuzz --targets vax", "vax");
  expect_refusal("assay fuzz --count 1 --shard 1/2", "no function was checked");
  for (const std::string shard : {"3/2", "1/0", "1/2/3", "1", "4294967297/2"})
    expect_refusal("assay fuzz --count 2 --shard " + shard, "is not I/N");
  expect_refusal("assay check missing.ssa", "missing.ssa: No such file");
  expect_refusal("assay check empty.ssa", "empty.ssa:1:1: ");
  expect_refusal("assay check inc.ssa --rules bad.rules", "bad.rules:1:");
  expect_refusal("assay compile inc.ssa --target mips --stop-after lunch", "there is no pass `lunch`");
}

TEST_F(Commands, AMissingEmulatorNamesItsPackage) {
  EXPECT_EQ(shell("assay doctor").status, 0);
  expect_refusal("PATH=$ASSAY_TEST_BIN assay fuzz --count 1 --targets mips", "qemu-user");
  expect_refusal("PATH=$ASSAY_TEST_BIN assay doctor", "qemu-user");
}

}  // namespace
}  // namespace assay
