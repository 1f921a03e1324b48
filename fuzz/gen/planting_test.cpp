// Planted matches make their rules fire, whatever their conditions ask of the constants, and break no program.
#include <gtest/gtest.h>

#include "backend/ir/text.h"
#include "backend/ir/verifier.h"
#include "backend/passes/compiler.h"
#include "backend/target/target.h"
#include "fuzz/gen/generator.h"
#include "fuzz/gen/solver_inputs.h"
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
  const auto counts = firings({}, true, "backend/rules/generic/", 12000);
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
(Load (AddPtr (OffPtr [c] (LocalAddr (SP) _)) (Lsh64x64 (Load p m) i)) m) && c < -5000 => (Const64 [0])
(EqPtr (NilCheck (SubPtr p (Mul32 i i)) _) (PtrIndex p i)) => (ConstBool [true])
(Store p (SliceMake q (Add64 n (Const64 [c])) n) (KeepAlive (IMake p q) mem)) => mem
(StringLen (CondSelect (StringMake p n) (Load p _) (IsNonNil (IData _)))) => n
(ComplexReal (Phi (ComplexMake x (Const8 [1])) y)) => x
)";
  const std::array files = {SourceFile{"odd.rules", text}};
  const RuleDirection direction(files);
  ASSERT_TRUE(direction.has_favoured_rules());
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

TEST(Planting, GivesEachMachineRuleASmallFunctionThatFiresIt) {
  const RuleLibrary library({});
  for (const std::string_view name : target_names()) {
    const Target& target = find_target(name);
    const RuleDirection direction({library.pipeline(target)}, {});
    const RuleBook book(target, {});
    Compiler compiler(target, book);
    Generator generator({.runs = 1, .direction = &direction});
    std::map<std::string_view, std::vector<size_t>> numbers;
    for (size_t i = 0; i < book.size(); ++i) numbers[book.rule(i).text].push_back(i);
    Module module;
    size_t rules = 0, reached = 0;
    std::string missed;
    for (const RuleLibrary::File& file : library.files()) {
      if (file.file.target != &target || !file.file.optional) continue;
      for (const Rule& rule : file.rules) {
        const uint64_t& fired = compiler.rewriter().fired[numbers[rule.text].back()];
        const uint64_t before = fired;
        for (uint64_t index = 0; index < 30 && fired == before; ++index) {
          module.clear();
          const Function* f = generator.generate_for(rule, nullptr, 1, index, module);
          if (f == nullptr) continue;
          verify(*f, 4);
          verify(*f, 8);
          compiler.run_passes(*f, {.stop_after = find_pass("late lower")});
        }
        ++rules;
        reached += fired != before ? 1 : 0;
        if (fired == before) missed += "\n" + rule.text;
      }
    }
    EXPECT_GE(reached * 100, rules * 95) << name << ": " << reached << " of " << rules << missed;
  }
}

constexpr std::string_view needle =
    "(Eq64 (Mul64 (Xor64 x (Const64 [0x1234567])) (Const64 [0x9e3779b97f4a7c1])) (Const64 [0x5bd1e9955bd1e995]))"
    " => (ConstBool [false])";

// Whether some run returns or leaves something else once the user's rules have been applied.
bool shows_fault(const Module& module, Compiler& compiler, Interpreter& interpreter) {
  std::deque<Function> copies;
  std::vector<const Function*> bodies;
  for (const Function* f : module.functions()) {
    copies.emplace_back().copy_from(compiler.run_passes(*f, {.stop_after = find_pass("opt")}));
    bodies.push_back(&copies.back());
  }
  Invocation invocation;
  Outcome before, after;
  lay_out_run(module, module.runs[0], compiler.target().machine, invocation);
  interpreter.load(module);
  interpreter.run(invocation, before);
  interpreter.load(module, bodies);
  interpreter.run(invocation, after);
  return before.finished() && !difference(invocation, compiler.target().machine, before, after).empty();
}

TEST(Planting, TheSolverFindsTheOneInputOnWhichARuleIsWrong) {
  const std::array files = {SourceFile{"needle.rules", needle}};
  const Target& target = find_target("amd64");
  const RuleBook book(target, files);
  Compiler compiler(target, book);
  Interpreter interpreter(target);
  const auto count_faults = [&](const RuleDirection& direction) {
    Generator generator({.direction = &direction});
    size_t faults = 0;
    for (uint64_t index = 0; index < 150; ++index) {
      Module module;
      generator.generate(1, index, module);
      faults += shows_fault(module, compiler, interpreter) ? 1 : 0;
    }
    return faults;
  };
  EXPECT_GE(count_faults(RuleDirection(files, ask_solver)), 20);
  EXPECT_EQ(count_faults(RuleDirection(files)), 0);

  const RuleLibrary library(files);
  const Rule& rule = *library.new_rules()[0];
  const std::vector<Witness> witnesses = ask_solver(library, rule);
  ASSERT_EQ(witnesses.size(), 1);
  const RuleDirection direction({library.pipeline(target)}, {});
  Module module;
  const Function* f = Generator({.direction = &direction}).generate_for(rule, witnesses.data(), 1, 0, module);
  ASSERT_NE(f, nullptr);
  EXPECT_LE(f->value_limit(), 16);
  EXPECT_TRUE(shows_fault(module, compiler, interpreter)) << to_string(module);
}

TEST(Planting, AProgramDoesNotDependOnWhichWereMadeBeforeIt) {
  const std::array files = {SourceFile{"needle.rules", needle}};
  const RuleDirection first(files, ask_solver), second(files, ask_solver);
  Generator forwards({.direction = &first}), backwards({.direction = &second});
  const auto text = [](Generator& generator, uint64_t index) {
    Module module;
    generator.generate(7, index, module);
    return to_string(module);
  };
  std::vector<std::string> texts;
  for (uint64_t index = 0; index < 200; ++index) texts.push_back(text(forwards, index));
  for (uint64_t index = 200; index-- > 0;) ASSERT_EQ(text(backwards, index), texts[index]) << index;
}

}  // namespace
}  // namespace assay
