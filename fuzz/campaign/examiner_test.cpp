// Shuffled compilations replay, location lists are checked, and a finding names the rule and shows the guilty pass.
#include "fuzz/campaign/examiner.h"

#include <gtest/gtest.h>

#include "backend/ir/text.h"
#include "fuzz/gen/generator.h"
#include "oracle/validate/allocation_lists.h"

namespace assay {
namespace {

std::vector<uint8_t> code_of(const Module& module, const Subject& subject) {
  Compiler compiler(subject.target, subject.rules);
  MachineCode code;
  Scrutiny().compile(compiler, *module.functions()[0], code, true);
  return code.bytes;
}

TEST(Shuffles, ChangeTheCodeAndTravelInTheText) {
  const Subject subject(find_target("arm"), {});
  Generator generator({});
  int changed = 0;
  for (uint64_t index = 0; index < 40; ++index) {
    Module generated;
    generator.generate(3, index, generated);
    const std::string text = to_string(generated);
    const auto shuffled = parse_module({"case.ssa", "shuffle " + std::to_string(index + 1) + "\n" + text});
    const auto reread = parse_module({"case.ssa", to_string(*shuffled)});
    EXPECT_EQ(reread->shuffle, index + 1);
    EXPECT_EQ(code_of(*shuffled, subject), code_of(*reread, subject));
    changed += code_of(*shuffled, subject) != code_of(*parse_module({"case.ssa", text}), subject);
  }
  EXPECT_GT(changed, 35);
  EXPECT_THROW(parse_module({"case.ssa", "shuffle 1\nshuffle 2\n"}), InputError);
  EXPECT_THROW(parse_module({"case.ssa", "shuffle often\n"}), InputError);
}

TEST(Shuffles, SomeLeaveOutOptionalPassesAndRules) {
  const Subject subject(find_target("amd64"), {});
  Compiler compiler(subject.target, subject.rules);
  const auto module = parse_module({"case.ssa", R"(func f(a int64) int64
  b1:
    v1 = InitMem <mem>
    v2 = Arg <int64> {a}
    v3 = Sub64 <int64> v2 v2
    v4 = MakeResult <int64,mem> v3 v1
    Ret v4
)"});
  int with_all_passes = 0, with_the_rule = 0;
  for (module->shuffle = 1; module->shuffle <= 80; ++module->shuffle) {
    size_t passes = 0;
    CompileOptions options;
    options.after_pass = [&](const PassInfo& pass, const Function& f) {
      ++passes;
      if (pass.name == "opt") with_the_rule += to_string(f).find("Sub64") == std::string::npos;
    };
    compiler.run_passes(*module->functions()[0], options);
    with_all_passes += passes == pipeline().size();
  }
  EXPECT_GE(with_all_passes, 40);
  EXPECT_LT(with_all_passes, 60);
  EXPECT_GT(with_the_rule, 50);
  EXPECT_LT(with_the_rule, 80);
}

// Lowering has left `wide` on a narrower value, and `narrow` on a wider one.
const char* const spilled = R"(target s390x
func g()
func f(x uint8, y int64)
  stage allocated
  slot s0 uint8
  slot s1 int64
  b1:
    v2 = ArgIntReg <uint8> [0] : R2 (wide[int64])
    v3 = ArgIntReg <int64> [1] : R3 (narrow[int16])
    v1 = InitMem <mem>
    v4 = StoreReg <uint8> v2 : s0 (wide[int64])
    v5 = StoreReg <int64> v3 : s1 (narrow[int16])
    v6 = StaticCall <mem> {g} v1
    v7 = SelectN <mem> [0] v6
    v8 = MakeResult <mem> v7
    Ret v8
)";

TEST(LocationLists, AWrongPlaceOrRangeIsCaught) {
  const auto module = parse_module({"test.ssa", spilled});
  const Subject subject(*module->target, {});
  Compiler compiler(subject.target, subject.rules);
  MachineCode code;
  Scrutiny().compile(compiler, *module->functions()[0], code, true);
  const Function& f = compiler.function();
  const FunctionDebug right = describe_for_debugger(f, code);
  ASSERT_EQ(right.variables.size(), 2);
  ASSERT_EQ(right.variables[0].ranges.size(), 1);  // Its slot is too narrow to show.
  ASSERT_EQ(right.variables[1].ranges.size(), 2);

  const auto expect_caught = [&](const auto& damage) {
    FunctionDebug debug = right;
    damage(debug.variables[0].ranges, debug.variables[1].ranges);
    EXPECT_THROW(check_location_lists(f, code, debug), CompilerFault);
  };
  expect_caught([](auto& wide, auto&) { ++wide[0].pieces[0].reg; });
  expect_caught([](auto& wide, auto&) { ++wide[0].end; });  // Into the call.
  expect_caught([](auto&, auto& narrow) { narrow[1].begin = narrow[0].begin; });
  expect_caught([](auto&, auto& narrow) { narrow[1].pieces[0].stack_offset -= 6; });  // The slot's high end.
}

TEST(LocationLists, ASlotThatWouldMisleadThemIsTheAllocatorsFault) {
  const auto module = parse_module({"test.ssa", R"(func g()
func f(x float32) float32
  b1:
    v1 = InitMem <mem>
    v2 = Arg <float32> {x}
    v3 = StaticLECall <mem> {g} v1
    v4 = SelectN <mem> [0] v3
    v5 = MakeResult <float32,mem> v2 v4
    Ret v5
)"});
  const Subject subject(find_target("amd64"), {});  // It keeps no float in a register across a call.
  Compiler compiler(subject.target, subject.rules);
  const Scrutiny scrutiny;
  CompileOptions options = scrutiny.options();
  options.stop_after = find_pass("regalloc");
  Function f;
  f.copy_from(compiler.run_passes(*module->functions()[0], options));
  const PassInfo& allocator = pipeline()[*options.stop_after];
  EXPECT_NO_THROW(options.after_pass(allocator, f));

  const Symbol* wide = f.add_stack_symbol(SymbolKind::SpillSlot, "wide", types::float64);
  for (Location& location : f.locations) {
    if (location.slot != nullptr) location.slot = wide;
  }
  EXPECT_THROW(options.after_pass(allocator, f), CompilerFault);
}

// The rule lets the sign of a computed NaN show, and so is right for half of all junk.
const char* const exposes_nan = R"(func f(x float64, y float64) float64
  b1:
    v1 = InitMem <mem>
    v2 = Arg <float64> {x}
    v3 = Arg <float64> {y}
    v4 = Add64F <float64> v3 v2
    v6 = Const64F <float64> [-1.5]
    v7 = Eq64F <bool> v4 v4
    v8 = CondSelect <float64> v4 v6 v7
    v9 = Copysign <float64> v3 v8
    v10 = MakeResult <float64,mem> v9 v1
    Ret v10
)";

TEST(Examiner, BlamesTheRuleWhateverTheJunkAndAttachesItsPass) {
  const SourceFile rules{"try.rules", "(Eq64F x x) => (ConstBool [true])\n"};
  const Subject subject(find_target("amd64"), {&rules, 1});
  Examiner examiner;
  for (int y = 1; y <= 16; ++y) {
    const auto module = parse_module({"/a/path.ssa", exposes_nan + ("run f(NaN, " + std::to_string(y) + ")\n")});
    const Failure failure{0, &subject, Finding::Kind::Miscompile, module->functions()[0], module->runs.data()};
    const Finding finding = examiner.diagnose(failure, "/a/path.ssa:13").finding;
    ASSERT_TRUE(finding.rule) << y << ": " << finding.pass;
    EXPECT_EQ(finding.rule->file, "try.rules");
    EXPECT_EQ(finding.case_text.find("path"), std::string::npos);
    EXPECT_EQ(finding.attachments.at("original.ssa"), finding.case_text);
    for (const std::string name : {"before.ssa", "after.ssa"}) {
      const std::string text = to_string(*parse_module({name, finding.attachments.at(name)}));
      EXPECT_EQ(text.find("Eq64F") != std::string::npos, name == "before.ssa") << text;
    }
  }
}

}  // namespace
}  // namespace assay
