// The generator's programs are well formed, reproducible, of the size asked for, and use every op.
#include "fuzz/gen/generator.h"

#include <gtest/gtest.h>

#include <set>

#include "backend/ir/text.h"
#include "backend/ir/verifier.h"
#include "backend/target/target.h"
#include "fuzz/gen/op_catalog.h"
#include "fuzz/gen/palette.h"
#include "fuzz/gen/rule_direction.h"
#include "fuzz/gen/shapes.h"
#include "oracle/interp/interpreter.h"

namespace assay {
namespace {

const RuleDirection& built_in_rules() {
  static const RuleDirection direction;
  return direction;
}

size_t count_values(const Function& f) {
  size_t count = 0;
  for (const Block* block : f.blocks) count += block->values.size();
  return count;
}

// Calls visit(module, main function) for programs 0 to count - 1, with one module for all.
template <class Visit>
void for_each_program(uint32_t size, uint64_t count, Visit&& visit) {
  Generator generator({.size = size, .direction = &built_in_rules()});
  Module module;
  for (uint64_t index = 0; index < count; ++index) {
    SCOPED_TRACE("size " + std::to_string(size) + ", program " + std::to_string(index));
    module.clear();
    visit(module, generator.generate(1, index, module));
  }
}

TEST(Generator, ProgramsAreWellTypedOnBothWordSizes) {
  for (const auto& [size, count] : {std::pair{1, 200}, {20, 500}, {100, 2000}, {1000, 100}, {50'000, 2}}) {
    for_each_program(size, count, [](const Module& module, const Function&) {
      for (const Function* f : module.functions()) {
        for (const unsigned word_size : {4, 8}) {
          try {
            verify(*f, word_size);
          } catch (const CompilerFault& fault) {
            FAIL() << f->symbol->name << ": " << fault.what();
          }
        }
      }
    });
  }
}

// Interprets every run for one word size of each byte order, and counts those that return.
class RunChecker {
 public:
  void check(const Module& module) {
    for (auto& [target, interpreter] : machines_) {
      interpreter.load(module);
      for (const assay::Run& run : module.runs) {
        lay_out_run(module, run, target.machine, invocation_);
        interpreter.run(invocation_, outcome_);
        ASSERT_TRUE(outcome_.finished()) << target.name() << ": " << call_to_string(run) << ": " << outcome_.detail;
        ++runs;
        if (outcome_.ending == Ending::Returned) ++returned;
      }
    }
  }

  size_t runs = 0, returned = 0;

 private:
  struct Model {
    const Target& target;
    Interpreter interpreter{target};
  };

  Model machines_[2] = {{find_target("amd64")}, {find_target("mips")}};
  Invocation invocation_;
  Outcome outcome_;
};

TEST(Generator, NoRunIsInvalidAndMostReturn) {
  for (const auto& [size, count] : {std::pair{20, 1000}, {100, 3000}, {1000, 100}, {30'000, 3}}) {
    RunChecker checker;
    for_each_program(size, count, [&](const Module& module, const Function&) { checker.check(module); });
    if (count < 100) continue;
    EXPECT_GT(checker.returned, checker.runs * 8 / 10) << size;
    EXPECT_LT(checker.returned, checker.runs) << size;
  }
}

TEST(Generator, AProgramDependsOnlyOnItsSeedAndIndexAndSurvivesBeingPrinted) {
  std::set<std::string> texts;
  uint64_t index = 0;
  for_each_program(100, 300, [&](const Module& module, const Function&) {
    const std::string text = to_string(module);
    Module fresh;
    Generator({.direction = &built_in_rules()}).generate(1, index++, fresh);
    ASSERT_EQ(text, to_string(fresh));
    ASSERT_EQ(text, to_string(*parse_module({"generated.ssa", text})));
    texts.insert(text);
  });
  EXPECT_EQ(texts.size(), 300);
}

TEST(Generator, OneModuleHoldsManyPrograms) {
  Generator generator({});
  Module module;
  for (uint64_t index = 0; index < 30; ++index) generator.generate(2, index, module);
  RunChecker().check(*parse_module({"generated.ssa", to_string(module)}));
}

TEST(Shapes, AreValidAndOfTheSizeAskedFor) {
  for (const std::string_view name : shape_names) {
    for (const uint32_t size : {1, 300, 20'000}) {
      SCOPED_TRACE(std::string(name) + " of " + std::to_string(size));
      Module module;
      const Function& f = add_shape(name, size, module);
      verify(f, 4);
      verify(f, 8);
      EXPECT_NEAR(count_values(f), size, 20 + size * 0.05);
      RunChecker checker;
      checker.check(module);
      EXPECT_EQ(checker.returned, 8);
    }
  }
  Module module;
  EXPECT_THROW(add_shape("circle", 10, module), InputError);
}

TEST(Generator, FunctionsHaveAboutTheSizeAskedFor) {
  for (const uint32_t size : {30, 100, 1000}) {
    const uint32_t count = 30'000 / size;
    size_t total = 0, far_off = 0;
    for_each_program(size, count, [&](const Module&, const Function& f) {
      const size_t values = count_values(f);
      total += values;
      if (values < size / 2 || values > size * 2) ++far_off;
    });
    EXPECT_NEAR(static_cast<double>(total) / count, size, size * 0.1);
    EXPECT_LE(far_off, count / 50) << size;
  }
}

TEST(Generator, EverySourceOpIsGenerated) {
  const std::set<Op> not_in_source = {
      Op::Invalid, Op::Hold,
      // Passes make these.
      Op::StoreReg, Op::LoadReg, Op::ArgIntReg, Op::ArgFloatReg, Op::StaticCall, Op::ClosureCall, Op::InterCall,
      Op::RuntimeCall, Op::WB,
      // Not valid on 32-bit targets. On the others, the word-sized atomics become these.
      Op::AtomicLoad64, Op::AtomicStore64, Op::AtomicExchange64, Op::AtomicAdd64, Op::AtomicCompareAndSwap64};
  std::vector<bool> seen(generic_ops().size());
  for_each_program(100, 5000, [&](const Module& module, const Function&) {
    for (const Function* f : module.functions()) {
      f->for_each_value([&](const Value* v) { seen[static_cast<size_t>(v->op)] = true; });
    }
  });
  for (size_t i = 0; i < seen.size(); ++i) {
    const auto op = static_cast<Op>(i);
    EXPECT_EQ(seen[i], !not_in_source.contains(op)) << generic_ops()[op].name;
  }
}

TEST(Generator, NearlyEveryValueIsUsed) {
  size_t values = 0, unused = 0;
  for_each_program(100, 500, [&](const Module&, const Function& f) {
    for (const Block* block : f.blocks) {
      values += block->values.size();
      unused +=
          std::ranges::count_if(block->values, [&](const Value* v) { return v->uses == 0 && !f.info(v).has_effect; });
    }
  });
  EXPECT_LT(unused, values / 100);
}

// Bounded shift counts and the like make some changed runs invalid, which also shows that the value mattered.
TEST(Generator, AWrongValueUsuallyChangesWhatIsObserved) {
  constexpr uint64_t programs = 1000;
  const Target& target = find_target("amd64");
  Interpreter interpreter(target);
  Invocation invocation;
  Random random(1, 0);
  size_t noticed = 0;
  for_each_program(100, programs, [&](const Module& module, const Function& f) {
    std::vector<Value*> computed;
    f.for_each_value([&](Value* v) {
      if (v->type->is_integer() && op_catalog().find(v->op) != nullptr) computed.push_back(v);
    });
    if (computed.empty()) return;
    std::vector<Outcome> before(module.runs.size());
    interpreter.load(module);
    for (size_t i = 0; i < before.size(); ++i) {
      lay_out_run(module, module.runs[i], target.machine, invocation);
      interpreter.run(invocation, before[i]);
    }

    Value* v = random.among(computed);
    Value* right = v->block->add(v->op, v->type, {}, v->aux_int);
    for (Value* arg : v->args()) right->add_arg(arg);
    v->reset(op_catalog().sized(Stem::Com, v->type), {right});
    interpreter.load(module);
    Outcome after;
    for (size_t i = 0; i < before.size(); ++i) {
      lay_out_run(module, module.runs[i], target.machine, invocation);
      interpreter.run(invocation, after, 100'000);
      if (after.finished() && difference(invocation, target.machine, before[i], after).empty()) continue;
      ++noticed;
      return;
    }
  });
  EXPECT_GT(noticed, programs * 7 / 10);
}

TEST(Generator, MakesEveryKindOfControlFlow) {
  size_t irreducible = 0, nested = 0, straight = 0;
  for_each_program(200, 500, [&](const Module&, const Function& f) {
    if (f.loops().irreducible()) ++irreducible;
    if (std::ranges::any_of(f.loops().loops(), [](const Loop& loop) { return loop.depth > 1; })) ++nested;
    if (f.blocks.size() == 1) ++straight;
  });
  EXPECT_GT(irreducible, 10);
  EXPECT_GT(nested, 10);
  EXPECT_GT(straight, 0);
}

TEST(Generator, AReusedModuleMeetsFewerAndFewerNewTypes) {
  constexpr uint64_t period = 10'000;
  std::set<Type> seen;
  std::vector<size_t> totals;
  uint64_t programs = 0;
  for_each_program(30, 4 * period, [&](const Module& module, const Function&) {
    for (const Symbol* symbol : module.symbols()) seen.insert(symbol->type);
    if (++programs % period == 0) totals.push_back(seen.size());
  });
  EXPECT_LT(totals[3] - totals[2], totals[0] / 10);
  EXPECT_LT(totals[3], Palette::count * 30);
}

TEST(Generator, RejectsAnAbsurdSize) {
  EXPECT_THROW(Generator({.size = 0}), InputError);
  EXPECT_THROW(Generator({.size = GeneratorOptions::max_size + 1}), InputError);
}

}  // namespace
}  // namespace assay
