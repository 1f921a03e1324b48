// The mutator's edits, the sample, and the prover's part: what running two sides tells apart, it must refute.
#include <gtest/gtest.h>

#include <set>

#include "backend/lang/program.h"
#include "fuzz/mutate/sample.h"
#include "oracle/prove/prover.h"
#include "oracle/prove/rule_groups.h"
#include "oracle/smt/random_terms_test.h"

namespace assay {
namespace {

bool is_on_integers(const OpInfo& info) {
  const auto is_sized = [](Operand operand) { return operand <= Operand::UInt64; };
  return info.structure == Structure::None && info.aux == AuxKind::None && info.results.size() == 1 &&
         is_sized(info.results[0]) && std::ranges::all_of(info.parameters, is_sized, &Parameter::operand);
}

// Runs rules on integers whose conditions ask nothing of the compiler. It shares only the meanings with the prover.
class RuleRunner {
 public:
  explicit RuleRunner(const Theory& theory) : theory_(theory) {}

  bool can_run(const Rule& rule) const {
    const auto is_plain = [&](const auto& node) {
      return node.op == Op::Invalid || is_on_integers(theory_.ops[node.op]);
    };
    const auto asks = [&](Term term) { return rule.graph[term].kind == TermKind::Query; };
    return std::ranges::all_of(rule.match, is_plain) && std::ranges::all_of(rule.result, is_plain) &&
           std::ranges::none_of(rule.graph.reachable(roots(rule)), asks);
  }

  bool finds_fault(const Rule& rule, std::mt19937_64& random) {
    const std::vector<Term> terms = roots(rule);
    const Program program(rule.graph, terms);
    for (int run = 0; run < 300; ++run) {
      std::vector<uint64_t> inputs(4 * rule.match.size()), outputs(terms.size());
      std::vector<std::optional<uint64_t>> values(rule.match.size());
      bool valid = true;
      const std::function<uint64_t(size_t, unsigned)> match = [&](size_t i, unsigned width) {
        const MatchNode& node = rule.match[i];
        inputs[match_input(i, MatchField::Value)] = i + 1;
        if (values[i] || node.op == Op::Invalid)
          return *(values[i] ? values[i] : values[i] = random_value(random, width));
        const OpInfo& info = theory_.ops[node.op];
        const unsigned bits = info.aux_int ? operand_bits(info.aux_int->operand, 8) : 0;
        const uint64_t aux = bits == 0 ? 0 : random_value(random, bits);
        inputs[match_input(i, MatchField::AuxInt)] =
            bits <= 1 ? aux : static_cast<int64_t>(aux << (64 - bits)) >> (64 - bits);
        std::vector<uint64_t> arguments;
        for (const uint16_t argument : node.args)
          arguments.push_back(match(argument, operand_bits(info.parameters[arguments.size()].operand, 8)));
        return *(values[i] = apply(node.op, aux, arguments, valid));
      };
      const uint64_t wanted = match(0, 0);
      program.run(inputs.data(), outputs.data(), environment_);
      if (!valid || std::count(outputs.begin(), outputs.begin() + std::ssize(rule.conditions), 0) != 0) continue;

      std::vector<uint64_t> results;
      size_t next = rule.conditions.size();
      for (const ResultNode& node : rule.result) {
        std::vector<uint64_t> arguments;
        for (const uint16_t argument : node.args) arguments.push_back(results[argument]);
        const uint64_t aux = node.aux_int == Term::None ? 0 : outputs[next++];
        results.push_back(node.kind == ResultNode::Kind::New ? apply(node.op, aux, arguments, valid)
                                                             : *values[node.matched]);
      }
      if (!valid || results.back() != wanted) return true;
    }
    return false;
  }

 private:
  static std::vector<Term> roots(const Rule& rule) {
    std::vector<Term> terms = rule.conditions;
    for (const ResultNode& node : rule.result) {
      if (node.aux_int != Term::None) terms.push_back(node.aux_int);
    }
    return terms;
  }

  uint64_t apply(Op op, uint64_t aux, std::vector<uint64_t> inputs, bool& valid) {
    const Meaning& meaning = theory_.meanings(0).of(op);
    const auto entry =
        programs_.contains(op)
            ? programs_.find(op)
            : programs_.try_emplace(op, meaning.graph, std::array{meaning.results[0], meaning.precondition}).first;
    inputs.insert(inputs.begin(), {aux, 0, 0});
    std::array<uint64_t, 2> outputs{};
    entry->second.run(inputs.data(), outputs.data(), environment_);
    valid &= outputs[1] != 0;
    return outputs[0];
  }

