// A slip on the command line costs no file and no work, and never passes for a clean result.
#include "cli/shell_test.h"

namespace assay {
namespace {

const std::string successor = R"(func successor(x int32) int32
  b1:
    v1 = InitMem <mem>
    v2 = Arg <int32> {x}
    v3 = Com32 <int32> v2
    v4 = Neg32 <int32> v3
    v5 = MakeResult <int32,mem> v4 v1
    Ret v5
)";
const std::string right_rule = "(Neg32 (Com32 x)) => (Add32 x (Const32 <v.Type> [1]))\n";

class Mistakes : public ShellTest {
 protected:
  void SetUp() override {
    ShellTest::SetUp();
    write("a.ssa", successor);
    write("b.ssa", successor);
    write("right.rules", right_rule);
  }
};

TEST_F(Mistakes, AnOptionNeedsItsValue) {
  expect_refusal("assay prove --goroot \"$UNSET\" --set word", "--goroot: the value is empty");
  expect_refusal("assay fuzz --count 1 --go ''", "--go: the value is empty");
  expect_refusal("assay validate a.ssa --out ''", "--out: the value is empty");
  expect_refusal("assay compile a.ssa --target arm -o ''", "--output: the value is empty");
  expect_refusal("assay check a.ssa --junit --json", "--junit: a value must come before `--json`");
  expect_refusal("assay compile a.ssa --target arm -o -", "/dev/stdout");
  expect_refusal("assay chek a.ssa", "there is no command `chek`");
}

TEST_F(Mistakes, NoOutputTakesThePlaceOfAnotherFile) {
  shell("cp a.ssa plain; ln -s plain link; echo old > kept; chmod a-w kept; echo '{\"findings\": []}' > known");
  expect_refusal("assay check --html *.ssa", "a.ssa: this would overwrite a source file (given to --html)");
  expect_refusal("assay prove --junit right.rules", "would overwrite a source file");
  expect_refusal("assay validate plain --sarif link", "would overwrite the input");
  expect_refusal("assay check a.ssa --baseline known --junit ./known", "would overwrite the input");
  expect_refusal("assay reduce a.ssa --rules right.rules -o right.rules", "would overwrite the input");
  expect_refusal("assay compile a.ssa --target arm -o new --html ./new", "writes this file too");
  expect_refusal("assay compile a.ssa --target arm -o kept", "kept: the file is read-only");
  EXPECT_EQ(read("a.ssa"), successor);
  EXPECT_EQ(read("plain"), successor);
  EXPECT_EQ(read("right.rules"), right_rule);
  EXPECT_EQ(read("kept"), "old\n");
}

TEST_F(Mistakes, OutputsThatLoseNothingAreWritten) {
  const Result result = shell(R"(set -e
      for time in first second; do assay compile a.ssa --target arm -o arm; done
      assay check a.ssa --targets amd64 --junit new/folder/report.xml --sarif /dev/stdout --html /dev/stdout | cat
      assay reduce a.ssa -o b.ssa -- true; assay reduce a.ssa -o a.ssa -- true)");
  EXPECT_EQ(result.status, 0) << result.error;
  EXPECT_NE(read("new/folder/report.xml").find("<testsuite"), std::string::npos);
  EXPECT_NE(result.out.find("<!DOCTYPE html>"), std::string::npos);
  EXPECT_LT(read("a.ssa").size(), successor.size());
  EXPECT_EQ(read("a.ssa"), read("b.ssa"));
}

TEST_F(Mistakes, AnOutputThatCannotBeWrittenIsRefusedBeforeTheWork) {
  for (const std::string command : {"fuzz --count 1 --junit a.ssa/x/report.xml", "prove right.rules --out a.ssa",
                                    "validate a.ssa --out a.ssa/x", "mutate --count 1 --out a.ssa"}) {
    expect_refusal("assay " + command, "Not a directory (given to --");
    EXPECT_EQ(read("out"), "") << command;
  }
  expect_refusal("assay check a.ssa --html .", "Is a directory (given to --html)");
}

TEST_F(Mistakes, ARuleThatWasNotTestedIsNamed) {
  write("idle.rules", right_rule + "(Add32 x (Const64 [0])) => x\n(Add16 x (Const64 [0])) => x\n");
  write("none.rules", "// " + right_rule);
  for (const std::string command : {"assay check a.ssa", "assay fuzz --count 20 --seed 1"}) {
    const Result result = shell(command + " --targets amd64 --rules idle.rules --rules none.rules");
    EXPECT_EQ(result.status, 0) << result.out;
    EXPECT_EQ(result.error,
              "warning: idle.rules:2: this rule never fired, so it was not tested; nor were 1 more, which "
              "--rule-counts lists\nwarning: none.rules: the file has no rule\n");
    EXPECT_EQ(shell(command + " --targets amd64 --rules right.rules").error, "");
  }
  EXPECT_EQ(shell("assay prove right.rules none.rules").error, "warning: none.rules: the file has no rule\n");
  expect_refusal("assay run a.ssa 'successor(1)' --rules right.rules", "--rules needs --target");
  expect_refusal("echo '(Frob32 x) => x' > odd.rules; assay check a.ssa --rules odd.rules",
                 "odd.rules:1:1: this rule uses something unknown or unsupported: the op Frob32");
}

TEST_F(Mistakes, TargetsAreNamedAlikeInEveryCommand) {
  EXPECT_TRUE(shell("assay check a.ssa --targets all").out.starts_with("1 function, 6 checks"));
  EXPECT_TRUE(shell("assay check a.ssa --target mips").out.starts_with("1 function, 1 check "));
  EXPECT_EQ(shell("assay completion bash | grep -e '--[a-z]*,'").out, "");
}

TEST_F(Mistakes, AFolderOfFindingsCanBeChecked) {
  write("ill.rules", "(Neg32 x) => (Neg64 x)\n");
  ASSERT_EQ(shell("assay check a.ssa --targets amd64 --rules ill.rules --out d").status, 1);
  ASSERT_EQ(shell("assay check d/findings/*/after.ssa").status, 2);
  const Result result = shell("assay check d --targets amd64");
  EXPECT_EQ(result.status, 0) << result.error;
}

TEST_F(Mistakes, ACheckoutOfGoIsAGoTree) {
  const Result result = shell(R"(mkdir tree; ln -s /usr/lib/go-1.19/src tree/src
      printf 'devel go1.19-0123abcd Mon Aug 1 2022' > tree/VERSION.cache
      assay prove right.rules --goroot tree)");
  EXPECT_TRUE(result.out.ends_with("\n1 rule: 1 proved\n")) << result.out << result.error;
}

}  // namespace
}  // namespace assay
