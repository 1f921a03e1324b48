// The mutators' promises, and the fuzz targets without an engine.
#include <gtest/gtest.h>

#include <filesystem>
#include <numeric>
#include <set>

#include "backend/ir/text.h"
#include "backend/source/output.h"
#include "fuzz/engines/feedback.h"
#include "fuzz/engines/harness.h"
#include "fuzz/engines/mutations.h"
#include "fuzz/engines/program.h"
#include "fuzz/reduce/trace.h"

namespace assay {

std::span<const SourceFile> seed_files();

namespace {

constexpr size_t limit = 12'000;

std::string program_of(const std::string& op, const std::string& constant) {
  return "func f(x int64) int64\n b1:\n v1 = InitMem <mem>\n v2 = Arg <int64> {x}\n v3 = Const64 <int64> [" + constant +
         "]\n v4 = " + op + " <int64> v2 v3\n v5 = MakeResult <int64,mem> v4 v1\n Ret v5\nrun f(-5)\nrun f(9)\n";
}

std::vector<std::string> program_seeds() {
  std::vector<std::string> seeds;
  for (const SourceFile& seed : seed_files()) {
    if (read_program(seed.text) != nullptr) seeds.emplace_back(seed.text);
  }
  return seeds;
}

class Validity {
 public:
  Validity() {
    for (const std::string_view name : target_names())
      tracers_.emplace_back(*targets_.emplace_back(&find_target(name)));
  }

  void expect(const std::string& text) {
    SCOPED_TRACE(text);
    const std::unique_ptr<Module> module = parse_module({"mutant.ssa", text}, targets_);
    EXPECT_FALSE(module->runs.empty());
    for (Tracer& tracer : tracers_) EXPECT_TRUE(tracer.are_runs_valid(*module, program_fuel));
  }

