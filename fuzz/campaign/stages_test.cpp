// At every stage, a function prints as text that reads back the same, means the same, and compiles on to right code.
#include <gtest/gtest.h>

#include "backend/ir/text.h"
#include "fuzz/campaign/checker.h"
#include "fuzz/gen/generator.h"

namespace assay {
namespace {

std::string text_after(size_t pass, const Module& module, Compiler& compiler) {
  std::vector<Function> copies(module.functions().size());
  std::vector<const Function*> bodies;
  for (const Function* f : module.functions()) {
    copies[bodies.size()].copy_from(compiler.run_passes(*f, {.stop_after = pass}));
    bodies.push_back(&copies[bodies.size()]);
  }
  return to_string(module, bodies);
}

class Stages : public testing::TestWithParam<std::string_view> {};

TEST_P(Stages, RoundTripAndCompileOn) {
  Subjects subjects;
  const Subject& subject = subjects.emplace_back(find_target(GetParam()), std::span<const SourceFile>());
  Compiler compiler(subject.target, subject.rules);
  Checker checker(subjects);
  Generator generator({});
  Module module;
  RunCounts runs;
  for (size_t index = 0; index < 3 * pipeline().size(); ++index) {
    module.clear();
    generator.generate(7, index, module);
    const size_t pass = index % pipeline().size();
    const std::string text = text_after(pass, module, compiler);
    const std::string name = "program " + std::to_string(index) + " after " + std::string(pipeline()[pass].name);
    const std::unique_ptr<Module> reread = parse_module({name, text});
    ASSERT_EQ(to_string(*reread), text) << name;

    const Job job{reread.get(), reread->runs, true};
    const Tally tally = checker.check({&job, 1});
    for (const Failure& failure : tally.failures)
      ADD_FAILURE() << name << ": " << failure.pass << " " << failure.detail;
    for (const Tally::Skip& skip : tally.skips) ADD_FAILURE() << name << ": " << skip.cause;
    runs.compared += tally.runs.compared;
  }
  EXPECT_GT(runs.compared, 500U);
}

INSTANTIATE_TEST_SUITE_P(Targets, Stages, testing::ValuesIn(target_names().begin(), target_names().end()),
                         [](const auto& test) { return std::string(test.param); });

}  // namespace
}  // namespace assay
