// Breaks the built-in rules at random. If running the two sides tells a mutant from a right rule, the prover must too.
#include <gtest/gtest.h>

#include "backend/lang/program.h"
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

bool has_same_signature(const OpInfo& a, const OpInfo& b) {
  const auto bits = [](const Parameter& parameter) { return operand_bits(parameter.operand, 8); };
  return is_on_integers(b) && operand_bits(a.results[0], 8) == operand_bits(b.results[0], 8) &&
         a.aux_int.has_value() == b.aux_int.has_value() &&
         std::ranges::equal(a.parameters, b.parameters, {}, bits, bits);
}

void mutate(Rule& rule, const OpTable& ops, std::mt19937_64& random) {
  ResultNode& node = rule.result[random() % rule.result.size()];
  MatchNode& matched = rule.match[random() % rule.match.size()];
  const auto change_op = [&](Op& op) {
    for (int tries = 0; tries < 1000 && op != Op::Invalid; ++tries) {
      const auto other = static_cast<Op>(random() % ops.size());
      if (other != op && has_same_signature(ops[op], ops[other])) return void(op = other);
    }
  };
  const unsigned choice = random() % 4;
  if (choice == 0 && !rule.conditions.empty()) {
    rule.conditions.erase(rule.conditions.begin() + static_cast<ptrdiff_t>(random() % rule.conditions.size()));
  } else if (choice == 1 && node.aux_int != Term::None) {
    node.aux_int = rule.graph.binary(TermKind::Xor, node.aux_int, rule.graph.constant(64, 1));
  } else {
    change_op(choice == 2 || node.op == Op::Invalid ? matched.op : node.op);
  }
}

TEST(Mutants, ThoseThatTestingTellsApartAreRefuted) {
  std::mt19937_64 random(4);
  Prover prover({});
  size_t caught = 0;
  for (RuleGroup& group : builtin_groups(nullptr, std::array<std::string, 1>{"generic"})) {
    RuleRunner runner(*group.theory);
    for (Rule& rule : group.rules) {
      if (!runner.can_run(rule) || random() % 2 == 0) continue;
      ASSERT_FALSE(runner.finds_fault(rule, random)) << rule.text;
      mutate(rule, group.theory->ops, random);
      if (!runner.finds_fault(rule, random)) continue;
      const Proof proof = prover.prove(rule, *group.theory);
      EXPECT_EQ(proof.verdict, Verdict::Refuted) << "a mutant of " << rule.text << ": " << proof.reason;
      ++caught;
    }
  }
  EXPECT_GT(caught, 100);
}

}  // namespace
}  // namespace assay
