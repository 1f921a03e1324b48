// Campaign folders, through the shell: resuming, merging, baselines, and what survives a kill.
#include <nlohmann/json.hpp>

#include "cli/shell_test.h"

namespace assay {
namespace {

using Json = nlohmann::json;

class Campaigns : public ShellTest {
 protected:
  void SetUp() override {
    ShellTest::SetUp();
    write("wrong.rules",
          "(Less(64|32) (Sub(64|32) x y) (Const(64|32) [0])) => (Less(64|32) x y)\n"
          "(Not (Less64F x y)) => (Leq64F y x)\n");
  }

  Json report_of(const std::string& command, int status) const {
    const Result result = shell(command + " --json");
    EXPECT_EQ(result.status, status) << command << "\n" << result.error;
    return Json::parse(result.out);
  }

  // Without what depends on the clock or the folder's name.
  Json outcome_of(const std::string& folders) const {
    Json report = report_of("assay report --rule-counts " + folders, 1);
    report.erase("seconds");
    for (Json& finding : report["findings"]) {
      finding["case"] = read(finding["case"]);
      finding.erase("replay");
    }
    return report;
  }

  const std::string fuzz_ = "assay fuzz --seed 1 --targets amd64 --rules wrong.rules ";
};

TEST_F(Campaigns, ResumingShardingAndThreadsChangeNothing) {
  shell(fuzz_ + "--count 300 --jobs 1 --out whole");
  const Json whole = outcome_of("whole");
  EXPECT_EQ(whole["functions"], 300);
  EXPECT_EQ(whole["findings"].size(), 2U);

  shell(fuzz_ + "--stop-on-finding --out resumed; assay fuzz --count 111 --jobs 2 --out resumed");
  EXPECT_EQ(report_of("assay fuzz --count 300 --jobs 3 --out resumed", 1)["functions"], 300);
  EXPECT_EQ(outcome_of("resumed"), whole);
  EXPECT_EQ(shell("diff -r whole/corpus resumed/corpus && test $(ls whole/corpus | wc -l) -gt 10").status, 0);

  shell("for i in 1 2; do " + fuzz_ + "--count 300 --shard $i/3 --out shared & done; wait");
  EXPECT_NE(shell("assay report shared").error.find("only 2 of the 3 shards"), std::string::npos);
  shell(fuzz_ + "--count 300 --shard 3/3 --out third");
  EXPECT_EQ(outcome_of("shared third third"), whole);
}

TEST_F(Campaigns, AFindingFailsTheJobUntilItIsKnownOrFixed) {
  const Json first = report_of(fuzz_ + "--count 100 --out d", 1);
  write("known.json", first.dump());
  EXPECT_EQ(report_of(fuzz_ + "--count 100 --out d", 1)["findings"], first["findings"]);
  EXPECT_EQ(report_of("assay fuzz --seed 2 --count 1 --targets mips --out d", 1)["findings"].size(), 2U);
  EXPECT_EQ(report_of(fuzz_ + "--count 100 --out d --baseline known.json", 0)["findings"][0]["status"], "known");

  write("wrong.rules", "// It has moved.\n\n(Not (Less64F x y)) => (Leq64F y x)\n");
  EXPECT_EQ(report_of(fuzz_ + "--count 100 --out other --baseline d", 0)["findings"].size(), 1U);
  const Json half_fixed = report_of("mkdir elsewhere; cd elsewhere; assay report ../d", 1);
  for (const Json& finding : half_fixed["findings"])
    EXPECT_EQ(finding["status"], finding["rule"]["line"] == 1 ? "fixed" : "new");
  EXPECT_EQ(report_of("mv wrong.rules gone; assay report d", 1)["findings"][0]["status"], "new");

  write("wrong.rules", "(Neg64 (Neg64 x)) => x\n");
  const Result fixed = shell(fuzz_ + "--count 100 --out d");
  EXPECT_EQ(fixed.status, 0);
  EXPECT_NE(fixed.error.find("starting again"), std::string::npos) << fixed.error;
}

TEST_F(Campaigns, WithoutAFolderEachRunStandsAlone) {
  EXPECT_EQ(shell(fuzz_ + "--count 100").status, 1);
  EXPECT_EQ(report_of("assay fuzz --seed 1 --targets amd64 --count 20", 0)["functions"], 20);
  EXPECT_EQ(report_of("assay report assay-out", 1)["functions"], 20);
}

TEST_F(Campaigns, KillsLoseNothing) {
  shell(fuzz_ + "--count 1500 --out whole");
  const Result killed = shell("for delay in 0.05 0.1 0.2 0.3 0.45 0.6; do timeout -s KILL $delay " + fuzz_ +
                              "--count 1500 --out d; done | awk '$1 == \"replay:\" { print $4 }' | xargs -r ls");
  EXPECT_EQ(killed.status, 0) << killed.error;
  shell(fuzz_ + "--count 1500 --out d");
  EXPECT_EQ(outcome_of("d"), outcome_of("whole"));
}

TEST_F(Campaigns, ASecondJobIsRefusedAndASignalEndsTheFirstWithItsReport) {
  const Result result = shell(R"(assay fuzz --targets amd64 --jobs 1 --time 10m --out d --json > first.json & first=$!
      until [ -e d/corpus ]; do sleep 0.05; done
      assay fuzz --count 1 --out d; echo second $?
      kill -TERM $first; wait $first; echo first $?)");
  EXPECT_EQ(result.out, "second 2\nfirst 0\n");
  EXPECT_NE(result.error.find("another job is running this campaign"), std::string::npos) << result.error;
  EXPECT_EQ(report_of("assay report d", 0)["functions"], Json::parse(read("first.json"))["functions"]);
}

TEST_F(Campaigns, AFindingThatCannotBeSavedIsPrintedAndFoundAgain) {
  const Result result = shell("mkdir d; touch d/findings; " + fuzz_ + "--count 100 --out d");
  EXPECT_EQ(result.status, 2);
  EXPECT_NE(result.out.find("its case is not saved:\n    func f("), std::string::npos) << result.out;
  EXPECT_EQ(report_of("rm d/findings; " + fuzz_ + "--count 100 --out d", 1)["findings"].size(), 2U);
}

TEST_F(Campaigns, AFindingBecomesARegressionFile) {
  const std::string path = report_of(fuzz_ + "--stop-on-finding", 1)["findings"][0]["case"];
  EXPECT_EQ(shell("assay keep " + path + " --into kept --name less").out, "kept/less.ssa\n");
  EXPECT_EQ(shell("assay check kept --targets amd64").status, 0);
  EXPECT_EQ(shell("assay check kept --targets amd64 --rules wrong.rules").status, 1);
  expect_refusal("echo >> kept/less.ssa; assay keep " + path + " --into kept --name less", "already there");
  expect_refusal("assay keep kept", "not the folder of a finding");
}

TEST_F(Campaigns, AFolderOfBareCasesOpens) {
  shell(fuzz_ + "--stop-on-finding; rm -r assay-out/campaigns; find assay-out -type f ! -name case.ssa -delete");
  EXPECT_EQ(report_of("assay report assay-out", 0)["findings"][0]["status"], "fixed");
  EXPECT_EQ(report_of("assay report assay-out --rules wrong.rules", 1)["findings"][0]["rule"]["file"], "wrong.rules");
}

// corpus/format1 is as the first release of that format wrote it, but for a shorter list of rules. It never changes.
TEST_F(Campaigns, FormatOneOpensWhole) {
  const Json report = report_of("rm wrong.rules; cp -r corpus/format1/folder d; assay report d --rule-counts", 1);
  EXPECT_EQ(report["functions"], 3);
  EXPECT_EQ(report["runs"]["compared"], 24);
  EXPECT_EQ(report["validation"]["counts"]["proved"], 41);
  EXPECT_EQ(report["rules"][1]["fired"], 2);
  ASSERT_EQ(report["findings"].size(), 1U);
  EXPECT_EQ(report["findings"][0]["rule"]["rule"], "(Neg8 x) => x");
  EXPECT_EQ(report["findings"][0]["origin"], "seed 1, program 2");

  const Json resumed = report_of("assay fuzz --count 5 --out d --baseline corpus/format1/baseline.json", 0);
  EXPECT_EQ(resumed["targets"], Json({{"mips", 5}}));
  EXPECT_EQ(resumed["findings"][0]["status"], "known");
  EXPECT_EQ(shell("ls d/campaigns | wc -l").out, "1\n");
}

TEST_F(Campaigns, BadFoldersAreRefused) {
  shell("assay fuzz --count 1 --targets amd64 --out d; mkdir empty");
  expect_refusal("assay report missing", "missing: there is no such folder");
  expect_refusal("assay report d empty", "empty: this folder holds no finding");
  expect_refusal("echo '{\"findings\": [,]}' > b; assay report d --baseline b", "b:1:15: ");
  expect_refusal("echo '{\"rules\": []}' > b; assay report d --baseline b", "b:1:1: this is not the output");
  expect_refusal("yes [ | head -100000 > b; assay report d --baseline b", "nested too deeply");
  expect_refusal("sed -i 's/\"format\":1/\"format\":2/' d/campaigns/*/progress.json; assay report d", "a later Assay");
  expect_refusal("truncate -s 9 d/campaigns/*/progress.json; assay fuzz --count 2 --out d", "progress.json:1:");
}

}  // namespace
}  // namespace assay
