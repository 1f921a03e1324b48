// Blame relies on the interpreter to agree with itself after every pass; generated programs hold it to that.
#include <gtest/gtest.h>

#include "backend/passes/compiler.h"
#include "backend/target/target.h"
#include "fuzz/gen/generator.h"
#include "oracle/interp/interpreter.h"

namespace assay {
namespace {

class Stages : public testing::TestWithParam<std::string_view> {};

TEST_P(Stages, AllGiveTheSourcesOutcome) {
  const Target& target = find_target(GetParam());
  const RuleBook rules(target, {});
  Compiler compiler(target, rules);
  Interpreter source(target), staged(target);
  Generator generator({.runs = 4});
  Module module;
  Outcome actual;
  for (uint64_t index = 0; index < 200; ++index) {
    module.clear();
    generator.generate(7, index, module);
    std::vector<Invocation> invocations(module.runs.size());
    std::vector<Outcome> expected(module.runs.size());
    source.load(module);
    for (size_t i = 0; i < expected.size(); ++i) {
      lay_out_run(module, module.runs[i], target.machine, invocations[i]);
      source.run(invocations[i], expected[i]);
      ASSERT_TRUE(expected[i].finished()) << expected[i].detail;
    }
    CompileOptions options;
    options.after_pass = [&](const PassInfo& pass, const Function& f) {
      staged.load(module, std::array{&f});
      for (size_t i = 0; i < expected.size() && !HasFailure(); ++i) {
        staged.run(invocations[i], actual);
        EXPECT_EQ(difference(invocations[i], target.machine, expected[i], actual), "")
            << f.symbol->name << " after " << pass.name;
      }
    };
    for (const Function* f : module.functions()) compiler.run_passes(*f, options);
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, Stages, testing::ValuesIn(target_names().begin(), target_names().end()),
                         [](const auto& test) { return std::string(test.param); });

}  // namespace
}  // namespace assay
