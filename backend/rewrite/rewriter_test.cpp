// Runs small rule files on small functions, and looks at what is left.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "backend/ir/text.h"
#include "backend/ir/verifier.h"
#include "backend/rewrite/rule_index.h"
#include "backend/target/target.h"

namespace assay {
namespace {

constexpr std::string_view prologue = R"(func f(x int64, y int64, p *int64, q *int64, c bool) int64
  b1:
    v1 = InitMem <mem>
    v2 = Arg <int64> {x}
    v3 = Arg <int64> {y}
    v4 = Arg <*int64> {p}
    v5 = Arg <*int64> {q}
    v6 = Arg <bool> {c}
)";

std::string returning(int value, int memory = 1) {
  return fmt::format("v900000 = MakeResult <int64,mem> v{} v{}\nRet v900000\n", value, memory);
}

// Only the given rules are switched on.
class Trial {
 public:
  Trial(std::string rules, const std::string& body, std::string_view target_name = "amd64")
      : target_(find_target(target_name)),
        book_(target_, std::array{store_.add("try.rules", std::move(rules))}),
        rewriter(book_),
        module_(parse_module(store_.add("f.ssa", std::string(prologue) + body))),
        f(*module_->functions()[0]) {
    for (size_t i = 0; i < book_.size(); ++i) rewriter.disabled[i] = book_.rule(i).position.file != "try.rules";
    f.bind(target_);
  }

  Trial& run() {
    rewriter.rewrite(f, RuleSet::Generic, "opt");
    verify(f);
    return *this;
  }
  uint64_t fired(size_t rule = 0) const { return rewriter.fired[rule]; }
  const Value& result() const { return *f.blocks.back()->control()->arg(0); }

 private:
  SourceStore store_;
  const Target& target_;
  RuleBook book_;

 public:
  Rewriter rewriter;

 private:
  std::unique_ptr<Module> module_;

