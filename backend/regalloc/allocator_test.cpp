// The quality of allocations. oracle/validate and fuzz/campaign test that they are right.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "backend/ir/text.h"
#include "backend/passes/compiler.h"
#include "backend/target/target.h"

namespace assay {
namespace {

constexpr int integer_registers = 14;

class Allocation : public testing::Test {
 protected:
  // The function is scheduled for amd64 already. It has the memory v1 and the arguments v2 to v5.
  void allocate(const std::string& body) {
    text_ =
        "target amd64\nfunc g()\nfunc f(p *int64, x int64, y int64, z float64) int64\n stage scheduled\n b1:\n"
        " v2 = ArgIntReg <*int64> [0]\n v3 = ArgIntReg <int64> [1]\n v4 = ArgIntReg <int64> [2]\n"
        " v5 = ArgFloatReg <float64> [3] (z[float64])\n v1 = InitMem <mem>\n" +
        body;
    module_ = parse_module({"test.ssa", text_});
    f_ = &compiler_.run_passes(*module_->functions()[0],
                               {.verify_each_pass = true, .stop_after = find_pass("regalloc")});
  }

  // In the block with that label, or in all.
  int count(Op op, uint32_t block = 0) const {
    int found = 0;
    f_->for_each_value([&](const Value* v) { found += v->op == op && (block == 0 || v->block->label == block); });
    return found;
  }

  int moves(uint32_t block = 0) const {
    return count(Op::Copy, block) + count(Op::LoadReg, block) + count(Op::StoreReg, block);
  }
  size_t slots() const { return f_->stack_symbol_count() - f_->signature()->fields.size(); }

  // Loads v<first> and the values after it.
  static std::string loads(int first, int number, int memory) {
    std::string text;
    for (int i = 0; i < number; ++i)
      text += fmt::format(" v{} = MOVQload <int64> [{}] v2 v{}\n", first + i, 8 * i, memory);
    return text;
  }

  // Adds them to v<start>, giving v<first + 99>.
  static std::string sum(int start, int first, int number) {
    std::string text;
    for (int i = 0; i < number; ++i) {
      const int result = first + 100 - number + i;
      text += fmt::format(" v{} = ADDQ <int64> v{} v{}\n", result, i == 0 ? start : result - 1, first + i);
    }
    return text;
  }

