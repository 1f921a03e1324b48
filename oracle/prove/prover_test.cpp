// Verdicts on the rules of corpus/rules, and what is reported besides.
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>

#include "backend/target/target.h"
#include "oracle/prove/batch.h"
#include "oracle/prove/cache.h"

namespace assay {
namespace {

class Proving : public testing::Test {
 protected:
  std::vector<RuleReport> prove(const SourceFile& file, const Target* target = nullptr) {
    return prove_all({&groups_.emplace_back(user_group(file, target)), 1}, options);
  }
  std::vector<RuleReport> prove(std::string text) { return prove(store.add("test.rules", std::move(text))); }

  SourceStore store;
  BatchOptions options;

 private:
  std::deque<RuleGroup> groups_;
};

// A file's name has the verdict of its rules, and its folder is their target's name.
TEST_F(Proving, GivesEachRuleOfTheCorpusItsVerdict) {
  size_t rules = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator("corpus/rules")) {
    if (entry.path().extension() != ".rules") continue;
    const std::string folder = entry.path().parent_path().filename();
    for (const RuleReport& report :
         prove(store.read(entry.path()), folder == "rules" ? nullptr : &find_target(folder))) {
      const std::string_view verdict = verdict_names[static_cast<size_t>(report.proof.verdict)];
      EXPECT_NE(entry.path().stem().native().find(verdict), std::string::npos)
          << to_string(report.rule->position) << " is " << verdict << ": " << report.proof.reason << "\n"
          << report.proof.counterexample;
      ++rules;
    }
  }
  EXPECT_GT(rules, 70);
}

TEST_F(Proving, ShowsEveryValueOfASmallCounterexample) {
  const Proof proof = prove("(Div8 x (Const8 [2])) => (Rsh8x8 x (Const8 [1]))")[0].proof;
  std::string shown = proof.counterexample;
  shown.erase(std::ranges::unique(shown, [](char a, char b) { return a == ' ' && b == ' '; }).begin(), shown.end());
  EXPECT_EQ(shown,
            "match:\n x <int8> = -1\n v2: Const8 <int8> [2] = 2\n v: Div8 <int8> x v2 = 0\n"
            "result:\n r1: Const8 <int8> [1] = 1\n r2: Rsh8x8 <int8> [0] x r1 = -1\n");
  EXPECT_NE(proof.case_text.find("run f(-1)"), std::string::npos) << proof.case_text;
}

TEST_F(Proving, ListsTheContractsThatAProofLeansOn) {
  const auto reports =
      prove("(Mod32 x (Const32 [4])) && isNonNegative(x) => (And32 x (Const32 [3]))\n(Com8 (Com8 x)) => x");
  EXPECT_EQ(reports[0].proof.contracts, std::vector<std::string>{"isNonNegative"});
  EXPECT_EQ(reports[1].proof.verdict, Verdict::Proved);
  EXPECT_TRUE(reports[1].proof.contracts.empty());
}

TEST_F(Proving, ACounterexampleThatNeedsAnUnknownAnswerIsNone) {
  const auto reports =
      prove("(Neg8 x) && x.AuxInt == 7 => x\n(Neg8 x) && x.Uses == 1 => x\n(Neg8 x) && isMagic(x) => x");
  EXPECT_EQ(reports[0].proof.verdict, Verdict::Unknown);
  EXPECT_EQ(reports[1].proof.verdict, Verdict::Refuted);
  EXPECT_EQ(reports[2].proof.verdict, Verdict::Unsupported);
  EXPECT_NE(reports[2].proof.reason.find("isMagic"), std::string::npos);
}

TEST_F(Proving, ReportsShadowedRules) {
  const auto reports = prove(
      "(And8 x (Const8 [c])) && c < 0 => (And8 x (Const8 [c]))\n"
      "(And8 (Const8 [-1]) x) => x\n"
      "(And8 x (Const8 [c])) && c > -5 => (And8 x (Const8 [c]))\n"
      "(And8 (Neg8 x) (Const8 [c])) => (And8 (Neg8 x) (Const8 [c]))\n"
      "(And8 x x) => x");
  const std::vector<std::vector<uint32_t>> expected{{}, {1}, {}, {1, 3}, {}};
  for (size_t i = 0; i < expected.size(); ++i) EXPECT_EQ(reports[i].shadowed_by, expected[i]) << "line " << i + 1;
}

// Dead code may divide by zero, and the compiler must survive it.
TEST_F(Proving, ReportsRulesThatCrashTheCompiler) {
  const auto reports = prove(
      "(Div8 (Const8 [c]) (Const8 [d])) => (Const8 [c/d])\n"
      "(Mod8 (Const8 [c]) (Const8 [d])) && d != 0 => (Const8 [c%d])");
  EXPECT_NE(reports[0].proof.crash.find("Const8 <int8> [0]"), std::string::npos) << reports[0].proof.crash;
  EXPECT_EQ(reports[1].proof.crash, "");
}

class Caching : public Proving {
 protected:
  void SetUp() override {
    std::string name = std::filesystem::temp_directory_path() / "assay-cache-XXXXXX";
    ASSERT_NE(mkdtemp(name.data()), nullptr);
    options.cache_folder = name;
  }
  void TearDown() override { std::filesystem::remove_all(options.cache_folder); }

