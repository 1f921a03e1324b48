// The reducer, with tests that look only at the candidate.
#include "fuzz/reduce/reducer.h"

#include <gtest/gtest.h>

#include "backend/ir/text.h"
#include "backend/target/target.h"
#include "fuzz/gen/generator.h"
#include "fuzz/reduce/trace.h"

namespace assay {
namespace {

bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

std::string generate(uint64_t index, unsigned size) {
  Module module;
  Generator({.size = size}).generate(1, index, module);
  return to_string(module);
}

TEST(Reducer, OffersOnlyValidCandidatesAndEndsWithTheOpThatMatters) {
  int reduced = 0;
  for (uint64_t index = 0; reduced < 8; ++index) {
    const std::string text = generate(index, 100);
    if (!has(text, "= Xor")) continue;
    const Target& target = find_target(reduced++ % 2 == 0 ? "amd64" : "mips");
    Tracer tracer(target);
    const auto test = [&](const Module& candidate, const std::string& candidate_text) {
      EXPECT_TRUE(tracer.are_runs_valid(candidate, Tracer::max_fuel)) << candidate_text;
      return TestAnswer{!candidate.runs.empty() && has(candidate_text, "= Xor")};
    };
    const std::string result = reduce(text, target, test);
    const std::unique_ptr<Module> module = parse_module({"result", result});
    EXPECT_LE(count_values(*module), 6) << result;
    EXPECT_EQ(module->symbols().size(), 1) << result;
    EXPECT_EQ(module->runs.size(), 1) << result;
    EXPECT_TRUE(has(result, "= Xor") && has(result, "func f(")) << result;
    EXPECT_EQ(result, reduce(text, target, test));
  }
}

TEST(Reducer, TakesOneTripOutOfALoopInACallee) {
  const std::string text = R"(
func squares(n int32) int32
  b1:
    v1 = InitMem <mem>
    v2 = Arg <int32> {n}
    v3 = Const32 <int32> [0]
    v4 = Const32 <int32> [1]
    Plain -> b2
  b2: <- b1 b2
    v5 = Phi <int32> v3 v9
    v6 = Phi <int32> v3 v8
    (7) v7 = Mul32 <int32> v5 v5 (square[int32])
    v8 = Add32 <int32> v6 v7
    v9 = Add32 <int32> v5 v4
    v10 = Less32 <bool> v9 v2
    If v10 -> b2 b3 (likely)
  b3: <- b2
    v11 = MakeResult <int32,mem> v8 v1
    Ret v11
func main() int32
  b1:
    v1 = InitMem <mem>
    v2 = Const32 <int32> [100]
    v3 = StaticLECall <int32,mem> {squares} v2 v1
    v4 = SelectN <int32> [0] v3
    v5 = SelectN <mem> [1] v3
    v6 = MakeResult <int32,mem> v4 v5
    Ret v6
run main() == 328350
)";
  const Target& target = find_target("mips");
  Tracer tracer(target);
  const auto squares_37 = [&](const Module&, const std::string& candidate_text) {
    const std::unique_ptr<Module> module = parse_module({"candidate", candidate_text});
    const Trace trace = tracer.trace(*module, Tracer::max_fuel);
    TestAnswer answer;
    for (const Function* f : module->functions()) {
      f->for_each_value([&](const Value* v) {
        for (const uint32_t bits : trace[v].samples) answer.interesting |= v->op == Op::Mul32 && bits == 37 * 37;
      });
    }
    return answer;
  };
  EXPECT_EQ(reduce(text, target, squares_37), R"(func f(x int32) int32
  b1:
    v1 = InitMem <mem>
    v2 = Arg <int32> {x}
    v3 = Mul32 <int32> v2 v2
    v4 = MakeResult <int32,mem> v3 v1
    Ret v4

run f(37)
)");
}

TEST(Reducer, PutsAFieldInThePlaceOfItsStruct) {
  const std::string text = R"(
type Pair struct { a int32; b int64 }
var pair Pair = Pair{1, 2}
func f() int64
  b1:
    v1 = InitMem <mem>
    v2 = SB <uintptr>
    v3 = Addr <*Pair> {pair} v2
    v4 = FieldPtr <*int64> [1] {Pair} v3
    v5 = Load <int64> v4 v1
    v6 = MakeResult <int64,mem> v5 v1
    Ret v6
run f()
)";
  const std::string result = reduce(text, find_target("amd64"), [](const Module&, const std::string& candidate) {
    return TestAnswer{has(candidate, "= Load <int64>") && has(candidate, "= Addr") && has(candidate, "run ")};
  });
  EXPECT_TRUE(has(result, "var g int64") && !has(result, "struct")) << result;
}

TEST(Reducer, ShortensAddressesThatLeadThroughAnUnwrappedType) {
  const std::string text = R"(
type Pair struct { a [2]int32; b int64 }
var rows [2]Pair
func f(p *int32) int32
  b1:
    v1 = InitMem <mem>
    v2 = SB <uintptr>
    v3 = Addr <*[2]Pair> {rows} v2
    v4 = Arg <*int32> {p}
    v5 = Load <int32> v4 v1
    v6 = Store <mem> {int32} v4 v5 v1
    v7 = Zero <mem> [32] {[2]Pair} v3 v6
    v8 = MakeResult <int32,mem> v5 v7
    Ret v8
run f(&rows[1].a[1])
)";
  const std::string result = reduce(text, find_target("amd64"), [](const Module&, const std::string& candidate) {
    return TestAnswer{has(candidate, "= Load <int32>") && has(candidate, "= Zero") && has(candidate, "run f(&")};
  });
  EXPECT_TRUE(has(result, "run f(&g") && !has(result, "struct")) << result;
}

TEST(Reducer, GivesUpWithinItsEffort) {
  const std::string text = generate(0, 3000);
  const uint64_t limit = max_effort(count_values(*parse_module({"large", text})));
  uint64_t tests = 0;
  const auto never = [&](const Module&, const std::string&) {
    ++tests;
    return TestAnswer{false, limit / 10};
  };
  EXPECT_EQ(reduce(text, find_target("amd64"), never), text);
  EXPECT_GE(tests, 5);
  EXPECT_LE(tests, 10);
}

}  // namespace
}  // namespace assay
