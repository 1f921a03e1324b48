// The validator on generated functions: right steps are proved, and what is proved never runs differently.
// Pass --gtest_random_seed for other functions.
#include <gtest/gtest.h>

#include "backend/ir/text.h"
#include "backend/ir/verifier.h"
#include "fuzz/campaign/file_validation.h"
#include "fuzz/campaign/subject.h"
#include "fuzz/gen/generator.h"
#include "fuzz/gen/random.h"
#include "oracle/validate/same_code.h"

namespace assay {
namespace {

constexpr ValidationLimits quick{.solver_effort = 0, .search_effort = 0, .open_lemmas = 2, .work = 500'000};

class GeneratedFunctions : public testing::Test {
 protected:
  struct Lane {
    explicit Lane(const Target& target)
        : rules(target, {}), steps(target, rules), validator(platform_of(target), quick) {}
    RuleBook rules;
    PipelineSteps steps;
    Validator validator;
  };

  // The targets take turns.
  void for_each(uint64_t count, uint32_t size, const std::function<void(const Function&, Lane&)>& visit) const {
    std::deque<Lane> lanes;
    for (const std::string_view name : target_names()) lanes.emplace_back(find_target(name));
    Generator generator({.size = size});
    Module module;
    for (uint64_t index = 0; index < count && !HasFailure(); ++index) {
      module.clear();
      visit(generator.generate(seed_, index, module), lanes[index % lanes.size()]);
    }
  }

  const uint64_t seed_ = GTEST_FLAG_GET(random_seed);
};

// Through its terms, and not by seeing that nothing has changed.
TEST_F(GeneratedFunctions, EachValidatesAgainstItselfAtEveryStage) {
  for_each(120, 100, [&](const Function& f, Lane& lane) {
    lane.steps.for_each(f, [&](const PassInfo& pass, const Step& step) {
      if (step.before.stage == Stage::Allocated ||
          (&pass != pipeline().data() && is_unchanged(step.before, step.after)))
        return;
      Function copy;
      copy.copy_from(step.before);
      const Judgement judgement = lane.validator.prove({.before = step.before, .after = copy, .awaits_barriers = true});
      EXPECT_EQ(judgement.verdict, StepVerdict::Proved) << judgement.reason << "\n" << to_string(copy);
    });
  });
}

TEST_F(GeneratedFunctions, NearlyEveryStepIsProvedAndNoRunTellsItsSidesApart) {
  uint64_t changed = 0, proved = 0;
  for_each(120, 100, [&](const Function& f, Lane& lane) {
    lane.steps.for_each(f, [&](const PassInfo& pass, const Step& step) {
      if (pass.name == "regalloc" || is_unchanged(step.before, step.after)) return;
      ++changed;
      const Judgement judgement = lane.validator.validate(step);
      proved += judgement.verdict == StepVerdict::Proved;
      EXPECT_FALSE(is_fault(judgement.verdict)) << pass.name << ": " << judgement.reason << "\n"
                                                << to_string(*f.module);
      for (const auto& run : f.module->runs)
        EXPECT_EQ(step.replay(run), "") << pass.name << "\n" << to_string(*f.module);
    });
  });
  EXPECT_GT(proved, changed * 96 / 100);
}

// Makes a mistake of a kind that a pass could. It may leave the function malformed, or as good as it was.
void spoil(Function& f, Random& random) {
  std::vector<Value*> values;
  f.for_each_value([&](Value* v) { values.push_back(v); });
  Value *v = random.among(values), *other = random.among(values);
  const uint32_t i = random.below(v->arg_count()), j = random.below(v->arg_count());
  const auto seek = [&](auto is_wanted) {
    for (int tries = 0; tries < 30 && (other == v || !is_wanted()); ++tries) other = random.among(values);
  };
  switch (v->arg_count() == 0 ? 0 : random.below(8)) {
    case 0: v->aux_int = v->op == Op::Panic ? v->aux_int ^ 1 : v->aux_int + random.among({-8, -1, 1, 4}); break;
    case 1:
      other = v->arg(i);
      v->set_arg(i, v->arg(j));
      v->set_arg(j, other);
      break;
    case 2:
      if (const size_t near = static_cast<size_t>(v->op) + random.between(0, 8) - 4;
          near != 0 && near < f.ops().size()) {
        if (f.ops()[static_cast<Op>(near)].aux == f.info(v).aux) v->op = static_cast<Op>(near);
      }
      break;
    case 3:
      if (v != v->block->terminator) v->become_copy_of(v->arg(i));
      break;
    case 4:
      if (v->block->successors.size() == 2) v->block->swap_successors();
      break;
    case 5:
      seek([&] { return other->op == v->op; });
      if (other->op == v->op) v->aux = other->aux;
      break;
    default: seek([&] { return other->type == v->arg(i)->type; }); v->set_arg(i, other);
  }
}

TEST_F(GeneratedFunctions, AMistakeThatARunShowsIsNeverProved) {
  struct Done {};
  Random random(seed_, 1);
  uint64_t proved = 0, shown = 0;
  for_each(600, 40, [&](const Function& f, Lane& lane) {
    const PipelineValidator::Tests tests = tests_for(f);
    const PassInfo* const chosen = &pipeline()[random.below(pipeline().size())];
    const auto visit = [&](const PassInfo& pass, Step& step) {
      if (&pass < chosen || pass.name == "regalloc" || is_unchanged(step.before, step.after)) return;
      auto& after = const_cast<Function&>(step.after);  // The compiler goes no further with it.
      const auto replay = std::exchange(step.replay, nullptr);
      Function right;
      right.copy_from(after);
      for (int tries = 0, made = 0; tries < 40 && made < 5; ++tries, after.copy_from(right)) {
        spoil(after, random);
        if (find_fault(after) || is_unchanged(right, after)) continue;
        ++made;
        const bool is_proved = lane.validator.validate(step).verdict == StepVerdict::Proved;
        proved += is_proved;
        for (const auto& run : tests().first(is_proved ? tests().size() : 1)) {
          const std::string difference = replay(run);
          shown += !difference.empty();
          ASSERT_TRUE(!is_proved || difference.empty())
              << pass.name << ", " << call_to_string(run) << ": " << difference << "\n"
              << to_string(step.before) << to_string(right) << to_string(after);
        }
      }
      throw Done();
    };
    try {
      lane.steps.for_each(f, visit);
    } catch (const Done&) {  // NOLINT(bugprone-empty-catch)
    }
  });
  EXPECT_GT(proved, 100U);
  EXPECT_GT(shown, 500U);
}

}  // namespace
}  // namespace assay