 private:
  std::vector<const Target*> targets_;
  std::deque<Tracer> tracers_;
};

TEST(ProgramMutator, KeepsEveryGenerationWellTypedAndValid) {
  const std::unique_ptr<Mutator> mutator = make_program_mutator({});
  std::vector<std::string> pool = program_seeds();
  ASSERT_GT(pool.size(), 20U);
  Validity validity;
  Random random(1, 0);
  std::set<std::string> distinct;
  for (uint64_t seed = 0; seed < 1500; ++seed) {
    std::string& input = pool[random.below(pool.size())];
    const std::string mutant = mutator->mutate(input, random.among(pool), seed, limit);
    if (mutant.empty()) continue;
    EXPECT_NE(mutant, input);
    EXPECT_LE(mutant.size(), limit);
    validity.expect(mutant);
    distinct.insert(input = mutant);
  }
  EXPECT_GT(distinct.size(), 1450U);
}

TEST(ProgramMutator, NeverLeavesADivisionByZero) {
  const std::unique_ptr<Mutator> mutator = make_program_mutator({});
  Validity validity;
  size_t divisions = 0;
  for (uint64_t seed = 0; seed < 300; ++seed) {
    const std::string mutant = mutator->mutate(program_of("Div64", "1"), "", seed, 1000);
    if (!mutant.empty()) validity.expect(mutant);
    divisions += mutant.find("Div64") != std::string::npos;
  }
  EXPECT_GT(divisions, 100U);
}

TEST(ProgramMutator, DependsOnItsArgumentsAlone) {
  const std::unique_ptr<Mutator> used = make_program_mutator({});
  const std::vector<std::string> seeds = program_seeds();
  std::vector<std::string> mutants;
  for (size_t i = 0; i < seeds.size(); ++i) mutants.push_back(used->mutate(seeds[i], seeds[0], i, limit));
  const std::unique_ptr<Mutator> fresh = make_program_mutator({});
  for (size_t i = seeds.size(); i-- != 0;) EXPECT_EQ(fresh->mutate(seeds[i], seeds[0], i, limit), mutants[i]);
}

TEST(ProgramMutator, MakesAProgramOutOfAnything) {
  const std::unique_ptr<Mutator> mutator = make_program_mutator({});
  Validity validity;
  for (const std::string junk : {"", "\xff\n", "func f()\nrun f()\n"})
    validity.expect(mutator->mutate(junk, junk, 1, limit));
  EXPECT_EQ(mutator->mutate("", "", 1, 10), "");
}

TEST(ProgramMutator, CrossesTwoPrograms) {
  const std::unique_ptr<Mutator> mutator = make_program_mutator({});
  size_t grafted = 0, spliced = 0;
  for (uint64_t seed = 0; seed < 400; ++seed) {
    const std::string mutant =
        mutator->mutate(program_of("Mul64", "1234567"), program_of("Xor64", "7654321"), seed, limit);
    if (mutant.find("[1234567]") == std::string::npos || mutant.find("[7654321]") == std::string::npos) continue;
    ++(mutant.find("Store") == std::string::npos ? grafted : spliced);
  }
  EXPECT_GT(grafted, 5U);
  EXPECT_GT(spliced, 5U);
}

TEST(ProgramMutator, SplicesMostPairsOfPrograms) {
  const std::vector<std::string> seeds = program_seeds();
  Random random(1, 0);
  size_t spliced = 0;
  for (size_t i = 1; i < seeds.size(); ++i) {
    const std::unique_ptr<Module> both = splice_programs(*read_program(seeds[i]), *read_program(seeds[i - 1]), random);
    spliced += both != nullptr && read_program(to_string(*both)) != nullptr;
  }
  EXPECT_GT(spliced, seeds.size() * 2 / 3);
}

TEST(ProgramMutator, TrimsToShorterValidPrograms) {
  const std::unique_ptr<Mutator> mutator = make_program_mutator({});
  Validity validity;
  size_t trimmed = 0;
  for (const std::string& seed : program_seeds()) {
    const std::string shorter = mutator->trim(seed, 1);
    if (shorter.empty()) continue;
    EXPECT_LT(shorter.size(), seed.size());
    validity.expect(shorter);
    ++trimmed;
  }
  EXPECT_GT(trimmed, 20U);
}

TEST(TextMutator, MakesFilesThatAreReadAndFilesThatAreRefused) {
  const std::unique_ptr<Mutator> mutator = make_text_mutator();
  const std::string input = program_of("Add64", "1");
  size_t read = 0, refused = 0;
  for (uint64_t seed = 0; seed < 1000; ++seed) {
    const std::string mutant = mutator->mutate(input, program_of("Sub64", "2"), seed, 300);
    EXPECT_LE(mutant.size(), 300U);
    EXPECT_LT(mutator->trim(input, seed).size(), input.size());
    if (mutant != input) ++(read_program(mutant) != nullptr ? read : refused);
  }
  EXPECT_GT(read, 50U);
  EXPECT_GT(refused, 300U);
}

TEST(FuzzTargets, PassTheSeeds) {
  for (const std::string_view name : fuzz_target_names) {
    Harness harness({.fuzz_target = find_fuzz_target(name)});
    for (const SourceFile& seed : seed_files()) EXPECT_EQ(harness.test(seed.text), "") << name << " " << seed.name;
  }
}

std::string test_with_rule(FuzzTarget target, const std::string& rule, const std::string& input) {
  const std::string path = testing::TempDir() + "assay-engines-" + std::to_string(getpid()) + ".rules";
  write_file(path, rule);
  Harness harness({.fuzz_target = target, .targets = {"amd64"}, .rule_paths = {path}});
  std::filesystem::remove(path);
  return harness.test(input);
}

TEST(FuzzTargets, ReportWrongCodeAndBrokenInvariants) {
  for (const FuzzTarget target : {FuzzTarget::Pipeline, FuzzTarget::Native}) {
    EXPECT_EQ(test_with_rule(target, "(Mod64 x (Const64 [8])) => (And64 x (Const64 [7]))", program_of("Mod64", "8")),
              "miscompile on amd64: f(-5): expected -5, got 3");
  }
  const std::string endless = "(Mod64 x y) => (Div64 x y)\n(Div64 x y) => (Mod64 x y)";
  EXPECT_TRUE(test_with_rule(FuzzTarget::Allocator, endless, program_of("Mod64", "8")).starts_with("in pass \"opt\""));
}

TEST(FuzzTargets, CountTheRulesThatFire) {
  const std::span<uint8_t> counters = rule_counters();
  const std::string rule = "(Xor64 x (Const64 [77])) => (Com64 (Xor64 <x.Type> x (Const64 <x.Type> [-78])))";
  for (const FuzzTarget target : {FuzzTarget::Pipeline, FuzzTarget::Allocator, FuzzTarget::Native}) {
    std::ranges::fill(counters, 0);
    test_with_rule(target, rule, program_of("Xor64", "76"));
    EXPECT_EQ(counters[0], 0);
    EXPECT_GT(std::accumulate(counters.begin(), counters.end(), 0), 0);
    test_with_rule(target, rule, program_of("Xor64", "77"));
    EXPECT_GT(counters[0], 0);
  }
}

}  // namespace
}  // namespace assay
