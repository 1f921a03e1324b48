// Planted matches make their rules fire, whatever their conditions ask of the constants, and break no program.
#include <gtest/gtest.h>

#include "backend/ir/verifier.h"
#include "backend/passes/compiler.h"
#include "backend/target/target.h"
#include "fuzz/gen/generator.h"
#include "fuzz/gen/rule_direction.h"
#include "oracle/interp/interpreter.h"

namespace assay {
namespace {

// Chance alone would hardly ever match one of these.
constexpr std::string_view rare_rules = R"(
(Add64 (Mul64 x (Const64 [c])) (Const64 [d])) && c == 0x123456789 && d == 3*c+11 => x
(Xor32 (RotateLeft32 (Bswap32 x) (Const8 [13])) (Const32 [c])) && c > 1000000 && c < 1000010 => x
(And16 (Or16 x (Const16 [c])) (Const16 [d])) && c == ^d && d+1 == 0x1234 => x
(Select1 (Mul64uhilo (Const64 [77777]) (Neg64 (Bswap64 x)))) => x
(Mul64F (Sqrt x) (Const64F [c])) && c == 1234.5 => x
(If (Less8U (Xor8 x (Const8 [91])) (BitRev8 x)) yes no) => (First yes no)
(CondSelect (Const16 [321]) (Com16 x) (Eq16 x (Const16 [-654]))) => x
(Load <t> (OffPtr [14] p) (Store {u} (OffPtr [24] q) _ mem)) && t.Size() == 2 && u.IsFloat() && p == q => (Const16 [0])
(Store {t} p _ old:(Zero [24] (OffPtr [3] q) _)) && t.Size() == 1 && p == q => old
)";

// How often each rule whose file has that prefix fires, as the generic passes run on some programs.
std::vector<std::pair<std::string, uint64_t>> firings(std::span<const SourceFile> user_rules, bool directed,
                                                      std::string_view prefix, uint64_t programs) {
  const Target& target = find_target("amd64");
  const RuleBook book(target, user_rules);
  const RuleDirection direction(user_rules);
  Compiler compiler(target, book);
  Generator generator({.direction = directed ? &direction : nullptr});
  Module module;
  for (uint64_t index = 0; index < programs; ++index) {
    module.clear();
    const Function& f = generator.generate(1, index, module);
    // The rare rules are wrong, so nothing is checked of the result.
    compiler.run_passes(f, {.stop_after = find_pass("opt")});
  }
  std::vector<std::pair<std::string, uint64_t>> counts;
  for (size_t i = 0; i < book.size(); ++i) {
    const Rule& rule = book.rule(i);
    if (rule.position.file.starts_with(prefix)) counts.emplace_back(rule.text, compiler.rewriter().fired[i]);
  }
  return counts;
}

TEST(Planting, FiresRulesThatChanceDoesNot) {
  const std::array files = {SourceFile{"rare.rules", rare_rules}};
  const auto directed = firings(files, true, "rare", 500);
  EXPECT_EQ(directed.size(), 9);
  for (const auto& [text, count] : directed) EXPECT_GE(count, 3) << text;
  for (const auto& [text, count] : firings(files, false, "rare", 500)) EXPECT_EQ(count, 0) << text;
}

TEST(Planting, FiresNearlyAllBuiltInGenericRules) {
  const auto counts = firings({}, true, "backend/rules/generic/", 8000);
  const auto idle = std::ranges::count(counts, 0, &std::pair<std::string, uint64_t>::second);
  EXPECT_GT(counts.size(), 500);
  EXPECT_LT(idle, counts.size() * 3 / 100);
}

TEST(Planting, KeepsProgramsValidForRulesThatAreOddOrCannotMatch) {
  constexpr std::string_view text = R"(
(Add64 x (SignExt8to64 x)) => x
(Add32 (Const8 [c]) (Load p (Move [n] (OffPtr [a] (OffPtr [b] p)) (OffPtr [e] q) _))) && n > 20 => (Const32 [0])
(Cast64Fto64 (Div64F x x)) => (Const64 [0])
(Cvt64Fto32 (CondSelect (Load p m) y (Load p m))) => (Const32 [0])
(Div32 [true] x (Sub32 x x)) => x
(Store p (Less64 x y) (Store p p mem)) => mem
(Store p (Add64F x x) (Store q (StringLen s) (VarDef mem))) => mem
(OffPtr [c] (OffPtr [d] (Addr (SB)))) && c > 1000 => (ConstNil)
(Neg64 (Select0 (AtomicLoad64 p m))) => (Const64 [0])
(Lsh64x64 [true] (Phi x y) (Const64 [c])) && c > 64 => x
(CondSelect (ConstBool [c]) x (Not x)) => x
(Select0 (Add64carry x x (Const64 [7]))) => x
)";
  const std::array files = {SourceFile{"odd.rules", text}};
  const RuleDirection direction(files);
  ASSERT_TRUE(direction.has_user_rules());
  Generator generator({.direction = &direction});
  const Target& target = find_target("mips");
  Interpreter interpreter(target);
  Module module;
  Invocation invocation;
  Outcome outcome;
  for (uint64_t index = 0; index < 1000; ++index) {
    module.clear();
    generator.generate(1, index, module);
    for (const Function* f : module.functions()) {
      verify(*f, 4);
      verify(*f, 8);
    }
    interpreter.load(module);
    for (const assay::Run& run : module.runs) {
      lay_out_run(module, run, target.machine, invocation);
      interpreter.run(invocation, outcome);
      ASSERT_TRUE(outcome.finished()) << "program " << index << ": " << outcome.detail;
    }
  }
}

}  // namespace
}  // namespace assay
