// assay fuzz --engine, with libFuzzer and with AFL++.
#include <nlohmann/json.hpp>

#include "cli/shell_test.h"

namespace assay {
namespace {

using nlohmann::json;

class Engines : public ShellTest {};

class EachEngine : public ShellTest, public testing::WithParamInterface<std::string> {
 protected:
  json fuzz(const std::string& options, int status) const {
    const Result result = shell("assay fuzz --engine " + GetParam() + " --seed 1 --jobs 1 --json " + options);
    EXPECT_EQ(result.status, status) << result.error;
    return json::parse(result.out);
  }
};

INSTANTIATE_TEST_SUITE_P(, EachEngine, testing::Values("libfuzzer", "afl"));

TEST_P(EachEngine, CatchesAWrongRuleThatTheSeedsMiss) {
  write("try.rules", "(Less64 (Sub64 x y) (Const64 [0])) => (Less64 x y)\n");
  ASSERT_EQ(shell("assay check corpus/seeds/program*.ssa --rules try.rules --targets arm").status, 0);
  const json report = fuzz("--rules try.rules --targets arm --count 100000 --stop-on-finding", 1);
  ASSERT_EQ(report["findings"].size(), 1U);
  const json& finding = report["findings"][0];
  EXPECT_EQ(finding["kind"], "miscompile");
  EXPECT_EQ(finding["pass"], "opt");
  EXPECT_EQ(finding["rule"]["line"], 1);
  EXPECT_LE(finding["values"], 15);
  EXPECT_EQ(shell(finding["replay"]).status, 1);
}

TEST_P(EachEngine, GrowsACorpusThatIsCheckedOnEveryTarget) {
  const json report = fuzz("--fuzz-target native --count 800 --out job", 0);
  EXPECT_GE(report["engine"]["executions"], 800);
  EXPECT_GT(report["engine"]["corpus"], std::stoi(shell("ls corpus/seeds/*.ssa | wc -l").out) + 10);
  EXPECT_EQ(report["engine"]["corpus"], std::stoi(shell("ls job/corpus/native | wc -l").out));
  ASSERT_EQ(report["targets"].size(), 6U);
  for (const json& checks : report["targets"]) EXPECT_GE(checks, report["engine"]["corpus"].get<int>() - 1);
}

TEST_P(EachEngine, RunsTheParsers) {
  for (const std::string target : {"ssa", "rules"}) {
    const json report = fuzz("--count 500 --targets amd64 --fuzz-target " + target, 0);
    EXPECT_EQ(report["engine"]["target"], target);
    EXPECT_GE(report["engine"]["executions"], 500);
  }
}

// With so small a stack, the parser overflows it well before its limit on nesting.
TEST_F(Engines, ADeathIsAFindingThatIsShrunkAndReplayed) {
  write("set-up", R"sh(
    mkdir -p strict job/corpus/rules
    printf '#!/bin/sh\nulimit -s 64\nexec %s/libexec/assay/libfuzzer "$@"\n' "$ASSAY_TEST_BIN" >strict/libfuzzer
    chmod +x strict/libfuzzer
    echo '(Neg64 (Neg64 x)) => x' >job/corpus/rules/deep
    echo "(Add64 x y) => $(printf '(Neg64 %.0s' {1..190})x$(printf ')%.0s' {1..190})" >>job/corpus/rules/deep
  )sh");
  ASSERT_EQ(shell("bash set-up").status, 0);
  const Result result =
      shell("ASSAY_ENGINES=strict assay fuzz --engine libfuzzer --fuzz-target rules --count 1 --out job --json");
  ASSERT_EQ(result.status, 1) << result.error;
  const json finding = json::parse(result.out)["findings"].at(0);
  EXPECT_EQ(finding["kind"], "crash");
  EXPECT_NE(finding["detail"].get<std::string>().find("stack-overflow"), std::string::npos);
  EXPECT_TRUE(read(finding["case"]).starts_with("(Add64"));
  EXPECT_NE(shell(finding["replay"]).error.find("stack-overflow"), std::string::npos);
  EXPECT_EQ(shell("assay report job").status, 1);
  EXPECT_EQ(shell("sed -i /ulimit/d strict/libfuzzer && assay report job").status, 0);
}

TEST_F(Engines, RefusesWhatItCannotDo) {
  expect_refusal("assay fuzz --engine honggfuzz", "libfuzzer, afl");
  expect_refusal("assay fuzz --engine afl --fuzz-target elf", "pipeline, allocator");
  expect_refusal("assay fuzz --fuzz-target ssa", "needs --engine");
  expect_refusal("ASSAY_ENGINES=nowhere assay fuzz --engine libfuzzer", "nowhere/libfuzzer is missing");
  expect_refusal("PATH=$ASSAY_TEST_BIN assay fuzz --engine afl --targets amd64", "install the package afl++");
}

}  // namespace
}  // namespace assay