  const Theory& theory_;
  Environment environment_{QueryContext{}};
  std::map<Op, Program> programs_;
};

TEST(Mutants, ThoseThatTestingTellsApartAreRefuted) {
  std::mt19937_64 random(4);
  Prover prover({});
  Random edits(4, 0);
  const RuleReader reader(generic_ops());
  size_t caught = 0;
  for (RuleGroup& group : builtin_groups(nullptr, std::array<std::string, 1>{"generic"})) {
    RuleRunner runner(*group.theory);
    for (const Rule& original : group.rules) {
      if (!runner.can_run(original) || random() % 2 == 0) continue;
      ASSERT_FALSE(runner.finds_fault(original, random)) << original.text;
      const std::optional<MutatedText> mutant = mutate(original, generic_ops(), edits);
      if (!mutant) continue;
      Rule rule;
      try {
        rule = std::move(reader.read({"mutant.rules", mutant->text}).at(0));
      } catch (const InputError&) {
        continue;
      }
      if (!rule.unsupported.empty() || !runner.can_run(rule) || !runner.finds_fault(rule, random)) continue;
      const Proof proof = prover.prove(rule, *group.theory);
      EXPECT_EQ(proof.verdict, Verdict::Refuted) << rule.text << ": " << proof.reason;
      ++caught;
    }
  }
  EXPECT_GT(caught, 100);
}

// What lets the sample drop a mutant that is wrong only for a local at another base.
TEST(Mutants, TheBuiltInRulesKeepLocalsAtTheStackPointer) {
  Prover prover({});
  size_t proved = 0;
  for (const RuleGroup& group : builtin_groups(nullptr, {})) {
    const OpTable& ops = group.theory->ops;
    Conventions conventions = group.theory->conventions;
    conventions.locals_at_sp = true;
    const Theory theory(ops, group.theory->machines, conventions);
    const auto gives_symbol = [&](const ResultNode& node) {
      return node.aux != Term::None && !is_generic(node.op) && ops[node.op].aux == AuxKind::Symbol;
    };
    for (const Rule& rule : group.rules) {
      if (std::ranges::none_of(rule.result, gives_symbol)) continue;
      const Proof proof = prover.prove(rule, theory);
      EXPECT_EQ(proof.verdict, Verdict::Proved) << rule.text << ": " << proof.reason;
      ++proved;
    }
  }
  EXPECT_GT(proved, 400);
}

TEST(Mutator, MakesEveryKindOfEdit) {
  const std::vector<Rule> rules =
      RuleReader(generic_ops())
          .read(
              {"one.rules", "(Sub32 (Add32 x (Const32 [c])) y) && c < 8 && is16Bit(int64(c)) => (Add32 (Neg32 y) x)"});
  std::set<std::pair<Mutation, std::string>> found;
  Random random(1, 0);
  for (int i = 0; i < 3000; ++i) {
    const MutatedText mutated = mutate(rules[0], generic_ops(), random).value();
    ASSERT_NE(mutated.text, rules[0].text);
    found.emplace(mutated.mutation, mutated.text);
  }
  const auto has = [&](Mutation mutation, std::string_view condition, std::string_view result) {
    return found.contains(
        {mutation, "(Sub32 (Add32 x (Const32 [c])) y) " + std::string(condition) + "=> " + std::string(result)});
  };
  constexpr std::string_view condition = "&& c < 8 && is16Bit(int64(c)) ", result = "(Add32 (Neg32 y) x)";
  EXPECT_TRUE(has(Mutation::Op, condition, "(And32 (Neg32 y) x)"));
  EXPECT_TRUE(has(Mutation::Operand, condition, "(Add32 (Neg32 x) x)"));
  EXPECT_TRUE(has(Mutation::Operand, condition, "(Add32 x (Neg32 y))"));
  EXPECT_TRUE(has(Mutation::Omission, condition, "(Add32 y x)"));
  EXPECT_TRUE(has(Mutation::Constant, "&& c < 9 && is16Bit(int64(c)) ", result));
  EXPECT_TRUE(has(Mutation::Condition, "&& is16Bit(int64(c)) ", result));
  EXPECT_TRUE(has(Mutation::Operator, "&& c <= 8 && is16Bit(int64(c)) ", result));
  EXPECT_TRUE(has(Mutation::Width, "&& c < 8 && is32Bit(int64(c)) ", result));
}

TEST(MutantSample, DependsOnTheSeedButNotOnTheThreadsOrTheCount) {
  const auto texts = [](const SampleOptions& options) {
    std::vector<std::string> all;
    for (const Mutant& mutant : sample_mutants(options).mutants) all.push_back(mutant.text);
    return all;
  };
  std::vector<std::string> longer = texts({.seed = 5, .count = 12, .sets = {"mips"}, .jobs = 3});
  ASSERT_EQ(longer.size(), 12);
  longer.resize(8);
  EXPECT_EQ(texts({.seed = 5, .count = 8, .sets = {"mips"}}), longer);
  EXPECT_NE(texts({.seed = 6, .count = 8, .sets = {"mips"}}), longer);
}

}  // namespace
}  // namespace assay
