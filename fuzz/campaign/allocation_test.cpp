// The allocator and its checker against each other, on generated functions and with registers made scarce.
#include "oracle/validate/allocation.h"

#include <gtest/gtest.h>

#include <bit>
#include <random>

#include "backend/ir/text.h"
#include "backend/ir/verifier.h"
#include "backend/passes/compiler.h"
#include "backend/passes/pass.h"
#include "backend/target/target.h"
#include "fuzz/gen/generator.h"
#include "fuzz/gen/shapes.h"
#include "oracle/interp/interpreter.h"

namespace assay {

PassFunction allocate_registers;

namespace {

class Allocations : public testing::TestWithParam<std::string_view> {
 protected:
  // Takes away the registers that neither an op nor the calling convention asks for by name, but for a few.
  Allocations() {
    RegisterMask kept = target_.abi.code_pointer | mask_of(target_.abi.closure_context);
    for (size_t op = 0; op < target_.ops->size(); ++op) {
      const RegisterConstraints& constraints = (*target_.ops)[static_cast<Op>(op)].registers;
      for (const RegisterMask mask : constraints.inputs) kept |= std::has_single_bit(mask) ? mask : 0;
      for (const RegisterMask mask : constraints.outputs) kept |= std::has_single_bit(mask) ? mask : 0;
    }
    for (const Type type : {types::uintptr, types::float64}) {
      const std::vector<Type> many(32, module_.types.array_of(type, 1));
      const std::vector<Type> plain(32, type);
      for (const auto& list : {many, plain}) {
        CallLayout layout;
        target_.abi.lay_out_call(module_.types.func_of(list, list), layout);
        layout.arguments.insert(layout.arguments.end(), layout.results.begin(), layout.results.end());
        for (const Piece& piece : layout.arguments) kept |= piece.in_register() ? mask_of(piece.reg) : 0;
      }
    }
    scarce_.abi.allocatable &= kept | (target_.abi.callee_saved & -target_.abi.callee_saved);
  }

  void schedule(const Function& source, const Target& target) {
    before_.copy_from(compiler_.run_passes(source, {.stop_after = find_pass("flagalloc")}));
    before_.bind(target);
  }

  void allocate_and_check() {
    after_.copy_from(before_);
    after_.scratch.reset();
    PassContext context{compiler_.rewriter(), "regalloc"};
    try {
      allocate_registers(after_, context);
      verify(after_);
      check_allocation(before_, after_);
    } catch (const CompilerFault& fault) {
      FAIL() << before_.symbol->name << ": " << describe(fault);
    }
  }

  const Target& target_ = find_target(GetParam());
  Target scarce_ = target_;
  RuleBook rules_{target_, {}};
  Compiler compiler_{target_, rules_};
  Module module_;
  Function before_;
  Function after_;
  std::mt19937 random_{1};
};

TEST_P(Allocations, AreRightUnderPressure) {
  Generator generator({.size = 500, .runs = 1});
  int stack_phis = 0;
  for (uint64_t index = 0; index < 150; ++index) {
    module_.clear();
    schedule(generator.generate(1, index, module_), scarce_);
    ASSERT_NO_FATAL_FAILURE(allocate_and_check());
    after_.for_each_value(
        [&](const Value* v) { stack_phis += v->op == Op::Phi && after_.locations[v->id].slot != nullptr; });
  }
  EXPECT_GT(stack_phis, 0);
}

// Any order in which a block follows one of its predecessors is kept, though it scatters the loops.
TEST_P(Allocations, AreRightInAnyOrderOfBlocks) {
  Generator generator({.size = 400, .runs = 1});
  for (uint64_t index = 0; index < 150; ++index) {
    module_.clear();
    schedule(generator.generate(2, index, module_), scarce_);
    std::vector<Block*> reached{before_.entry()};
    std::vector<bool> seen(before_.block_limit());
    for (size_t i = 0; i < reached.size(); ++i) {
      std::swap(reached[i], reached[i + random_() % (reached.size() - i)]);
      for (const Edge& edge : reached[i]->successors) {
        if (!seen[edge.block->id]) reached.push_back(edge.block);
        seen[edge.block->id] = true;
      }
    }
    if (index % 8 == 0) std::reverse(reached.begin() + 1, reached.end());
    before_.blocks = reached;
    ASSERT_NO_FATAL_FAILURE(allocate_and_check());
  }
}

// These are large enough for liveness to run out of budget.
TEST_P(Allocations, AreRightInLargeFunctions) {
  for (const std::string_view shape : shape_names) {
    module_.clear();
    schedule(add_shape(shape, 5000, module_), target_);
    ASSERT_NO_FATAL_FAILURE(allocate_and_check());
  }
  module_.clear();
  schedule(Generator({.size = 30'000, .runs = 1}).generate(1, 0, module_), target_);
  allocate_and_check();
}

// A value is moved to another register. If the checker has no objection, the function must still behave the same.
TEST_P(Allocations, TheCheckerMissesNoFaultThatTheInterpreterSees) {
  Generator generator({.size = 100, .runs = 2});
  Interpreter interpreter(target_);
  Invocation invocation;
  Outcome expected;
  Outcome actual;
  int caught = 0;
  int harmless = 0;
  for (uint64_t index = 0; index < 100; ++index) {
    module_.clear();
    schedule(generator.generate(3, index, module_), target_);
    ASSERT_NO_FATAL_FAILURE(allocate_and_check());
    lay_out_run(module_, module_.runs[0], target_.machine, invocation);
    interpreter.load(module_);
    interpreter.run(invocation, expected);
    if (!expected.finished()) continue;

    for (int trial = 0; trial < 50; ++trial) {
      Register& changed = after_.locations[random_() % after_.locations.size()].reg;
      const Register original = changed;
      const Register other = after_.locations[random_() % after_.locations.size()].reg;
      if (original == no_register || other == no_register || other == original) continue;
      changed = other;
      try {
        check_allocation(before_, after_);
        const Function* body = &after_;
        interpreter.load(module_, {&body, 1});
        interpreter.run(invocation, actual);
        ASSERT_EQ(difference(invocation, target_.machine, expected, actual), "") << to_string(after_);
        ++harmless;
      } catch (const CompilerFault&) {
        ++caught;
      }
      changed = original;
    }
  }
  EXPECT_GT(caught, 100);
  EXPECT_GT(harmless, 10);
}

INSTANTIATE_TEST_SUITE_P(Targets, Allocations, testing::ValuesIn(target_names().begin(), target_names().end()),
                         [](const auto& target) { return std::string(target.param); });

}  // namespace
}  // namespace assay
