// Reduction and bisection, through the shell.
#include <nlohmann/json.hpp>

#include "cli/shell_test.h"

namespace assay {
namespace {

using Json = nlohmann::json;

const std::string wrong_halving = "(Div32 x (Const32 [2])) => (Rsh32x64 x (Const64 <typ.UInt64> [1]))";

bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

size_t occurrences(const std::string& text, const std::string& part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

std::string quotient(const std::string& name, int divisor) {
  return "func " + name + "(x int32) int32\nb1:\nv1 = InitMem <mem>\nv2 = Arg <int32> {x}\nv3 = Const32 <int32> [" +
         std::to_string(divisor) + "]\nv4 = Div32 <int32> v2 v3\nv5 = MakeResult <int32,mem> v4 v1\nRet v5\n";
}

class Narrowing : public ShellTest {
 protected:
  // many.ssa has f0 to f39, of which try.rules breaks only those named.
  void write_program(std::initializer_list<int> culprits) const {
    std::string text;
    for (int i = 0; i < 40; ++i)
      text += quotient("f" + std::to_string(i), std::ranges::count(culprits, i) != 0 ? 2 : 3 + i);
    write("many.ssa", text);
    write("try.rules", "\n" + wrong_halving);
  }
};

TEST_F(Narrowing, EveryFindingIsSmallAndReplays) {
  for (const std::string& rule : {
           wrong_halving,
           std::string(
               "(Lsh64x64 (Lsh64x64 x (Const64 [c])) (Const64 [d])) => (Lsh64x64 x (Const64 <typ.UInt64> [c+d]))"),
           std::string("(Not (Leq32F x y)) => (Less32F y x)"),
           std::string(
               "(Load <t> p (Store {u} q _ mem)) && t.Size() == 2 && u.Size() == 2 && p != q => (Load <t> p mem)"),
           std::string("(If (Less8 x (Add8 x (Const8 [1]))) yes no) => (First yes no)"),
       }) {
    write("try.rules", "\n" + rule);
    const Result result =
        shell("assay fuzz --seed 1 --count 5000 --targets amd64 --rules try.rules --stop-on-finding --json");
    ASSERT_EQ(result.status, 1) << rule << result.error;
    const Json finding = Json::parse(result.out)["findings"][0];
    EXPECT_EQ(finding["kind"], "miscompile") << rule;
    EXPECT_EQ(finding["rule"]["line"], 2) << rule;
    EXPECT_LE(finding["values"], 10) << read(finding["case"]);
    EXPECT_EQ(finding["values"], occurrences(read(finding["case"]), "    v"));
    const Result replay = shell(finding["replay"]);
    EXPECT_EQ(replay.status, 1) << rule;
    EXPECT_TRUE(has(replay.out, "by rule try.rules:2")) << replay.out;
  }
}

TEST_F(Narrowing, FindingsDoNotDependOnJobs) {
  write("try.rules", wrong_halving + "\n(Not (Leq32F x y)) => (Less32F y x)");
  for (const std::string options : {"--count 400", "--count 5000 --stop-on-finding"}) {
    const auto findings = [&](const std::string& jobs) {
      return Json::parse(
          shell("assay fuzz --seed 3 --targets amd64 --rules try.rules --json " + options + jobs).out)["findings"];
    };
    const Json alone = findings(" -j1");
    EXPECT_FALSE(alone.empty());
    EXPECT_EQ(alone, findings(" -j4"));
  }
}

TEST_F(Narrowing, ReduceKeepsAFailureOrACrash) {
  write_program({17});
  const Result result = shell("assay reduce many.ssa --rules try.rules --targets mips -o small.ssa");
  ASSERT_EQ(result.status, 0) << result.error;
  EXPECT_TRUE(has(result.error, "f(-1): expected 0, got -1")) << result.error;
  EXPECT_EQ(occurrences(read("small.ssa"), "func "), 1);
  EXPECT_EQ(shell("assay check small.ssa --rules try.rules --targets mips").status, 1);
  expect_refusal("assay reduce many.ssa --targets amd64", "nothing to reduce");

  write("cycle.rules", "(Add32 <t> x y) => (Sub32 x (Neg32 <t> y))\n(Sub32 x (Neg32 y)) => (Add32 x y)\n");
  const Result crash =
      shell("assay gen --seed 1 --count 9 >big.ssa; assay reduce big.ssa --rules cycle.rules --targets amd64");
  EXPECT_TRUE(has(crash.error, "crash on amd64, in pass \"opt\"")) << crash.error;
  EXPECT_LE(occurrences(crash.out, " = "), 8) << crash.out;
}

TEST_F(Narrowing, ReduceAsksAUsersCommand) {
  write_program({17});
  for (const std::string command : {"grep -qF '[29]'", "sh -c 'grep -qF \"[29]\" <{}'"}) {
    const Result result = shell("assay reduce many.ssa -- " + command);
    ASSERT_EQ(result.status, 0) << result.error;
    EXPECT_TRUE(has(result.out, "Const32 <int32> [29]")) << result.out;
    EXPECT_LE(occurrences(result.out, " = "), 3) << result.out;
  }
  expect_refusal("assay reduce many.ssa -- false", "must exit with 0");
  expect_refusal("assay reduce many.ssa --timeout 50ms -- sh -c 'sleep 20'", "times out");
  expect_refusal("assay reduce many.ssa -- ./absent", "cannot run ./absent");
}

TEST_F(Narrowing, TheHashChoosesWhichFunctionsAreOptimised) {
  write("abc.ssa", quotient("abc", 2));  // Its SHA-1 ends in 9d.
  write("try.rules", wrong_halving);
  const std::string run = " assay run abc.ssa 'abc(-1)' --target amd64 --rules try.rules";
  const std::string line = " triggered abc 10011100110100001101100010011101\n";
  EXPECT_EQ(shell(run).out, "-1\n");
  EXPECT_EQ(shell("ASSAYHASH=n" + run).out, "0\n");
  EXPECT_EQ(shell("ASSAYHASH=001" + run).out, "0\n");
  EXPECT_EQ(shell("ASSAYHASH=101" + run).out, "ASSAYHASH" + line + "-1\n");
  EXPECT_EQ(shell("echo old >log; GSHS_LOGFILE=log ASSAYHASH=0 ASSAYHASH0=01" + run).out, "-1\n");
  EXPECT_EQ(read("log"), "old\nASSAYHASH0" + line);
  EXPECT_EQ(shell("ASSAYHASH=y assay compile abc.ssa --target mips -o abc.o").out, "ASSAYHASH" + line);

  const Result checked = shell("ASSAYHASH=y assay check abc.ssa --targets amd64 --rules try.rules --json");
  EXPECT_EQ(Json::parse(checked.out)["findings"].size(), 1);
  EXPECT_EQ(occurrences(checked.error, "triggered"), 1) << checked.error;
  expect_refusal("ASSAYHASH=maybe" + run, "ASSAYHASH: `maybe`");
  expect_refusal("ASSAYBISECT=1-0+1" + run, "ASSAYBISECT: `1-0+1`");
  expect_refusal("ASSAYHASH=y GSHS_LOGFILE=no/log" + run, "GSHS_LOGFILE: no/log");
}

TEST_F(Narrowing, AnySubsetOfTheOptionalChangesIsRight) {
  for (const std::string variable : {"ASSAYHASH=n", "ASSAYBISECT=qn", "ASSAYBISECT=q0", "ASSAYBISECT=q-01"}) {
    const Result result = shell(variable + " assay fuzz --seed 4 --count 200 --targets amd64,mips");
    EXPECT_EQ(result.status, 0) << variable << "\n" << result.out;
  }
}

TEST_F(Narrowing, BisectNamesTheRuleInEachFunction) {
  write_program({7, 31});
  const Result result = shell("assay bisect --count 1 -- assay check many.ssa --targets amd64 --rules try.rules");
  EXPECT_EQ(result.status, 1) << result.error;
  EXPECT_EQ(occurrences(result.out, "only this change made"), 2) << result.out;
  for (const std::string name : {"f7", "f31"})
    EXPECT_TRUE(has(result.out, name + ": rule try.rules:2: " + wrong_halving)) << result.out;
}

TEST_F(Narrowing, BisectFindsTwoChangesThatFailOnlyTogether) {
  write_program({7, 31});
  write(
      "test",
      "right() { [ $(assay run many.ssa \"$1(-1)\" --target amd64 --rules try.rules) = 0 ]; }; right f7 || right f31");
  const Result result = shell("assay bisect --count 1 -- sh test");
  EXPECT_EQ(result.status, 1) << result.error;
  EXPECT_TRUE(has(result.out, "these 2 changes made\n  f31: rule try.rules:2: " + wrong_halving + "\n  f7: rule"))
      << result.out;
}

TEST_F(Narrowing, BisectSaysWhyItHasNoAnswer) {
  write_program({});
  const std::string compile = "assay compile many.ssa --target amd64";
  const Result flaky = shell("assay bisect -- sh -c '" + compile + "; rmdir toggle || ! mkdir toggle'");
  EXPECT_EQ(flaky.status, 3);
  EXPECT_TRUE(has(flaky.out, "the command is flaky")) << flaky.out;
  EXPECT_EQ(shell("assay bisect -- " + compile).status, 0);
  expect_refusal("assay bisect -- sh -c '" + compile + "; echo broken; false'", "none is to blame\nbroken");
  expect_refusal("assay bisect", "after --");
  expect_refusal("assay bisect -- true", "reported no change");
}

}  // namespace
}  // namespace assay
