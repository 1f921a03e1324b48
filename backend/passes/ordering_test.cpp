// What the corpus cannot state about the passes that move values and order blocks: where things end up.
#include <gtest/gtest.h>

#include "backend/ir/text.h"
#include "backend/passes/compiler.h"
#include "backend/target/target.h"

namespace assay {
namespace {

class Ordering : public testing::Test {
 protected:
  // The function is lowered for amd64 already, so the pipeline starts at "lowered cse".
  void run_until(std::string_view pass, const std::string& body) {
    text_ =
        "target amd64\nfunc f(p *int64, x int64, y int64) int64\n stage lowered\n b1:\n"
        " v1 = InitMem <mem>\n v2 = ArgIntReg <*int64> [0]\n v3 = ArgIntReg <int64> [1]\n"
        " v4 = ArgIntReg <int64> [2]\n" +
        body;
    module_ = parse_module({"test.ssa", text_});
    f_ = &compiler_.run_passes(*module_->functions()[0], {.verify_each_pass = true, .stop_after = find_pass(pass)});
  }

  uint32_t block_of(uint32_t label) const {
    uint32_t found = 0;
    f_->for_each_value([&](const Value* v) { found = v->label == label ? v->block->label : found; });
    return found;
  }

  template <class Items>
  static std::vector<uint32_t> labels(const Items& items) {
    std::vector<uint32_t> result;
    for (const auto* item : items) result.push_back(item->label);
    return result;
  }

