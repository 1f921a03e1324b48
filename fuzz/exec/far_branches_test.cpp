// Branches, forward and back, across more code than any target's short forms reach.
#include <gtest/gtest.h>

#include "backend/ir/text.h"
#include "backend/passes/compiler.h"
#include "backend/target/target.h"
#include "fuzz/campaign/subject.h"
#include "fuzz/exec/guest.h"

namespace assay {
namespace {

constexpr uint32_t steps = 90'000;  // Each takes at least 12 bytes where instructions have 4: over a megabyte in all.
constexpr uint32_t constant_of(uint32_t step) { return 0x9e3779b9 * (step + 1); }

// Runs the steps for each even number below n. They are put in front of the Copy.
constexpr std::string_view loop_text = R"(
func f(n uint32) uint32
  b1:
    v1 = InitMem <mem>
    v2 = Arg <uint32> {n}
    v3 = Const32 <uint32> [0]
    v4 = Const32 <uint32> [1]
    Plain -> b2
  b2: <- b1 b5
    v5 = Phi <uint32> v3 v13
    v6 = Phi <uint32> v4 v12
    v7 = Less32U <bool> v5 v2
    If v7 -> b3 b6
  b3: <- b2
    v8 = And32 <uint32> v5 v4
    v9 = Eq32 <bool> v8 v3
    If v9 -> b4 b5 (likely)
  b4: <- b3
    v10 = Copy <uint32> v6
    Plain -> b5
  b5: <- b3 b4
    v12 = Phi <uint32> v6 v10
    v13 = Add32 <uint32> v5 v4
    Plain -> b2
  b6: <- b2
    v14 = MakeResult <uint32,mem> v6 v1
    Ret v14
run f(3)
)";

class FarBranches : public testing::TestWithParam<std::string_view> {};

TEST_P(FarBranches, ArriveWhereTheyShould) {
  const std::unique_ptr<Module> module = parse_module({"far.ssa", loop_text});
  Function& f = *module->functions()[0];
  Block* body = f.blocks[3];
  Value* copy = body->values[0];
  for (uint32_t i = 0; i < steps; ++i) {
    Value* constant = body->add(Op::Const32, types::uint32, {}, static_cast<int32_t>(constant_of(i)));
    copy->set_arg(0, body->add(i % 2 == 0 ? Op::Add32 : Op::Xor32, types::uint32, {copy->arg(0), constant}));
  }
  uint32_t expected = 1;
  for (uint32_t i = 0; i < 2 * steps; ++i) {
    expected = i % 2 == 0 ? expected + constant_of(i % steps) : expected ^ constant_of(i % steps);
  }

  const Subject subject(find_target(GetParam()), {});
  MachineCode code;
  Compiler(subject.target, subject.rules).compile(f, code);
  ASSERT_GT(code.instruction_bytes, 5 * steps);
  Invocation invocation;
  Outcome outcome;
  lay_out_run(*module, module->runs[0], subject.target.machine, invocation);
  const GuestRun run{.invocation = &invocation, .reference = nullptr, .outcome = &outcome};
  Guest(subject.target, subject.runtime).run(std::array{GuestProgram{module.get(), {&code, 1}, {&run, 1}}});
  ASSERT_EQ(outcome.ending, Ending::Returned) << outcome.detail;
  EXPECT_EQ(outcome.results[0], expected);
}

INSTANTIATE_TEST_SUITE_P(Targets, FarBranches, testing::ValuesIn(target_names().begin(), target_names().end()),
                         [](const auto& test) { return std::string(test.param); });

}  // namespace
}  // namespace assay
