// Faults planted in the real dumps of Debian's Go 1.19: each must be laid at its pass's door.
#include "fuzz/go/pass_blame.h"

#include <absl/strings/string_view.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <regex>

#include "fuzz/gen/generator.h"
#include "fuzz/go/debian_go_test.h"
#include "fuzz/go/pass_dumps.h"

namespace assay {
namespace {

struct Compiled {
  Compiled() { dumps.dump(dumps.facts().compiled); }

  const GoPlatform& go = debian_go("amd64");
  godump::GoTarget target{go.toolchain.goroot(), "AMD64", "amd64"};
  GoPassDumps dumps{go.toolchain, go.arch, "corpus/go_passes/samples.go", {}};
};

// The verdict on the pass, once the first match of the pattern in its dump has been replaced.
StepRecord with_fault(const std::string& function, const std::string& pass, const std::string& pattern,
                      const std::string& replacement) {
  static const Compiled compiled;
  std::vector<godump::PassDump> dumps = compiled.dumps.read(function);
  const auto last = std::ranges::find(dumps, pass, &godump::PassDump::pass);
  if (last == dumps.end()) throw std::logic_error("no dump follows " + pass);
  dumps.erase(last + 1, dumps.end());
  std::string& text = dumps.back().text;
  EXPECT_TRUE(std::regex_search(text, std::regex(pattern))) << text;
  text = std::regex_replace(text, std::regex(pattern), replacement, std::regex_constants::format_first_only);

  const std::vector<StepRecord> steps = validate_dumps(
      compiled.target, compiled.dumps.facts(), function, dumps,
      {.add_tests = [](const Function& f, std::vector<Run>& runs) { add_boundary_runs(f, 0, 64, runs); }});
  for (const StepRecord& step : std::span(steps).first(steps.size() - 1)) {
    EXPECT_EQ(step.verdict, StepVerdict::Proved) << to_text(step);
  }
  EXPECT_EQ(steps.back().pass, pass);
  return steps.back();
}

void expect(const StepRecord& step, StepVerdict verdict, const std::string& words) {
  EXPECT_EQ(step.verdict, verdict) << to_text(step);
  EXPECT_NE(to_text(step).find(words), std::string::npos) << to_text(step);
}

using enum StepVerdict;

TEST(GoPassFaults, TheSolverFindsAnInputThatNoTestWould) {
  expect(with_fault("Needle", "opt", "\\[1311768465173141113\\]", "[1311768465173141112]"), Refuted, "expected true");
}

TEST(GoPassFaults, InALoop) {
  expect(with_fault("Sum", "prove", "SignExt32to64", "ZeroExt32to64"), Refuted, "Sum([]int32{");
}

TEST(GoPassFaults, AnArgumentFromTheWrongRegister) {
  expect(with_fault("Subtract", "expand calls", "(\\{y\\+0\\}) \\[1\\]", "$1 [0]"), Refuted, "got 0");
}

TEST(GoPassFaults, AResultFromTheWrongPlaceOnTheStack) {
  expect(with_fault("Pass", "expand calls", "(OffPtr <\\*\\[2\\]int32>) \\[24\\]", "$1 [16]"), Refuted, "Pass(Wide{");
}

TEST(GoPassFaults, ABoundsPanicThatPrintsOtherNumbers) {
  expect(with_fault("Index", "lower", "(PanicBoundsC <mem> \\[0\\]) (v\\d+) (v\\d+)", "$1 $3 $2"), Refuted,
         "panicBounds");
}

TEST(GoPassFaults, AJumpTableOutOfOrder) {
  expect(with_fault("Choose", "lower", "(JUMPTABLE.*->) (b\\d+) (b\\d+)", "$1 $3 $2"), Refuted,
         "Choose(0): expected 5, got 9");
}

TEST(GoPassFaults, OneOfTwoNamesakesReadForTheOther) {
  expect(with_fault("Bits", "number lines", "(Load <uint64>) (v\\d+)([^]*Load <uint64>) v\\d+", "$1 $2$3 $2"), Refuted,
         "got 0");
}

TEST(GoPassFaults, ANilCheckMayGoOnlyIfAnAccessFaults) {
  expect(with_fault("(*Node).Value", "late nilcheck", "MOVQload", "$&"), Proved, "(changed");
  expect(with_fault("Far", "late nilcheck", ".*LoweredNilCheck.*\n", ""), Refuted, "Far(nil): expected panic(nil)");
}

TEST(GoPassFaults, ALoadScheduledAfterAStore) {
  expect(with_fault("Swap", "schedule", "(.*MOVQload.*\n)(.*MOVQstore.*\n)", "$2$1"), Refuted, "Swap(new(");
}

TEST(GoPassFaults, FlagsClobberedBeforeTheirUse) {
  expect(with_fault("Larger", "flagalloc", ".*CMPQ <flags> (v\\d+).*\n", "$&    v900 = NEGQ <int> $1\n"), Refuted,
         "Larger(");
}

TEST(GoPassFaults, ARegisterThatIsStillInUse) {
  expect(with_fault("Mix", "regalloc", "(XORQ <int64>) (v\\d+) (v\\d+) : BX(\n.*MULQ.*) : BX", "$1 $3 $2 : AX$4 : AX"),
         Refuted, "Mix(");
}

TEST(GoPassFaults, ARegisterThatTheOpCannotTake) {
  expect(with_fault("Subtract", "regalloc", "(SUBQ.*) : AX", "$1 : CX"), Unknown, "a register that SUBQ cannot take");
}

// No run shows it, since the interpreter has no collector.
TEST(GoPassFaults, AMissingBarrierIsNotProved) {
  expect(with_fault("Link", "writebarrier", "WB <mem> \\{runtime.gcWriteBarrier\\}", "Store <mem> {*Node}"), Unknown,
         "is logged");
}

TEST(GoPassBlame, NamesAPassThatCannotBeTurnedOff) {
  const GoPlatform& platform = debian_go("amd64");
  const std::string program = "package p\nfunc F(lo, hi uint64, n uint) uint64 { return lo>>(n&63) | hi<<(-n&63) }\n";
  EXPECT_EQ(blame_go_pass(platform, program, {}), "lower");
  EXPECT_EQ(blame_go_pass(platform, "package p\nfunc F(x int) int { return 3 * x }\n", {}), "");
}

TEST(GoToolchains, BuildTheirListerOnce) {
  const GoToolchain& go = debian_go("amd64").toolchain;
  const std::string program = go.declarations_program();
  const auto built = std::filesystem::last_write_time(program);
  const GoPassDumps dumps(go, debian_go("amd64").arch, "corpus/go_passes/samples.go", {});
  EXPECT_EQ(go.declarations_program(), program);
  EXPECT_EQ(std::filesystem::last_write_time(program), built);
}

TEST(GoToolchains, HaveACacheOfTheirOwnOnlyIfTheUsersCannotBeWritten) {
  const TemporaryFolder folder("assay-test");
  const auto cache_given = [&](const std::string& setting) {
    setenv("GOCACHE", setting.c_str(), 1);
    const GoToolchain go("/usr/lib/go-1.19");
    return go.run(folder.path(), {go.go_command(), "env", "GOCACHE"}, {}, 60).output;
  };
  const std::string before(absl::NullSafeStringView(std::getenv("GOCACHE")));
  EXPECT_EQ(cache_given(folder.path() + "/new"), folder.path() + "/new\n");
  for (const char* useless : {"off", "/dev/null/cache"})
    EXPECT_NE(cache_given(useless).find("/assay-go-"), std::string::npos) << useless;
  setenv("GOCACHE", before.c_str(), 1);
}

TEST(GoPassFaults, WhatHasNoModelIsNamed) {
  expect(with_fault("Subtract", "opt", "Sub64", "Frob64"), Unsupported, "the op Frob64");
  expect(with_fault("Subtract", "opt", "Sub64 <int64>", "Sub64 <Mystery>"), Unsupported, "the type Mystery");
  expect(with_fault("Subtract", "opt", "Sub64 <int64>", "Sub64 <string>"), Unsupported, "Sub64 with operands");
  expect(with_fault("Subtract", "opt", "Sub64 <int64>", "Sub64 int64"), Unsupported, "the line `");
  expect(with_fault("Subtract", "opt", " *Ret [^]*", ""), Unsupported, "ends early");
  expect(with_fault("Subtract", "opt", "(Sub64 <int64>) v\\d+", "$1 v999"), Unknown, "v999 is used, and never defined");
}

}  // namespace
}  // namespace assay