  std::string key(const std::string& rule, const std::string& meaning, Conventions conventions = {},
                  unsigned word_size = 8) {
    const OpTable ops(&generic_ops(), std::array{store.add("test.ops", meaning)});
    const Theory theory(ops, every_machine(word_size), conventions);
    return ProofCache(options.cache_folder, options.prover)
        .key(RuleReader(ops).read(store.add("test.rules", rule))[0], theory, {});
  }
};

TEST_F(Caching, TheKeyHasEverythingThatAVerdictDependsOn) {
  const std::string rule = "(Twice x) && allowed(x.Uses) => (Add8 x x)", op = "op Twice(x int8) int8 = 2*x\n";
  const std::string helper = "func allowed(n int32) bool { return n == 1 }\n";
  const std::string first = key(rule, op + helper);
  EXPECT_EQ(first, key("\n\n" + rule, op + helper + "op Other(x int8) int8 = x\n"));
  EXPECT_NE(first, key(rule + " \n", "op Twice(x int8) int8 = 3*x\n" + helper));
  EXPECT_NE(first, key(rule, op + "func allowed(n int32) bool { return n == 2 }\n"));
  EXPECT_NE(first, key("(Twice x) && allowed(x.Uses) => (Sub8 x x)", op + helper));
  EXPECT_NE(first, key(rule, op + helper, {.go = true}));
  EXPECT_NE(first, key(rule, op + helper, {}, 4));
  options.prover.solver.cvc5 = "another";
  EXPECT_NE(first, key(rule, op + helper));
}

TEST_F(Caching, ADamagedEntryIsAMiss) {
  const std::string rule = "(Neg8 x) => x";
  const Proof first = prove(rule)[0].proof;
  size_t entries = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(options.cache_folder)) {
    if (!entry.is_regular_file()) continue;
    std::string text(store.read(entry.path()).text);
    text.replace(text.find("\"verdict\":1"), 11, "\"verdict\":0");
    std::ofstream(entry.path()) << text;
    ++entries;
  }
  EXPECT_EQ(entries, 1);
  EXPECT_EQ(prove(rule)[0].proof.verdict, Verdict::Refuted);
  EXPECT_EQ(prove(rule)[0].proof.counterexample, first.counterexample);
}

TEST_F(Caching, MoreTimeIsGivenToWhatTimedOut) {
  const ProofCache cache(options.cache_folder, options.prover);
  const std::string name = digest("name");
  cache.store(name, {.proof = {.reason = "slow", .timed_out = true}});
  EXPECT_EQ(cache.find(name)->proof.reason, "slow");
  options.prover.timeout *= 2;
  EXPECT_FALSE(cache.find(name));
}

}  // namespace
}  // namespace assay
