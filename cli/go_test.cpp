// `assay fuzz --go`, and the Go programs of `assay prove --goroot`, with Debian's Go 1.19.
#include <gtest/gtest.h>

#include "cli/shell_test.h"

namespace assay {
namespace {

class GoCommands : public ShellTest {
 protected:
  // The build cache is the user's own, so that the standard packages are built once for all the tests.
  Result with_go(const std::string& command) const {
    return shell("mkdir -p tmp; export GOCACHE=~/.cache/go-build TMPDIR=$PWD/tmp go=/usr/lib/go-1.19; " + command);
  }
};

TEST_F(GoCommands, RefusesWhatItCannotTest) {
  expect_refusal("assay fuzz --go corpus", "is not a Go tree");
  expect_refusal("mkdir old; echo go1.14.2 >old/VERSION; assay fuzz --go old", "Go 1.15 and later");
  expect_refusal("mkdir bare; echo go1.22.1 >bare/VERSION; assay fuzz --go bare", "has no toolchain");
  expect_refusal("assay fuzz --go /usr/lib/go-1.19 --targets wasm", "is not a GOARCH");
  expect_refusal("assay fuzz --go /usr/lib/go-1.19 --rules corpus/rules/refuted.rules", "--rules is for");
}

TEST_F(GoCommands, ACampaignSavesCasesThatFailByThemselves) {
  const Result result = with_go(
      "assay fuzz --go $go --targets s390x --seed 1 --count 3000 --stop-on-finding --jobs 1 --out found --json");
  ASSERT_EQ(result.status, 1) << result.error;
  EXPECT_NE(result.out.find("\"target\":\"s390x\""), std::string::npos) << result.out;
  EXPECT_EQ(with_go("ls -A tmp").out, "");
  EXPECT_EQ(with_go("test -s found/findings/*/case.ssa && $go/bin/gofmt -l found 2>&1 || echo none").out, "");
  EXPECT_LE(std::stoi(with_go("cat found/findings/*/case.go | wc -l").out), 25);
  EXPECT_EQ(with_go("assay report found").status, 1);
  // Once the case is right, the finding is fixed.
  EXPECT_EQ(with_go("printf 'package main\\nfunc main() { println(\"got 1 want 1\") }\\n' | tee "
                    "found/findings/*/case.go; assay report found")
                .status,
            0);
}

TEST_F(GoCommands, ARefutedRuleIsTriedInGo) {
  // The double shift is wrong for a count of 0.
  const std::string line =
      "$(grep -n 'SHRDQ lo hi bits' $go/src/cmd/compile/internal/ssa/gen/AMD64.rules | head -1 | cut -d: -f1)";
  const Result result = with_go("assay prove --goroot $go --set AMD64:" + line);
  EXPECT_EQ(result.status, 1) << result.error;
  EXPECT_NE(result.out.find("confirmed: Go prints "), std::string::npos) << result.out;
  const std::string shown =
      with_go("$go/bin/go run assay-out/counterexamples/*.go 2>&1 | awk '{ print $1, $3, $2 != $4 }'").out;
  EXPECT_EQ(shown, "got want 1\n");

  const Result bare =
      with_go("mkdir bare; ln -s $go/VERSION $go/src bare; assay prove --json --goroot bare --set AMD64:" + line);
  EXPECT_NE(bare.out.find("\"confirmed\":false,\"confirmation\":\"not tried in Go: the tree has no toolchain\""),
            std::string::npos)
      << bare.out;
}

}  // namespace
}  // namespace assay