  std::string text_;
  std::unique_ptr<Module> module_;
  RuleBook rules_{find_target("amd64"), {}};
  Compiler compiler_{find_target("amd64"), rules_};
  const Function* f_ = nullptr;
};

using Labels = std::vector<uint32_t>;

// b2 and b3 are a loop, b4 panics, and b5 returns.
const char* const loop = R"(
    v10 = NEGQ <int64> v3
    v11 = NOTQ <int64> v4
    v12 = NEGQ <int64> v11
    v13 = MOVQload <int64> v2 v1
    Plain -> b2
  b4: <- b3
    v30 = StaticCall <mem> {runtime.panicindex} v23
    v31 = SelectN <mem> [0] v30
    Exit v31
  b5: <- b2
    v40 = ADDQ <int64> v12 v13
    v41 = MakeResult <int64,mem> v40 v21
    Ret v41
  b3: <- b2
    v23 = MOVQstore <mem> v2 v10 v21
    v24 = ADDQconst <int64> [1] v20
    v25 = CMPQ <flags> v20 v3
    EQ v25 -> b4 b6
  b6: <- b3
    v26 = MOVQconst <int64> [1234567890123]
    v27 = MOVQstore <mem> v2 v26 v23
    Plain -> b2
  b2: <- b1 b6
    v20 = Phi <int64> v3 v24
    v21 = Phi <mem> v1 v27
    v22 = CMPQ <flags> v20 v4
    GE v22 -> b5 b3
)";

TEST_F(Ordering, TightenSinksChainsButNotIntoLoopsOrPastStores) {
  run_until("tighten", loop);
  EXPECT_EQ(block_of(10), 1);
  EXPECT_EQ(block_of(11), 5);
  EXPECT_EQ(block_of(12), 5);
  EXPECT_EQ(block_of(13), 1);
  EXPECT_EQ(block_of(24), 6);
  EXPECT_EQ(block_of(26), 1);
}

TEST_F(Ordering, TightenSinksALoadWhoseMemoryIsStillCurrent) {
  run_until("tighten", R"(
    v10 = MOVQload <int64> v2 v1
    v11 = CMPQ <flags> v3 v4
    LT v11 -> b2 b3
  b2: <- b1
    v12 = MakeResult <int64,mem> v10 v1
    Ret v12
  b3: <- b1
    v13 = MakeResult <int64,mem> v3 v1
    Ret v13
  )");
  EXPECT_EQ(block_of(10), 2);
}

TEST_F(Ordering, LayoutKeepsLoopsTogetherAndPanicsLast) {
  run_until("layout", loop);
  EXPECT_EQ(labels(f_->blocks), (Labels{1, 2, 3, 6, 5, 4}));
  EXPECT_EQ(f_->blocks[1]->likelihood, Likelihood::Unlikely);
  EXPECT_EQ(f_->blocks[2]->likelihood, Likelihood::Unlikely);
}

TEST_F(Ordering, RotationEndsALoopWithItsTest) {
  run_until("loop rotate", loop);
  EXPECT_EQ(labels(f_->blocks), (Labels{1, 3, 6, 2, 5, 4}));
}

TEST_F(Ordering, ALoopWithManyWaysBackKeepsItsTestFirst) {
  run_until("loop rotate", R"(
    Plain -> b2
  b2: <- b1 b4 b6 b7
    v10 = Phi <int64> v3 v40 v60 v70
    v11 = CMPQ <flags> v10 v4
    LT v11 -> b3 b8
  b3: <- b2
    v30 = TESTQconst <flags> [1] v10
    EQ v30 -> b4 b5
  b4: <- b3
    v40 = ADDQconst <int64> [1] v10
    Plain -> b2
  b5: <- b3
    v50 = TESTQconst <flags> [2] v10
    EQ v50 -> b6 b7
  b6: <- b5
    v60 = ADDQconst <int64> [2] v10
    Plain -> b2
  b7: <- b5
    v70 = ADDQconst <int64> [3] v10
    Plain -> b2
  b8: <- b2
    v80 = MakeResult <int64,mem> v10 v1
    Ret v80
  )");
  EXPECT_EQ(labels(f_->blocks), (Labels{1, 2, 3, 4, 5, 6, 7, 8}));
}

TEST_F(Ordering, TightenLiftsAnAddressOutOfItsLoop) {
  run_until("tighten", R"(
    v5 = SB <uintptr>
    Plain -> b2
  b2: <- b1 b2
    v10 = Phi <int64> v3 v12
    v11 = LEAQ <uintptr> {runtime.panicindex} v5
    v12 = ADDQ <int64> v10 v11
    v13 = CMPQ <flags> v12 v4
    LT v13 -> b2 b3
  b3: <- b2
    v14 = MakeResult <int64,mem> v12 v1
    Ret v14
  )");
  EXPECT_EQ(block_of(11), 1);
}

TEST_F(Ordering, ALoopThatEndsWithItsTestIsOneBlock) {
  run_until("trim", R"(
    Plain -> b2
  b2: <- b1 b2
    v10 = Phi <int64> v3 v11
    v11 = ADDQconst <int64> [1] v10
    v12 = CMPQ <flags> v11 v4
    LT v12 -> b2 b3
  b3: <- b2
    v13 = MakeResult <int64,mem> v11 v1
    Ret v13
  )");
  EXPECT_EQ(labels(f_->blocks), (Labels{1, 2, 3}));
  EXPECT_EQ(labels(f_->blocks[1]->values), (Labels{10, 11, 12}));
}

TEST_F(Ordering, TrimJoinsNestedMerges) {
  run_until("trim", R"(
    v10 = CMPQ <flags> v3 v4
    LT v10 -> b2 b5
  b2: <- b1
    v11 = NEGQ <int64> v3
    v12 = CMPQ <flags> v11 v4
    LT v12 -> b3 b4
  b3: <- b2
    v13 = NOTQ <int64> v11
    Plain -> b4
  b4: <- b2 b3
    v14 = Phi <int64> v11 v13
    Plain -> b5
  b5: <- b1 b4
    v15 = Phi <int64> v3 v14
    v16 = MOVQstore <mem> v2 v15 v1
    v17 = MakeResult <int64,mem> v4 v16
    Ret v17
  )");
  EXPECT_EQ(labels(f_->blocks), (Labels{1, 2, 3, 5}));
  EXPECT_EQ(f_->blocks.back()->predecessors.size(), 3);
}

TEST_F(Ordering, ScheduleRespectsMemoryChecksSelectorsAndFlags) {
  run_until("schedule", R"(
    v10 = CMPQ <flags> v3 v4
    v11 = MOVQstore <mem> v2 v17 v1
    v12 = MOVQload <int64> v2 v1
    v13 = NilCheck <*int64> v2 v1
    v14 = DIVQU <int64,int64> v3 v4
    v17 = Select0 <int64> v14
    LT v10 -> b2 b3
  b2: <- b1
    v15 = Select1 <int64> v14
    v16 = MakeResult <int64,mem> v15 v11
    Ret v16
  b3: <- b1
    v18 = Select1 <int64> v14
    v19 = ADDQ <int64> v18 v12
    v20 = MakeResult <int64,mem> v19 v11
    Ret v20
  )");
  EXPECT_EQ(labels(f_->entry()->values), (Labels{2, 3, 4, 1, 13, 12, 14, 17, 15, 11, 10}));
  EXPECT_EQ(block_of(18), 0);
}

}  // namespace
}  // namespace assay
