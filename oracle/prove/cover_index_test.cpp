// Holds the index against comparing each rule with every earlier one.
#include "oracle/prove/cover_index.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <bitset>
#include <random>

#include "oracle/gotree/go_tree.h"
#include "oracle/prove/batch.h"

namespace assay {
namespace {

bool is_same(const Cover& x, const Cover& y) { return x.rule == y.rule && x.nodes == y.nodes; }

// For which values the conditions hold, of a rule whose one input is an aux int of 8 bits.
std::bitset<256> where_it_fires(const Rule& rule) {
  std::bitset<256> fires;
  TermGraph graph;
  for (size_t bits = 0; bits < fires.size(); ++bits) {
    const auto value = [&](const TermNode&, std::span<const Term>) {
      return graph.resize(graph.constant(8, bits), 64, true);
    };
    fires[bits] = std::ranges::all_of(graph.import(rule.graph, rule.conditions, value),
                                      [&](Term condition) { return graph.is_constant(condition, 1); });
  }
  return fires;
}

std::string random_condition(std::mt19937& random, unsigned depth) {
  if (depth != 0 && random() % 3 != 0) {
    const std::string left = random_condition(random, depth - 1), right = random_condition(random, depth - 1);
    const char* negation = random() % 3 == 0 ? "!" : "";
    return fmt::format("{}({} {} {})", negation, left, random() % 2 == 0 ? "&&" : "||", right);
  }
  constexpr const char* comparisons[] = {"==", "==", "!=", "<", "<=", ">", ">="};
  constexpr int constants[] = {-128, -127, -2, -1, 0, 1, 2, 3, 126, 127};
  const int constant = constants[random() % std::size(constants)];
  const char* comparison = comparisons[random() % std::size(comparisons)];
  switch (random() % 5) {
    case 0: return fmt::format("uint8(c) {} {}", comparison, constant & 0xff);
    case 1: return fmt::format("c&3 {} {}", comparison, constant & 3);
    case 2: return fmt::format("{} {} c", constant, comparison);
    default: return fmt::format("c {} {}", comparison, constant);
  }
}

TEST(CoverIndex, LeavesOutOnlyRulesThatNeverFireWithThisOne) {
  constexpr const char* matches[] = {"(And8 x (Const8 [c]))", "(And8 (Const8 [c]) x)", "(And8 (Neg8 x) (Const8 [c]))",
                                     "(Or8 x (Const8 [c]))"};
  std::mt19937 random(1);
  std::string text;
  for (int i = 0; i < 400; ++i) {
    const char* match = matches[random() % std::size(matches)];
    text += fmt::format("{} && {} => x\n", match, random_condition(random, 2));
  }
  const RuleGroup group = user_group({"test.rules", text}, nullptr);
  std::map<const Rule*, std::bitset<256>> fires;
  const CoverIndex index(group);
  size_t left_out = 0;
  for (const Rule& rule : group.rules) {
    fires[&rule] = where_it_fires(rule);
    const std::vector<Cover> found = index.covers_of(rule);
    auto next = found.begin();
    for (const Cover& cover : earlier_covers(rule, group)) {
      if (next != found.end() && is_same(*next, cover)) {
        ++next;
      } else {
        ASSERT_TRUE((fires[&rule] & fires[cover.rule]).none()) << rule.text << "\n" << cover.rule->text;
        ++left_out;
      }
    }
    ASSERT_TRUE(next == found.end()) << rule.text;
  }
  EXPECT_GT(left_out, 1000);
}

TEST(CoverIndex, FindsEveryCoverOfABuiltInRuleWithNoBounds) {
  size_t covers = 0;
  for (const RuleGroup& group : builtin_groups(nullptr, {})) {
    const CoverIndex index(group);
    for (const Rule& rule : group.rules) {
      if (!proving::bounds_of(rule).empty()) continue;
      const std::vector<Cover> all = earlier_covers(rule, group);
      EXPECT_TRUE(std::ranges::equal(index.covers_of(rule), all, is_same)) << rule.text;
      covers += all.size();
    }
  }
  EXPECT_GT(covers, 100);
}

TEST(CoverIndex, TellsApartTheMembersOfAFamily) {
  std::string text;
  for (int i = 0; i < 100; ++i) {
    text += fmt::format("(Add64 x (Const64 [{}])) => x\n", i - 50);
    text += fmt::format("(Sub64 x (Const64 [c])) && c >= {} && c < {} => x\n", 10 * i - 500, 10 * i - 490);
    text += fmt::format("(Or64 x (Const64 [c])) && c&255 == {} => x\n", i);
    text += fmt::format("(Lsh64x64 (Const64 [{}]) (Const64 [{}])) => (Const64 [0])\n", i / 10, i % 10);
  }
  const RuleGroup group = user_group({"test.rules", text}, nullptr);
  const CoverIndex index(group);
  for (const Rule& rule : group.rules) EXPECT_TRUE(index.covers_of(rule).empty()) << rule.text;
}

TEST(CoverIndex, ComparesTheConstantsThatACoverLaysOnEachOther) {
  const std::string text =
      "(Add8 (Const8 [1]) (Const8 [2])) => (Const8 [3])\n(Add8 (Const8 [2]) (Const8 [1])) => (Const8 [3])\n";
  const RuleGroup group = user_group({"test.rules", text}, nullptr);
  const std::vector<Cover> covers = CoverIndex(group).covers_of(group.rules[1]);
  ASSERT_EQ(covers.size(), 1);
  EXPECT_EQ(covers[0].nodes, (std::vector<uint32_t>{0, 2, 1}));
}

TEST(CoverIndex, KeepsWhatSavesOneOfGosRulesFromACrash) {
  SourceStore store;
  GoTree tree("/usr/lib/go-1.19", store);
  const SourceFile draft{"draft.rules",
                         "(Mul8 x (Const8 [0])) => (Const8 [0])\n(Mul8 x (Const8 [c])) && 9/c == 9 && c == 1 => x\n"};
  const RuleGroup group = go_group(tree, "generic", &draft);
  EXPECT_EQ(prove_all({&group, 1}, {}).back().proof.crash, "");
}

}  // namespace
}  // namespace assay
