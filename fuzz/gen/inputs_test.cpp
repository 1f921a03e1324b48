// Boundary runs cover the inputs at which wrong rules show.
#include <gtest/gtest.h>

#include <set>

#include "backend/ir/text.h"
#include "fuzz/gen/generator.h"

namespace assay {
namespace {

// The runs, as text, of a function with those parameters that also has the constant 12345.
std::set<std::string> calls_of(const std::string& parameters, uint32_t count) {
  const std::string text = "type Node struct { left *Node; right *Node; big [100000]int8 }\nfunc f(" + parameters +
                           ")\n  b1:\n    v1 = InitMem <mem>\n    v2 = Const32 <int32> [12345]\n    Ret v1\n";
  const std::unique_ptr<Module> module = parse_module({"test.ssa", text});
  std::vector<assay::Run> runs;
  add_boundary_runs(*module->functions()[0], 1, count, runs);
  EXPECT_LE(runs.size(), count);
  std::set<std::string> calls;
  for (const assay::Run& run : runs) calls.insert(call_to_string(run));
  return calls;
}

bool some_call_has(const std::set<std::string>& calls, const std::string& start, const std::string& end) {
  return std::ranges::any_of(calls,
                             [&](const std::string& call) { return call.starts_with(start) && call.ends_with(end); });
}

TEST(BoundaryRuns, GiveTwoParametersEveryPairOfBoundaryValues) {
  for (const uint32_t count : {64, 256}) {
    const std::set<std::string> calls = calls_of("x int16, y float64", count);
    for (const char* x : {"0", "1", "-1", "-32768", "32767"}) {
      for (const char* y : {"0", "-0.0", "NaN", "1", "-1", "+Inf", "-Inf"}) {
        EXPECT_TRUE(calls.contains(std::string("f(") + x + ", " + y + ")")) << x << ", " << y;
      }
    }
  }
}

TEST(BoundaryRuns, PairTheFirstAndLastOfSeveralParameters) {
  const std::set<std::string> calls = calls_of("a uint8, p *int64, b int64, c string, d int", 64);
  for (const char* a : {"0", "128", "255"}) {
    for (const char* d : {"-1", "-2147483648", "-9223372036854775808", "9223372036854775807"}) {
      EXPECT_TRUE(some_call_has(calls, std::string("f(") + a + ", ", std::string(", ") + d + ")")) << a << ", " << d;
    }
  }
}

TEST(BoundaryRuns, HavePointersThatAreNilApartAndAliased) {
  const std::set<std::string> calls = calls_of("p *int32, q *int32", 64);
  EXPECT_TRUE(some_call_has(calls, "f(new(", ", p)"));
  EXPECT_TRUE(some_call_has(calls, "f(new(", "))"));
  EXPECT_TRUE(some_call_has(calls, "f(nil", ""));
  EXPECT_TRUE(some_call_has(calls, "f(new(", ", nil)"));
}

TEST(BoundaryRuns, HaveTheFunctionsConstantsAndTheirNeighbours) {
  const std::set<std::string> calls = calls_of("x int32", 64);
  for (const char* call : {"f(12344)", "f(12345)", "f(12346)"}) EXPECT_TRUE(calls.contains(call)) << call;
}

TEST(BoundaryRuns, StaySmallForRecursiveAndHugeTypes) {
  for (const std::string& call : calls_of("n *Node, m [1000000]int64", 64)) EXPECT_LT(call.size(), 20'000);
  EXPECT_EQ(calls_of("", 64).size(), 1);
}

}  // namespace
}  // namespace assay