  std::string text_;
  std::unique_ptr<Module> module_;
  RuleBook rules_{find_target("amd64"), {}};
  Compiler compiler_{find_target("amd64"), rules_};
  const Function* f_ = nullptr;
};

TEST_F(Allocation, ALoopKeepsNoRegisterForAConstantThatOnlyAPhiUses) {
  allocate(R"(
    v10 = MOVQconst <int64> [5]
    Plain -> b2
  b2: <- b1 b3
    v20 = Phi <int64> v3 v10
    v21 = CMPQ <flags> v20 v4
    LT v21 -> b3 b4
  b3: <- b2
    Plain -> b2
  b4: <- b2
    v40 = MakeResult <int64,mem> v20 v1
    Ret v40
  )");
  const Op constant = f_->ops().find("MOVQconst").front();
  EXPECT_EQ(count(constant, 1), 0);
  EXPECT_EQ(count(constant, 3), 1);
}

TEST_F(Allocation, ADivisorIsMadeWhereTheDivisionCanReadIt) {
  allocate(R"(
    v10 = MOVQload <int64> v2 v1
    v11 = MOVLQZX <int64> v4
    v12 = DIVQU <int64,int64> v10 v11
    v13 = Select0 <int64> v12
    v14 = MakeResult <int64,mem> v13 v1
    Ret v14
  )");
  EXPECT_EQ(moves(), 0);
}

TEST_F(Allocation, UsesEveryRegisterBeforeSpilling) {
  allocate(loads(100, integer_registers - 1, 1) + sum(3, 100, integer_registers - 1) +
           "v9 = MakeResult <int64,mem> v199 v1\n Ret v9\n");
  EXPECT_EQ(count(Op::StoreReg), 0);
}

TEST_F(Allocation, ValuesThatOnlyPassThroughALoopAreSpilledOutsideIt) {
  allocate(loads(100, 10, 1) + "Plain -> b2\n b2: <- b1 b3\n v10 = Phi <int64> v3 v299\n v11 = CMPQ <flags> v10 v4\n" +
           "LT v11 -> b3 b4\n b3: <- b2\n" + loads(200, 10, 1) + sum(10, 200, 10) + "Plain -> b2\n b4: <- b2\n" +
           sum(10, 100, 10) + "v9 = MakeResult <int64,mem> v199 v1\n Ret v9\n");
  EXPECT_EQ(moves(2) + moves(3), 0);
  EXPECT_EQ(count(Op::StoreReg, 1), 9);
  EXPECT_EQ(count(Op::LoadReg, 4), 9);
}

TEST_F(Allocation, AValueMadeInALoopIsSpilledAfterIt) {
  allocate(R"(
    Plain -> b2
  b2: <- b1 b3
    v10 = Phi <float64> v5 v12
    v11 = CMPQ <flags> v3 v4
    LT v11 -> b3 b4
  b3: <- b2
    v12 = ADDSD <float64> v10 v10
    Plain -> b2
  b4: <- b2
    v13 = StaticCall <mem> {g} v1
    v14 = SelectN <mem> [0] v13
    v15 = MOVSDstore <mem> v2 v10 v14
    v16 = MakeResult <int64,mem> v3 v15
    Ret v16
  )");
  EXPECT_EQ(moves(2) + moves(3), 0);
  EXPECT_EQ(count(Op::StoreReg, 4), 1);
}

TEST_F(Allocation, AnUnlikelyCallPaysForItsOwnSpills) {
  allocate(R"(
    v10 = CMPQ <flags> v3 v4
    LT v10 -> b2 b3 (unlikely)
  b2: <- b1
    v11 = StaticCall <mem> {g} v1
    v12 = SelectN <mem> [0] v11
    Plain -> b4
  b3: <- b1
    Plain -> b4
  b4: <- b2 b3
    v13 = Phi <mem> v12 v1
    v14 = MOVSDstore <mem> v2 v5 v13
    v15 = MOVQload <int64> [8] v2 v14
    v16 = MakeResult <int64,mem> v15 v14
    Ret v16
  )");
  EXPECT_EQ(moves(), moves(2));
  EXPECT_EQ(count(Op::StoreReg), 2);
  for (const Location& location : f_->locations) {
    EXPECT_TRUE(location.reg == no_register || (f_->target()->abi.callee_saved & mask_of(location.reg)) == 0);
  }

  std::vector<Op> named;
  for (const Naming& naming : f_->namings) named.push_back(naming.value->op);
  std::ranges::sort(named);
  EXPECT_EQ(named, (std::vector{Op::StoreReg, Op::LoadReg, Op::ArgFloatReg}));
}

TEST_F(Allocation, SoDoTwoUnlikelyCallsInALoop) {
  allocate(R"(
    Plain -> b2
  b2: <- b1 b5 b6
    v10 = Phi <float64> v5 v12 v12
    v11 = Phi <mem> v1 v19 v16
    v12 = ADDSD <float64> v10 v10
    v13 = CMPQ <flags> v3 v4
    LT v13 -> b3 b4 (unlikely)
  b3: <- b2
    v14 = StaticCall <mem> {g} v11
    v15 = SelectN <mem> [0] v14
    Plain -> b4
  b4: <- b2 b3
    v16 = Phi <mem> v11 v15
    v17 = CMPQ <flags> v4 v3
    LT v17 -> b5 b6 (unlikely)
  b5: <- b4
    v18 = StaticCall <mem> {g} v16
    v19 = SelectN <mem> [0] v18
    Plain -> b2
  b6: <- b4
    Plain -> b2
  )");
  EXPECT_EQ(moves(2) + moves(4) + moves(6), 0);
  EXPECT_EQ(count(Op::StoreReg, 3), 1);
  EXPECT_EQ(count(Op::StoreReg, 5), 1);
}

TEST_F(Allocation, ConstantsAreMadeAgainInsteadOfSpilled) {
  std::string constants;
  for (int i = 0; i < 40; ++i) constants += fmt::format("v{} = MOVQconst <int64> [{}]\n", 100 + i, i);
  allocate(constants + sum(3, 100, 40) + "v9 = MakeResult <int64,mem> v199 v1\n Ret v9\n");
  EXPECT_EQ(count(Op::StoreReg), 0);
}

TEST_F(Allocation, SlotsAreSharedByValuesThatDoNotOverlap) {
  const std::string end = "v9 = MOVQstore <mem> v2 v{} v1\n v8 = MakeResult <int64,mem> v3 v9\n Ret v8\n";
  allocate(loads(100, 30, 1) + sum(3, 100, 30) + fmt::format(fmt::runtime(end), 199));
  const size_t for_one = slots();
  allocate(loads(100, 30, 1) + sum(3, 100, 30) + loads(200, 30, 1) + sum(199, 200, 30) +
           fmt::format(fmt::runtime(end), 299));
  EXPECT_GT(count(Op::StoreReg), 30);
  EXPECT_LE(slots(), for_one + 2);
}

TEST_F(Allocation, CommutesToOverwriteTheOperandThatDies) {
  allocate(R"(
    v10 = MOVQload <int64> v2 v1
    v11 = ANDQ <int64> v3 v10
    v12 = XORQ <int64> v3 v11
    v13 = MOVQstore <mem> v2 v3 v1
    v14 = MakeResult <int64,mem> v12 v13
    Ret v14
  )");
  EXPECT_EQ(moves(), 0);
}

}  // namespace
}  // namespace assay