 public:
  Function& f;
};

template <class Error, class Action>
std::string message_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST(Rewriter, TheFirstRuleWinsUnlessItIsOff) {
  const std::string rules = "(Add64 x y) => (Or64 x y)\n(Add64 (Arg) y) => y\n";
  const std::string body = "v7 = Add64 <int64> v2 v3\n" + returning(7);
  EXPECT_EQ(Trial(rules, body).run().result().op, Op::Or64);
  Trial second(rules, body);
  second.rewriter.disabled[0] = 1;
  EXPECT_EQ(second.run().result().label, 3);
  EXPECT_EQ(second.fired(0), 0);
  EXPECT_EQ(second.fired(1), 1);
}

TEST(Rewriter, BacktracksOverEveryOrder) {
  for (int order = 0; order < 8; ++order) {
    const auto pair = [&](int bit, int a, int b) {
      return order >> bit & 1 ? fmt::format("v{} v{}\n", a, b) : fmt::format("v{} v{}\n", b, a);
    };
    Trial trial("(Add64 (Mul64 a b) (And64 a k)) && k.AuxInt == 5 => b",
                "v7 = Const64 <int64> [5]\nv8 = Mul64 <int64> " + pair(0, 2, 3) + "v9 = And64 <int64> " +
                    pair(1, 2, 7) + "v10 = Add64 <int64> " + pair(2, 8, 9) + returning(10));
    EXPECT_EQ(trial.run().result().label, 3) << order;
  }
}

TEST(Rewriter, RulesAreSpecialisedToTheTarget) {
  const std::string rule = "(Neg64 x) && config.PtrSize == 4 && config.BigEndian => x";
  const std::string body = "v7 = Neg64 <int64> v2\n" + returning(7);
  EXPECT_EQ(Trial(rule, body, "amd64").run().fired(), 0);
  EXPECT_EQ(Trial(rule, body, "mips").run().fired(), 1);
}

TEST(Rewriter, ARuleIsTriedAgainWhenAUseGoesAway) {
  Trial trial("(Com64 n:(Neg64 x)) && n.Uses == 1 => x\n(Or64 a (Neg64 _)) => a",
              "v7 = Neg64 <int64> v2\nv8 = Com64 <int64> v7\nv9 = Or64 <int64> v8 v7\n" + returning(9));
  EXPECT_EQ(trial.run().result().label, 2);
}

TEST(Rewriter, NamesFollowValuesAndLinesAreKept) {
  Trial trial("(Neg64 (Neg64 x)) => x\n(Com64 x) => (Sub64 (Mul64 x x) x)",
              "v7 = Neg64 <int64> v2\nv8 = Neg64 <int64> v7 (t[int64])\n(12) v9 = Com64 <int64> v8\n" + returning(9));
  EXPECT_EQ(trial.run().result().arg(0)->position.line, 12);
  ASSERT_EQ(trial.f.namings.size(), 1);
  EXPECT_EQ(trial.f.namings[0].value->label, 2);
}

TEST(Rewriter, SwappedSuccessorsKeepTheirPhisAndLikelihood) {
  Trial trial("(If (Not c) yes no) => (If c no yes)",
              "v7 = Not <bool> v6\nIf v7 -> b2 b3 (likely)\nb2: <- b1\nPlain -> b3\nb3: <- b1 b2\n"
              "v8 = Phi <int64> v2 v3\n" +
                  returning(8));
  const Block* entry = trial.run().f.entry();
  EXPECT_EQ(entry->control()->label, 6);
  EXPECT_EQ(entry->successor(0)->label, 3);
  EXPECT_EQ(entry->likelihood, Likelihood::Unlikely);
  EXPECT_EQ(trial.result().arg(entry->successors[0].index)->label, 2);
}

TEST(Rewriter, ALoadPassesAStoreOnlyWhereItCan) {
  const std::string rule = "(Load <t> p (Store q _ mem)) && p != q => (Load <t> p mem)";
  const std::string store = "v7 = Store <mem> {int64} v5 v2 v1\n";
  const std::string load = "v9 = Load <int64> v4 v7\n" + returning(9, 7);
  EXPECT_EQ(Trial(rule, store + load).run().fired(), 1);
  EXPECT_EQ(Trial(rule, store + "Plain -> b2\nb2: <- b1\n" + load).run().result().block->label, 1);
  // Not above its guard, and not before its own address is known.
  EXPECT_EQ(Trial(rule, store + "If v6 -> b2 b3\nb2: <- b1\nv8 = Panic <mem> [index] v7\nExit v8\nb3: <- b1\n" + load)
                .run()
                .fired(),
            0);
  EXPECT_EQ(
      Trial(rule, store + "v8 = NilCheck <*int64> v4 v7\nv9 = Load <int64> v8 v7\n" + returning(9, 7)).run().fired(),
      0);
}

TEST(Rewriter, AStoreIsDroppedOnlyIfNothingElseReadsIt) {
  const std::string rule = "(Store {t} p x (Store {t} p _ mem)) => (Store {t} p x mem)";
  const std::string stores = "v7 = Store <mem> {int64} v4 v2 v1\nv8 = Store <mem> {int64} v4 v3 v7\n";
  EXPECT_EQ(Trial(rule, stores + returning(2, 8)).run().fired(), 1);
  EXPECT_EQ(Trial(rule, stores + "v9 = Load <int64> v5 v7\n" + returning(9, 8)).run().fired(), 0);
}

TEST(Rewriter, FoldsOnlyWhatIsDefined) {
  const auto fold = [](const std::string& body) { return Trial("", body + returning(9)).run().result().op; };
  const std::string integers = "v7 = Const64 <int64> [7]\nv8 = Const64 <int64> [0]\n";
  EXPECT_EQ(fold(integers + "v9 = Div64 <int64> v8 v7\n"), Op::Const64);
  EXPECT_EQ(fold(integers + "v9 = Div64 <int64> v7 v8\n"), Op::Div64);
  EXPECT_EQ(fold("v7 = Const64F <float64> [1e18]\nv9 = Cvt64Fto64 <int64> v7\n"), Op::Const64);
  EXPECT_EQ(fold("v7 = Const64F <float64> [1e19]\nv9 = Cvt64Fto64 <int64> v7\n"), Op::Cvt64Fto64);
  EXPECT_EQ(fold("v7 = Const64F <float64> [0]\nv8 = Div64F <float64> v7 v7\nv9 = Cast64Fto64 <int64> v8\n"),
            Op::Cast64Fto64);
}

TEST(Rewriter, ALongChainInReverseOrderTakesOneRewriteForEachLink) {
  constexpr int length = 30000;
  std::string body;
  for (int i = length; i > 0; --i) body += fmt::format("v{} = Add64 <int64> v{} v7\n", 10 + i, 9 + i);
  Trial trial("(Add64 (Add64 x (Const64 [c])) (Const64 [d])) => (Add64 x (Const64 [c+d]))",
              body + "v7 = Const64 <int64> [1]\nv10 = Copy <int64> v2\n" + returning(10 + length));
  EXPECT_EQ(trial.run().result().arg(1)->aux_int, length);
  EXPECT_EQ(trial.fired(), length - 1);
  EXPECT_EQ(trial.f.entry()->values.size(), 5);
}

TEST(Rewriter, RulesThatNeverEndAreNamed) {
  const auto fault = [](const std::string& rules) {
    return message_of<CompilerFault>([&] { Trial(rules, "v7 = Sub64 <int64> v2 v3\n" + returning(7)).run(); });
  };
  const std::string cycle = fault("(Sub64 x y) => (Or64 x y)\n(Or64 x y) => (And64 x y)\n(And64 x y) => (Or64 x y)");
  EXPECT_EQ(cycle.find("try.rules:1"), std::string::npos) << cycle;
  EXPECT_NE(cycle.find("try.rules:2"), std::string::npos) << cycle;
  EXPECT_NE(cycle.find("try.rules:3"), std::string::npos) << cycle;
  EXPECT_NE(fault("(Sub64 x y) => (Neg64 (Sub64 y x))").find("try.rules:1"), std::string::npos);
}

TEST(Rewriter, TestsOfTheRootsTypeAndAuxIntAreExact) {
  const auto fired = [](const std::string& rule) {
    return Trial(rule, "v7 = OffPtr <*int64> [256] v4\nv8 = Load <int64> v7 v1\n" + returning(8)).run().fired();
  };
  EXPECT_EQ(fired("(OffPtr [0] p) => p"), 0);
  EXPECT_EQ(fired("(OffPtr [c] p) && int8(c) == 0 => p"), 1);
  EXPECT_EQ(fired("(OffPtr [c] p) && c != 8 => p"), 1);
  EXPECT_EQ(fired("(OffPtr <t> p) && t.Elem().Size() == 8 => p"), 1);
  EXPECT_EQ(fired("(OffPtr <t> p) && t == typ.BytePtr => p"), 0);
  EXPECT_EQ(fired("(OffPtr <t> p) && t != typ.BytePtr && t.Size() == 8 => p"), 1);
}

// They are compiled on first use, so nothing else would notice a rare one that the engine cannot run.
TEST(RuleBook, EveryBuiltInRuleCompiles) {
  for (const std::string_view name : target_names()) {
    const RuleIndex index(find_target(name), {});
    size_t usable = 0;
    for (size_t number = 0; number < RuleIndex::group_count; ++number) {
      const RuleTable* group = index.group(number);
      for (size_t op = 0; group != nullptr && op < group->rules.size(); ++op) {
        if (group->rules[op].empty()) continue;
        for (const Candidate* c = index.candidates(*group, static_cast<Op>(op)).first(); c->rule() != nullptr; ++c) {
          usable += !c->is_swapped();
        }
      }
    }
    EXPECT_GT(usable, index.size() / 2) << name;
    EXPECT_LT(usable, index.size()) << name;  // Those for the other word size are dropped.
  }
}

TEST(RuleBook, RulesThatCannotRunAreErrors) {
  const std::string body = "v7 = Const64 <int64> [0]\nv8 = Add64 <int64> v2 v7\n" + returning(8);
  for (const char* rule : {"(Add64 x _) && noSuchHelper(x) => x", "(Add64 x (Const64 [c])) && 8/c == 1 => x",
                           "sum:(Add64 _ _) => (Neg64 sum)"}) {
    EXPECT_TRUE(message_of<InputError>([&] { Trial(rule, body).run(); }).starts_with("try.rules:1")) << rule;
  }
}

}  // namespace
}  // namespace assay
