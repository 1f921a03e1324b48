// assay prove, through the shell: its output, its files and its exit statuses.
#include <nlohmann/json.hpp>

#include "cli/shell_test.h"

namespace assay {
namespace {

using Json = nlohmann::json;

class Prove : public ShellTest {};

TEST_F(Prove, ReportsEachExpansion) {
  write("a.rules", "// Right.\n(Com(8|16) (Com(8|16) x))\n  => x\n");
  const Result result = shell("assay prove a.rules --json");
  ASSERT_EQ(result.status, 0) << result.error;
  const Json report = Json::parse(result.out);
  ASSERT_EQ(report["rules"].size(), 2);
  EXPECT_EQ(report["rules"][1]["file"], "a.rules");
  EXPECT_EQ(report["rules"][1]["line"], 2);
  EXPECT_EQ(report["rules"][1]["rule"], "(Com16 (Com16 x)) => x");
  EXPECT_EQ(report["rules"][1]["verdict"], "proved");
  EXPECT_TRUE(report["rules"][1]["seconds"].is_number());
  EXPECT_EQ(report["counts"]["proved"], 2);
}

TEST_F(Prove, EachCounterexampleFailsTheCheck) {
  const Result result = shell("assay prove corpus/rules/refuted.rules --json");
  ASSERT_EQ(result.status, 1) << result.error;
  const Json report = Json::parse(result.out);
  for (const Json& rule : report["rules"]) {
    ASSERT_TRUE(rule.contains("replay")) << rule;
    EXPECT_EQ(shell(rule["replay"]).status, 1) << rule["rule"] << "\n" << read(rule["case"]);
    EXPECT_EQ(shell("assay check --targets amd64,mips " + rule["case"].get<std::string>()).status, 0)
        << read(rule["case"]);
  }
}

TEST_F(Prove, TheReplayCommandQuotesItsPaths) {
  write("a.rules", "(Neg8 x) => x\n");
  const Result result = shell("assay prove a.rules --out 'a b;$c' | sed -n 's/^  replay: //p' | bash");
  EXPECT_EQ(result.status, 1) << result.error;
}

TEST_F(Prove, AnUnknownOpLeavesOnlyItsRuleUndecided) {
  write("a.rules", "(Frobnicate x) => x\n(Neg8 (Neg8 x)) => x\n");
  const Result result = shell("assay prove a.rules");
  EXPECT_EQ(result.status, 3);
  EXPECT_NE(result.out.find("Frobnicate"), std::string::npos);
  EXPECT_NE(result.out.find("1 proved, 1 unsupported"), std::string::npos) << result.out;
}

TEST_F(Prove, ABaselineForgivesOnlyWhatItHas) {
  write("a.rules", "(Neg8 x) => x\n");
  ASSERT_EQ(shell("assay prove a.rules --json > baseline.json").status, 1);
  write("a.rules", "(Com8 (Com8 x)) => x\n(Neg8 x) => x\n");
  EXPECT_EQ(shell("assay prove a.rules --baseline baseline.json").status, 0);
  write("a.rules", "(Com8 x) => x\n(Neg8 x) => x\n");
  EXPECT_EQ(shell("assay prove a.rules --baseline baseline.json").status, 1);
}

TEST_F(Prove, KeepsVerdictsUnlessToldNotTo) {
  write("a.rules", "(Neg8 (Neg8 x)) => x\n");
  EXPECT_EQ(shell("assay prove a.rules --no-cache && test ! -e cache").status, 0);
  EXPECT_EQ(shell("assay prove a.rules >/dev/null && find cache/assay -type f | wc -l").out, "1\n");
  EXPECT_EQ(shell("XDG_CACHE_HOME=$PWD/a.rules assay prove a.rules").status, 0);
}

TEST_F(Prove, DumpsQueriesThatASolverCanRead) {
  write("a.rules", "(Xor32 (Or32 x y) (And32 x y)) => (Xor32 x y)\n");
  EXPECT_EQ(shell("assay prove a.rules --dump-smt smt >/dev/null; for f in smt/*; do cvc5 $f; done").out,
            "sat\nunsat\n");
}

TEST_F(Prove, RefusesBadInput) {
  write("empty.rules", "// Nothing.\n");
  write("broken.rules", "(Neg8 x) => x\n(Neg8 x => x\n");
  write("list.json", "[1]");
  expect_refusal("assay prove empty.rules", "no rules");
  expect_refusal("assay prove broken.rules", "broken.rules:2:");
  expect_refusal("assay prove missing.rules", "missing.rules");
  expect_refusal("assay prove --set nothing", "nothing");
  expect_refusal("assay prove --target vax", "vax");
  expect_refusal("assay prove --baseline broken.rules", "broken.rules:1:");
  expect_refusal("assay prove --baseline list.json", "assay prove --json");
  expect_refusal("assay prove --goroot .", "VERSION");
  expect_refusal("assay prove --goroot /usr/lib/go-1.19 --set dec,divmod", "no rule set `divmod`");
}

}  // namespace
}  // namespace assay
