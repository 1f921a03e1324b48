// `assay mutate`, and the files of rules that replace built-in ones, as a user runs them.
#include "cli/shell_test.h"

namespace assay {
namespace {

using Mutate = ShellTest;

TEST_F(Mutate, KillsWrongMutantsOfATargetsRules) {
  const Result result = shell("assay mutate --count 6 --set riscv64/lower --jobs 1");
  EXPECT_EQ(result.status, 0) << result.error;
  EXPECT_TRUE(result.out.starts_with("6 of 6 wrong mutants killed")) << result.out;
}

TEST_F(Mutate, LeavesASurvivorWithACommandThatGoesOn) {
  const Result result = shell("assay mutate --count 1 --set riscv64/lower --jobs 1 --time 1ms");
  EXPECT_NE(result.out.find("0 of 1 wrong mutants killed"), std::string::npos) << result.out << result.error;
  constexpr std::string_view label = "go on: ";
  const size_t start = result.out.find(label);
  ASSERT_NE(start, std::string::npos);
  const std::string line = result.out.substr(start, result.out.find('\n', start) - start);
  const Result found = shell(line.substr(label.size()) + " --count 2000 --jobs 1");
  EXPECT_EQ(found.status, 1) << found.out << found.error;
  EXPECT_NE(found.out.find("backend/target/riscv64/lower.rules:"), std::string::npos) << found.out;
}

TEST_F(Mutate, RefusesWhatItCannotDo) {
  expect_refusal("assay mutate --set nowhere", "no built-in rules are in a folder or file named `nowhere`");
  expect_refusal("assay mutate --count 1 --engine honggfuzz", "honggfuzz");
  expect_refusal(R"(mkdir -p {a,b}/backend/target/mips && touch {a,b}/backend/target/mips/late.rules &&
                    assay gen --rules a/backend/target/mips/late.rules --rules b/backend/target/mips/late.rules)",
                 "two files replace backend/target/mips/late.rules");
}

}  // namespace
}  // namespace assay
