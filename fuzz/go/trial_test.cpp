// Batches, reduction and stand-alone cases, against faults that Debian's Go 1.19 really has.
#include "fuzz/go/trial.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "backend/ir/text.h"
#include "fuzz/campaign/triage.h"
#include "fuzz/gen/generator.h"
#include "fuzz/go/case_writer.h"
#include "fuzz/go/causes.h"
#include "fuzz/go/debian_go_test.h"
#include "fuzz/go/go_case.h"

namespace assay {
namespace {

using Kind = Finding::Kind;

// A function of x that ends in the given lines, the last of which defines v9.
std::string function_with(const std::string& lines, const std::string& input = "5") {
  return R"(
var g uint64 = 7
func f(x uint64) uint64
  b1:
    v1 = InitMem <mem>
    v2 = Arg <uint64> {x}
    v3 = SB <uintptr>
    v4 = Addr <*uint64> {g} v3
    v5 = Load <uint64> v4 v1
    )" + lines +
         R"(
    v10 = MakeResult <uint64,mem> v9 v1
    Ret v10
run f()" +
         input + ")\n";
}

// Go 1.19 makes this a double shift, which gives only x when the count is 0.
std::string double_shift(const std::string& last_op) {
  return R"(
func f(x uint64, y uint64, n uint64) uint64
  b1:
    v1 = InitMem <mem>
    v2 = Arg <uint64> {x}
    v3 = Arg <uint64> {y}
    v4 = Arg <uint64> {n}
    v5 = Const64 <uint64> [63]
    v6 = And64 <uint64> v4 v5
    v7 = Neg64 <uint64> v4
    v8 = And64 <uint64> v7 v5
    v9 = Rsh64Ux64 <uint64> v2 v6
    v10 = Lsh64x64 <uint64> v3 v8
    v11 = Or64 <uint64> v9 v10
    v12 = )" +
         last_op + R"( <uint64> v11 v3
    v13 = MakeResult <uint64,mem> v12 v1
    Ret v13
run f(3, 4, 0)
)";
}

TEST(GoTrials, ARefusalHidesNothingElseOfItsBatch) {
  const GoPlatform& platform = debian_go("amd64");
  SpecimenMaker maker(platform.target);
  const Specimen right = maker.parse(function_with("v9 = Add64 <uint64> v2 v5"));
  const Specimen refused{
      parse_module({"huge.ssa", "func f(x [600000000]uint8, y [600000000]uint8)\nb1:\nv1 = InitMem <mem>\nRet v1"})};
  Specimen wrong = maker.parse(function_with("v9 = Sub64 <uint64> v2 v5"));
  wrong.lines = right.lines;
  const auto failures = run_trials(platform, std::vector<Trial>{{&refused, {}}, {&right, {}}, {&wrong, {}}});
  ASSERT_TRUE(failures[0] && failures[2]);
  EXPECT_EQ(failures[0]->kind, Kind::Crash);
  EXPECT_TRUE(crash_signature(failures[0]->message).starts_with("stack frame too large")) << failures[0]->message;
  EXPECT_FALSE(failures[1]);
  EXPECT_EQ(failures[2]->kind, Kind::Miscompile);
}

TEST(GoTrials, AFaultOrAHangHidesNothingElseOfItsBatch) {
  const GoPlatform& platform = debian_go("amd64");
  SpecimenMaker maker(platform.target);
  const std::string plain = function_with("v9 = Add64 <uint64> v2 v5");
  const Specimen right = maker.parse(plain), also_right = maker.parse(plain);
  const Specimen faults{
      parse_module({"faults.ssa", function_with("v6 = OffPtr <*uint64> [2000000000] v4\nv9 = Load <uint64> v6 v1")}),
      right.lines};
  const Specimen hangs{
      parse_module({"hangs.ssa", "func f()\nb1:\nv1 = InitMem <mem>\nPlain -> b2\nb2: <- b1 b2\nPlain -> b2\nrun f()"}),
      right.lines};
  const auto failures =
      run_trials(platform, std::vector<Trial>{{&right, {}}, {&faults, {}}, {&hangs, {}}, {&also_right, {}}});
  ASSERT_TRUE(failures[1] && failures[2]);
  EXPECT_EQ(failures[1]->kind, Kind::Fault);
  EXPECT_EQ(failures[2]->kind, Kind::Hang);
  EXPECT_FALSE(failures[0] || failures[3]);
}

TEST(GoTrials, ARunThatLeavesItsObjectIsNotTried) {
  SpecimenMaker maker(debian_go("amd64").target);
  const auto runs_by_way_of = [&](int offset) {
    const std::string lines = fmt::format(
        "v6 = OffPtr <*uint64> [{}] v4\nv7 = OffPtr <*uint64> [{}] v6\nv9 = Load <uint64> v7 v1", offset, -offset);
    return maker.parse(function_with(lines)).lines.size();
  };
  EXPECT_EQ(runs_by_way_of(4), 1);
  EXPECT_EQ(runs_by_way_of(-1), 0);
  EXPECT_EQ(runs_by_way_of(16), 0);
}

