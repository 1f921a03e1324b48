// Batches, reduction and stand-alone cases, against faults that Debian's Go 1.19 really has.
#include "fuzz/go/trial.h"

#include <gtest/gtest.h>

#include "backend/ir/text.h"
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

// An int8 counts from 100 while it is below 120, in steps of 30, and so wraps. Go 1.19 takes it to stay positive.
std::string wrapping_loop(const std::string& result) {
  return R"(
func f(x int32, y int32) int32
  b1:
    v1 = InitMem <mem>
    v2 = Arg <int32> {x}
    v3 = Arg <int32> {y}
    v4 = Const8 <int8> [100]
    v5 = Const8 <int8> [120]
    v6 = Const8 <int8> [30]
    v7 = Const8 <int8> [0]
    v8 = Mul32 <int32> v2 v3
    Plain -> b2
  b2: <- b1 b4
    v9 = Phi <int8> v4 v12
    v10 = Less8 <bool> v9 v5
    If v10 -> b3 b5
  b3: <- b2
    v11 = Less8 <bool> v9 v7
    If v11 -> b6 b4
  b4: <- b3
    v12 = Add8 <int8> v9 v6
    Plain -> b2
  b5: <- b2
    v13 = MakeResult <int32,mem> v8 v1
    Ret v13
  b6: <- b3
    v14 = )" +
         result + R"( <int32> v8 v2
    v15 = MakeResult <int32,mem> v14 v1
    Ret v15
run f(3, 4)
)";
}

TEST(GoTrials, ARefusalHidesNothingElseOfItsBatch) {
  const GoPlatform& platform = debian_go("s390x");
  SpecimenMaker maker(platform.target);
  const Specimen right = maker.parse(function_with("v9 = Add64 <uint64> v2 v5"));
  const Specimen refused = maker.parse(function_with("v9 = Bswap64 <uint64> v5"));
  Specimen wrong = maker.parse(function_with("v9 = Sub64 <uint64> v2 v5"));
  wrong.lines = right.lines;
  const auto failures = run_trials(platform, std::vector<Trial>{{&refused, {}}, {&right, {}}, {&wrong, {}}});
  ASSERT_TRUE(failures[0] && failures[2]);
  EXPECT_EQ(failures[0]->kind, Kind::Crash);
  EXPECT_TRUE(crash_signature(failures[0]->message).starts_with("illegal combination")) << failures[0]->message;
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
    const std::string source = write_go_case(*specimen.module, platform.target, {.reflects = index % 4 == 0});
    const std::optional<Symptom> symptom = find_symptom(platform, source, {});
    EXPECT_FALSE(symptom) << symptom->got << " for " << symptom->want << " in\n" << source;
  }
}

TEST(GoCauses, AFailureIsReducedAndBlamedAndItsRepeatIsKnown) {
  const GoPlatform& platform = debian_go("amd64");
  SpecimenMaker maker(platform.target);
  const Specimen first = maker.parse(wrapping_loop("Add32")), second = maker.parse(wrapping_loop("Xor32"));
  const std::vector<Trial> trials = {{&first, {}}, {&second, {}}, {&first, unoptimised_flags()}};
  const auto failures = run_trials(platform, trials);
  ASSERT_TRUE(failures[0] && failures[1]);
  EXPECT_FALSE(failures[2]);

  size_t reductions = 0;
  GoCauses causes(platform.toolchain, [&](const GoPlatform&, const Trial&) {
    ++reductions;
    return std::nullopt;
  });
  std::vector<GoSuspect> suspects = {{&platform, trials[0], *failures[0]}, {&platform, trials[1], *failures[1]}};
  Finding finding, repeat;
  causes.examine(suspects, finding);
  causes.examine(std::span(suspects).subspan(1), repeat);
  EXPECT_EQ(finding.pass, "prove");
  EXPECT_EQ(repeat.cause, finding.cause);
  EXPECT_EQ(reductions, 1);
  EXPECT_LT(finding.values, finding.original_values);
  EXPECT_LE(std::ranges::count(finding.case_text, '\n'), 25) << finding.case_text;
  EXPECT_EQ(platform.toolchain.formatted(finding.case_text), finding.case_text);
  EXPECT_TRUE(find_symptom(platform, finding.case_text, {}));
  EXPECT_FALSE(find_symptom(platform, finding.case_text, unoptimised_flags()));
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
