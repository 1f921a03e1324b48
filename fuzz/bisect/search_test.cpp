// The search, on a model of a program with a thousand changes.
#include "fuzz/bisect/search.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>
#include <set>

#include "backend/bisect/pattern.h"

namespace assay {
namespace {

using End = BisectResult::End;
using Enabled = std::vector<bool>;
using Sets = std::set<std::vector<std::string>>;

class Search : public testing::Test {
 protected:
  End run(const std::function<bool(const Enabled&)>& fails, uint64_t seed = 1, uint64_t max_sets = 10) {
    sets.clear();
    runs = 0;
    const auto program = [&](const std::string& text) {
      ++runs;
      const BisectPattern pattern(text);
      std::mt19937_64 ids(seed);
      Enabled enabled;
      std::string output;
      for (int change = 0; change < 1000; ++change) {
        const uint64_t id = ids();
        enabled.push_back(pattern.enables(id));
        if (pattern.reports(id)) output += fmt::format("[bisect-match {:#x}] c{}\n", id, change);
      }
      return CommandResult{.succeeded = !fails(enabled), .output = output};
    };
    const auto note = [&](const ChangeSet& set) {
      sets.insert(set.changes);
      when_disabled = set.when_disabled;
      EXPECT_FALSE(program(set.pattern).succeeded);
    };
    return bisect({.run = program, .on_found = note, .max_sets = max_sets}).end;
  }

  Sets sets;
  bool when_disabled = false;
  int runs = 0;
};

TEST_F(Search, FindsOneCulpritInLogarithmicTime) {
  EXPECT_EQ(run([](const Enabled& on) { return on[417]; }), End::Explained);
  EXPECT_EQ(sets, Sets{{"c417"}});
  EXPECT_FALSE(when_disabled);
  EXPECT_LT(runs, 60);
}

TEST_F(Search, FindsEverySetOfChangesThatFailTogether) {
  for (uint64_t seed = 0; seed < 5; ++seed) {
    EXPECT_EQ(run([](const Enabled& on) { return (on[1] && on[2]) || on[3] || (on[4] && on[5] && on[6]); }, seed),
              End::Explained);
    EXPECT_EQ(sets, (Sets{{"c1", "c2"}, {"c3"}, {"c4", "c5", "c6"}}));
  }
}

TEST_F(Search, FindsAChangeThatMustNotBeLeftOut) {
  EXPECT_EQ(run([](const Enabled& on) { return !on[8]; }), End::Explained);
  EXPECT_EQ(sets, Sets{{"c8"}});
  EXPECT_TRUE(when_disabled);
}

TEST_F(Search, SaysWhenThereIsNoAnswer) {
  EXPECT_EQ(run([](const Enabled&) { return true; }), End::AlwaysFails);
  EXPECT_EQ(run([](const Enabled&) { return false; }), End::NeverFails);
  EXPECT_EQ(run([](const Enabled& on) { return on[1] || on[2] || on[3]; }, 1, 2), End::MoreRemain);
  EXPECT_EQ(sets.size(), 2);
}

TEST_F(Search, BlamesNoInnocentChangeForAFlakyCommand) {
  for (uint64_t seed = 0; seed < 20; ++seed) {
    std::mt19937 chance(seed);
    EXPECT_EQ(
        run([&](const Enabled& on) { return on[9] ? runs <= 4 || chance() % 2 == 0 : runs > 4 && chance() % 4 == 0; }),
        End::Flaky);
    EXPECT_EQ(sets, Sets());
  }
}

}  // namespace
}  // namespace assay