TEST(GoTrials, ARunThatShowsAStringWithoutItsBytesIsNotTried) {
  SpecimenMaker maker(debian_go("amd64").target);
  const Specimen specimen = maker.parse(R"(
func f(p *uint8, n int) string
  b1:
    v1 = InitMem <mem>
    v2 = Arg <*uint8> {p}
    v3 = Arg <int> {n}
    v4 = StringMake <string> v2 v3
    v5 = MakeResult <string,mem> v4 v1
    Ret v5
run f(nil, 1)
run f(nil, 0)
run f(new(65), 1)
)");
  EXPECT_EQ(specimen.lines.size(), 2);
}

TEST(GoTrials, ANilDereferenceOn386IsNoFinding) {
  const GoPlatform& platform = debian_go("386");
  const Specimen specimen = SpecimenMaker(platform).parse(R"(
func f(p *int32)
  b1:
    v1 = InitMem <mem>
    v2 = Arg <*int32> {p}
    v3 = NilCheck <*int32> v2 v1
    Ret v1
run f(new(1))
run f(nil)
)");
  EXPECT_EQ(specimen.lines.size(), platform.survives_faults() ? 2 : 1);
  EXPECT_FALSE(run_trials(platform, std::array{Trial{&specimen, {}}})[0]);
}

TEST(GoTrials, CrashesOfOneCauseHaveOneSignature) {
  EXPECT_EQ(crash_signature("p0.go:7:2: internal compiler error: 'f1_2': not lowered: v9 = Add8 <int8> v1 v2"),
            crash_signature("p3.go:90:1: internal compiler error: 'g_7': not lowered: v12 = Sub8 <uint8> v4 v2"));
  EXPECT_NE(crash_signature("p0.go:7:2: internal compiler error: 'f': not lowered: v9"),
            crash_signature("p0.go:7:2: internal compiler error: 'f': value v9 is unevaluated"));
}

TEST(GoCases, EveryProbeOfARightProgramIsRight) {
  const GoPlatform& platform = debian_go("amd64");
  SpecimenMaker maker(platform.target);
  Generator generator({.size = 60});
  for (uint64_t index = 0; index < 16; ++index) {
    Module module;
    generator.generate(3, index, module);
    const Specimen specimen = maker.parse(with_one_run(module, 0));
    ASSERT_EQ(specimen.lines.size(), 1);
    const std::string source = write_go_case(*specimen.module, platform.target, {.reflects = index % 4 == 0});
    const std::optional<Symptom> symptom = find_symptom(platform, source, {});
    EXPECT_FALSE(symptom) << symptom->got << " for " << symptom->want << " in\n" << source;
  }
}

TEST(GoCauses, AFailureIsReducedAndBlamedAndItsRepeatIsKnown) {
  const GoPlatform& platform = debian_go("amd64");
  SpecimenMaker maker(platform.target);
  const Specimen first = maker.parse(double_shift("Add64")), second = maker.parse(double_shift("Xor64"));
  const std::vector<Trial> trials = {{&first, {}}, {&second, {}}};
  const auto failures = run_trials(platform, trials);
  ASSERT_TRUE(failures[0] && failures[1]);

  size_t reductions = 0;
  const auto count_reduction = [&](const GoPlatform&, const Trial&, const RuleTest&) {
    ++reductions;
    return std::nullopt;
  };
  GoCauses causes(platform.toolchain, count_reduction);
  std::vector<GoSuspect> suspects = {{&platform, trials[0], *failures[0]}, {&platform, trials[1], *failures[1]}};
  Finding finding, repeat;
  causes.examine(suspects, finding);
  causes.examine(std::span(suspects).subspan(1), repeat);
  EXPECT_EQ(repeat.cause, finding.cause);
  EXPECT_EQ(reductions, 1);
  EXPECT_LT(finding.values, finding.original_values);
  EXPECT_LE(std::ranges::count(finding.case_text, '\n'), 25) << finding.case_text;
  EXPECT_EQ(platform.toolchain.formatted(finding.case_text), finding.case_text);
  EXPECT_TRUE(find_symptom(platform, finding.case_text, {}));

  GoCauses resumed(platform.toolchain, count_reduction);
  resumed.remember(platform.arch, finding);
  GoSuspect later{&platform, trials[1], *failures[1]};
  resumed.examine({&later, 1}, repeat = {});
  EXPECT_EQ(repeat.cause, finding.cause);
  EXPECT_EQ(reductions, 1);

  // Though its program comes first, the repeat has no case to replace the saved one with.
  Triage triage({});
  finding.order = 9;
  triage.adopt(finding);
  EXPECT_EQ(triage.report({1, repeat}).case_text, finding.case_text);
}

TEST(GoCauses, AShapeIsCutOnlyFromProgramsThatHaveIt) {
  const Target& target = debian_go("amd64").target;
  const std::string doubled = "v6 = Add64 <uint64> v2 v2\n";
  const Shape shape(*parse_module({"known.ssa", function_with(doubled + "v9 = Lsh64x64 <uint64> v6 v5")}), 8);
  const std::string cut =
      shape.cut_from(function_with(doubled + "v7 = Lsh64x64 <uint64> v6 v2\nv9 = Mul64 <uint64> v7 v5"), target);
  EXPECT_EQ(cut.find("Lsh"), std::string::npos) << cut;
  EXPECT_NE(cut.find("Mul64"), std::string::npos) << cut;
  EXPECT_NE(cut.find("320"), std::string::npos) << cut;
  EXPECT_EQ(shape.cut_from(function_with("v6 = Lsh64x64 <uint64> v2 v2\nv9 = Add64 <uint64> v6 v5"), target), "");
}

}  // namespace
}  // namespace assay
