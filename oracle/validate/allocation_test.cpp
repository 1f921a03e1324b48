// The allocation checker accepts a right allocation, and catches each kind of fault planted in it.
#include "oracle/validate/allocation.h"

#include <gtest/gtest.h>

#include "backend/ir/text.h"
#include "backend/passes/compiler.h"
#include "backend/target/target.h"

namespace assay {
namespace {

// v5 and v10 are floats that live across a call, so they are spilled. The integers are in callee-saved registers.
const char* const scheduled = R"(target amd64
func g(a int64) int64
func f(p *float64, x int64, y int32, z float64) int64
  stage scheduled
  b1:
    v2 = ArgIntReg <*float64> [0]
    v3 = ArgIntReg <int64> [1] (x[int64])
    v4 = ArgIntReg <int32> [2]
    v5 = ArgFloatReg <float64> [3]
    v1 = InitMem <mem>
    v6 = MOVQconst <int64> [5]
    Plain -> b2
  b2: <- b1 b3
    v10 = Phi <float64> v5 v18
    v11 = Phi <int64> v6 v21
    v12 = Phi <mem> v1 v19
    v13 = CMPQ <flags> v11 v3
    LT v13 -> b3 b4
  b3: <- b2
    v14 = StaticCall <int64,mem> {g} v11 v12
    v15 = SelectN <int64> [0] v14
    v16 = SelectN <mem> [1] v14
    v17 = SUBQ <int64> v15 v3
    v18 = SUBSD <float64> v10 v5
    v19 = MOVSDstore <mem> v2 v18 v16
    v20 = DIVQU <int64,int64> v17 v3
    v22 = Select1 <int64> v20
    v21 = ADDL <int64> v22 v4
    Plain -> b2
  b4: <- b2
    v30 = MakeResult <int64,mem> v11 v12
    Ret v30
)";

class PlantedFault : public testing::Test {
 protected:
  void SetUp() override {
    before_ = module_->functions()[0];
    f_.copy_from(compiler_.run_passes(*before_, {.stop_after = find_pass("regalloc")}));
    ASSERT_EQ(verdict(), "right");
  }

  std::string verdict() const {
    try {
      check_allocation(*before_, f_);
      return "right";
    } catch (const CompilerFault& fault) {
      return fault.what();
    }
  }

  void expect_caught(std::string_view cause) const {
    EXPECT_NE(verdict().find(cause), std::string::npos) << verdict() << "\n" << to_string(f_);
  }

  Value* v(uint32_t label) const {
    Value* found = nullptr;
    f_.for_each_value([&](Value* value) { found = value->label == label ? value : found; });
    return found;
  }

  Location& location(const Value* value) { return f_.locations[value->id]; }
  void put(const Value* value, std::string_view name) { location(value).reg = f_.ops().find_register(name); }
  // The spill that operand i of the value was reloaded from.
  Value* spill(uint32_t label, size_t i) const { return v(label)->arg(i)->arg(0); }

  static void move_before(Value* value, const Value* place) {
    std::erase(value->block->values, value);
    value->block = place->block;
    value->block->values.insert(std::ranges::find(value->block->values, place), value);
  }

  std::unique_ptr<Module> module_ = parse_module({"test.ssa", scheduled});
  RuleBook rules_{find_target("amd64"), {}};
  Compiler compiler_{find_target("amd64"), rules_};
  const Function* before_ = nullptr;
  Function f_;
};

TEST_F(PlantedFault, LiveAcrossACallInARegisterThatItOverwrites) {
  put(v(19)->arg(0), "R9");
  expect_caught("does not hold its value");
}

TEST_F(PlantedFault, TwoLiveValuesInOneSlot) {
  location(spill(18, 0)).slot = location(spill(18, 1)).slot;
  expect_caught("does not hold its value");
}

TEST_F(PlantedFault, ReloadBeforeTheCallThatOverwritesIt) {
  move_before(v(18)->arg(1), v(14));
  expect_caught("does not hold its value");
}

TEST_F(PlantedFault, SpillOfTheLastIterationsValue) {
  move_before(spill(18, 0), v(19));
  expect_caught("does not hold its value");
}

TEST_F(PlantedFault, SpillOnOnlySomePaths) {
  move_before(spill(18, 1), v(30));
  expect_caught("does not hold its value");
}

TEST_F(PlantedFault, NarrowSpill) {
  spill(18, 1)->type = types::float32;
  expect_caught("does not hold its value");
}

TEST_F(PlantedFault, NarrowReload) {
  v(18)->arg(1)->type = types::float32;
  expect_caught("another width");
}

TEST_F(PlantedFault, WrongExtension) {
  v(21)->arg(1)->type = types::uint32;
  expect_caught("another width");
}

TEST_F(PlantedFault, SmallSlot) {
  location(spill(18, 1)).slot = f_.add_stack_symbol(SymbolKind::SpillSlot, "small", types::float32);
  expect_caught("too small");
}

TEST_F(PlantedFault, CommutedSubtraction) {
  Value* first = v(17)->arg(0);
  v(17)->set_arg(0, v(17)->arg(1));
  v(17)->set_arg(1, first);
  expect_caught("not the value that it was");
}

TEST_F(PlantedFault, WrongConstant) {
  v(11)->arg(0)->aux_int = 6;
  expect_caught("not the value that it was");
}

TEST_F(PlantedFault, RemainderOutsideItsRegister) {
  location(v(20)).second = f_.ops().find_register("R9");
  expect_caught("cannot use that register");
}

TEST_F(PlantedFault, TwoAddressResultElsewhere) {
  put(v(17), "R9");
  expect_caught("must replace the first operand");
}

TEST_F(PlantedFault, WrongMemberOfATuple) {
  put(v(22), "R9");
  put(v(21), "R9");
  EXPECT_NE(verdict(), "right");
}

TEST_F(PlantedFault, CallArgumentInTheWrongRegister) {
  put(v(14)->arg(0), "R9");
  EXPECT_NE(verdict(), "right");
}

TEST_F(PlantedFault, IncomingArgumentInTheWrongRegister) {
  put(v(3), "R9");
  expect_caught("where the caller leaves it");
}

TEST_F(PlantedFault, PhiOperandElsewhere) {
  put(v(11)->arg(0), "R9");
  expect_caught("phi's location");
}

TEST_F(PlantedFault, ReservedRegister) {
  put(v(19)->arg(0), "R11");
  expect_caught("reserved");
}

TEST_F(PlantedFault, ReorderedInstructions) {
  move_before(v(18), v(17));
  expect_caught("out of order");
}

TEST_F(PlantedFault, VariableInTheWrongPlace) {
  f_.namings.push_back({0, v(17)});
  expect_caught("does not hold it");
}

TEST(AllocationChecker, CatchesOverwrittenFlags) {
  const auto module = parse_module({"test.ssa", R"(target amd64
func f(x int64, y int64) int64
  stage allocated
  b1:
    v2 = ArgIntReg <int64> [0] : DI
    v3 = ArgIntReg <int64> [1] : SI
    v1 = InitMem <mem>
    v4 = CMPQ <flags> v2 v3
    v5 = SUBQ <int64> v2 v3 : DI
    v6 = SETL <bool> v4 : AX
    v7 = MakeResult <int64,mem> v6 v1
    Ret v7
)"});
  Function& f = *module->functions()[0];
  EXPECT_THROW(check_allocation(f, f), CompilerFault);
  std::swap(f.entry()->values[4], f.entry()->values[5]);
  EXPECT_NO_THROW(check_allocation(f, f));
}

}  // namespace
}  // namespace assay
