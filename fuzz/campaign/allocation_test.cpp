// The allocator and its checker against each other, on generated functions and with registers made scarce.
#include "oracle/validate/allocation.h"

#include <fmt/core.h>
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

// A random graph, irreducible more often than not, in which every block has a phi for each of many variables and then
// shuffles them. It need not terminate: it is only checked.
std::string tangle(std::mt19937& random) {
  const size_t blocks = 2 + random() % 10;
  const size_t variables = 2 + random() % 40;
  const auto is_float = [](size_t variable) { return variable % 2 != 0; };
  const auto type = [&](size_t variable) { return is_float(variable) ? "float32" : "uint32"; };
  std::vector<std::vector<size_t>> predecessors(blocks + 1);
  std::vector<std::vector<size_t>> at_end(blocks);
  std::vector<std::string> bodies(blocks);
  for (size_t b = 0; b < blocks; ++b) {
    std::vector<size_t>& values = at_end[b];
    for (size_t i = 0; i < variables; ++i) values.push_back(1000 * (b + 1) + i);
    for (size_t step = 0, steps = random() % variables; step < steps; ++step) {
      const size_t i = random() % variables;
      const size_t j = random() % (variables / 2) * 2 + i % 2;
      const size_t fresh = 1000 * (b + 1) + 100 + step;
      switch (random() % 12) {
        case 0: values[i] = values[j]; continue;
        case 1: values[i] = is_float(i) ? 4 : 3; continue;
        case 2:
          bodies[b] +=
              fmt::format("v{} = Sub32{} <{}> v{} v{}\n", fresh, is_float(i) ? "F" : "", type(i), values[i], values[j]);
          break;
        case 3:
          bodies[b] += fmt::format("v{} = {} <{}> v{} v{}\n", fresh, is_float(i) ? "Mul32F" : "Hmul32u", type(i),
                                   values[i], values[j]);
          break;
        default: std::swap(values[i], values[j]); continue;
      }
      values[i] = fresh;
    }
    const size_t other = 1 + random() % blocks;
    bodies[b] += fmt::format("v{0} = Less32U <bool> v{1} v2\nIf v{0} -> b{2} b{3}\n", 1000 * (b + 1) + 999, values[0],
                             b + 2, other + 1);
    predecessors[b + 1].push_back(b);
    predecessors[other].push_back(b);
  }

  std::string text =
      "var out [64]uint32\nfunc f(x uint32)\nb1:\nv1 = InitMem <mem>\nv2 = Arg <uint32> {x}\n"
      "v3 = Const32 <uint32> [7]\nv4 = Const32F <float32> [2]\nv5 = SB <uintptr>\nv6 = Addr <*uint32> {out} v5\n";
  const auto address = [](size_t label, size_t i) {
    return fmt::format("v{} = OffPtr <*uint32> [{}] v6\n", label, 4 * i);
  };
  for (size_t i = 0; i < variables; ++i) {
    text += address(100 + i, i) + fmt::format("v{} = Load <{}> v{} v1\n", 1000 + i, type(i), 100 + i);
  }
  for (size_t b = 1; b <= blocks; ++b) {
    text += bodies[b - 1] + fmt::format("b{}: <-", b + 1);
    for (const size_t from : predecessors[b]) text += fmt::format(" b{}", from + 1);
    for (size_t i = 0; i < variables; ++i) {
      text += fmt::format("\nv{} = Phi <{}>", 1000 * (b + 1) + i, type(i));
      for (const size_t from : predecessors[b]) text += fmt::format(" v{}", at_end[from][i]);
    }
    text += "\n";
  }
  for (size_t i = 0; i < variables; ++i) {
    text += fmt::format("v{} = Store <mem> {{{}}} v{} v{} v{}\n", 201 + i, type(i), 100 + i, 1000 * (blocks + 1) + i,
                        i == 0 ? 1 : 200 + i);
  }
  return text + fmt::format("Ret v{}\n", 200 + variables);
}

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
    for (const Type type : {types::uintptr, types::float32, types::float64}) {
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
    PassContext context{compiler_.rewriter(), "regalloc", compiler_.gates()};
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
  int spills = 0;
  for (uint64_t index = 0; index < 150; ++index) {
    module_.clear();
    schedule(generator.generate(1, index, module_), scarce_);
    ASSERT_NO_FATAL_FAILURE(allocate_and_check());
    after_.for_each_value([&](const Value* v) { spills += v->op == Op::StoreReg; });
  }
  EXPECT_GT(spills, 100);
}

TEST_P(Allocations, AreRightWhenPhisAreShuffled) {
  int stack_phis = 0;
  int temporaries = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const std::string text = tangle(random_);
    const std::unique_ptr<Module> module = parse_module({"tangle.ssa", text});
    schedule(*module->functions()[0], trial % 2 == 0 ? scarce_ : target_);
    ASSERT_NO_FATAL_FAILURE(allocate_and_check()) << text;
    after_.for_each_value([&](const Value* v) {
      stack_phis += v->op == Op::Phi && after_.locations[v->id].slot != nullptr;
      temporaries += v->op == Op::LoadReg && v->arg(0)->op == Op::StoreReg && v->arg(0)->arg(0)->op == Op::LoadReg;
    });
  }
  EXPECT_GT(stack_phis, 0);
  EXPECT_GT(temporaries, 0);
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
