// `assay fuzz --go`, and the Go programs of `assay prove --goroot`, with Debian's Go 1.19.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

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
      "assay fuzz --go $go --targets amd64 --seed 1 --count 5000 --stop-on-finding --jobs 1 --out found --json "
      ">report");
  ASSERT_EQ(result.status, 1) << result.error;
  EXPECT_EQ(with_go("ls -A tmp").out, "");
  EXPECT_EQ(with_go("test -s found/findings/*/case.ssa && $go/bin/gofmt -l found 2>&1 || echo none").out, "");
  EXPECT_LE(std::stoi(with_go("cat found/findings/*/case.go | wc -l").out), 25);
  const std::string replay = nlohmann::json::parse(read("report"))["findings"][0]["replay"];
  EXPECT_EQ(with_go(replay + " 2>&1 | awk '{ print $1, $3, $2 != $4 }'").out, "got want 1\n") << replay;
  EXPECT_EQ(with_go("assay report found").status, 1);
  // Once the case is right, the finding is fixed.
  EXPECT_EQ(with_go("printf 'package main\\nfunc main() { println(\"got 1 want 1\") }\\n' | tee "
                    "found/findings/*/case.go; assay report found")
                .status,
            0);
}

TEST_F(GoCommands, AResumedCampaignGoesOnWithItsOwnToolchain) {
  with_go("assay fuzz --go $go --targets amd64 --no-rule-direction --seed 1 --count 10 --out kept");
  const Result result = with_go("assay fuzz --count 30 --out kept --json");
  EXPECT_NE(result.error.find("10 functions of seed 1 are already checked"), std::string::npos) << result.error;
  EXPECT_EQ(nlohmann::json::parse(result.out)["targets"], nlohmann::json({{"amd64", 30}}));
}

TEST_F(GoCommands, ACountStartsAgainForARebuiltOrRetunedCompiler) {
  with_go(
      "mkdir -p tree/pkg; ln -s $go/{VERSION,bin,src} tree; ln -s $go/pkg/{include,linux_*} tree/pkg; "
      "cp -rL $go/pkg/tool tree/pkg");
  const auto note = [&](const std::string& before) {
    return with_go(before + " assay fuzz --go tree --targets amd64 --no-rule-direction --seed 1 --count 2 --out kept")
        .error;
  };
  note("");
  EXPECT_NE(note("").find("already checked"), std::string::npos);
  EXPECT_NE(note("echo | tee -a tree/pkg/tool/*/compile;").find("starting again"), std::string::npos);
  EXPECT_NE(note("GOMIPS=softfloat").find("starting again"), std::string::npos);
}

TEST_F(GoCommands, ARefutedRuleIsTriedInGo) {
  // The double shift is wrong for a count of 0.
  const Result result = with_go("assay prove --goroot $go --set AMD64:967");
  EXPECT_EQ(result.status, 1) << result.error;
  EXPECT_NE(result.out.find("confirmed: Go prints "), std::string::npos) << result.out;
  const std::string shown =
      with_go("$go/bin/go run assay-out/counterexamples/AMD64-967.go 2>&1 | awk '{ print $1, $3, $2 != $4 }'").out;
  EXPECT_EQ(shown, "got want 1\n");

  const Result bare =
      with_go("mkdir bare; ln -s $go/VERSION $go/src bare; assay prove --json --goroot bare --set AMD64:967");
  EXPECT_NE(bare.out.find("\"confirmed\":false,\"confirmation\":\"not tried in Go: the tree has no toolchain\""),
            std::string::npos)
      << bare.out;
}

}  // namespace
}  // namespace assay
