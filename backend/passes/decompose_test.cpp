// What the corpus cannot state about decomposition: the names of parts, and long chains.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <map>

#include "backend/ir/text.h"
#include "backend/passes/compiler.h"
#include "backend/target/target.h"

namespace assay {
namespace {

class Decomposed {
 public:
  Decomposed(const std::string& text, std::string_view target)
      : module_(parse_module({"test.ssa", text})),
        rules_(find_target(target), {}),
        compiler_(find_target(target), rules_),
        f(compiler_.run_passes(*module_->functions()[0],
                               {.verify_each_pass = true, .stop_after = find_pass("generic deadcode")})) {}

 private:
  std::unique_ptr<Module> module_;
  RuleBook rules_;
  Compiler compiler_;

 public:
  const Function& f;
};

// The offset of each variable that names a value, from the start of the source's variable.
std::map<std::string, int64_t> named_offsets(const Function& f) {
  std::map<std::string, int64_t> offsets;
  for (const Naming& naming : f.namings) {
    int64_t offset = 0;
    for (auto v = static_cast<int32_t>(naming.variable); v >= 0; v = f.variables[v].whole) {
      offset += f.variables[v].offset;
    }
    EXPECT_TRUE(naming.value->type->is_scalar());
    offsets[f.variables[naming.variable].name] = offset;
  }
  return offsets;
}

const char* const named = R"(
type Entry struct { key string; gap struct {}; counts [1]int64 }
func f(p *Entry, x Entry) Entry
  b1:
    v1 = InitMem <mem>
    v2 = Arg <*Entry> {p}
    v3 = Arg <Entry> {x} (x[Entry])
    v4 = Load <Entry> v2 v1 (x[Entry])
    v5 = Store <mem> {Entry} v2 v3 v1
    v6 = MakeResult <Entry,mem> v4 v5
    Ret v6
)";

TEST(Decompose, SplitsNamesWithTheirValues) {
  const Decomposed wide(named, "amd64");
  EXPECT_EQ(named_offsets(wide.f),
            (std::map<std::string, int64_t>{{"x.key.ptr", 0}, {"x.key.len", 8}, {"x.counts.0", 16}}));
  EXPECT_EQ(wide.f.namings.size(), 6);
  EXPECT_EQ(wide.f.variables.size(), 6);  // The load and the argument are split by different passes, but share them.

  const Decomposed narrow(named, "mips");
  EXPECT_EQ(named_offsets(narrow.f),
            (std::map<std::string, int64_t>{
                {"x.key.ptr", 0}, {"x.key.len", 4}, {"x.counts.0.hi", 8}, {"x.counts.0.lo", 12}}));
  EXPECT_EQ(narrow.f.namings.size(), 8);
}

// Users come before their operands, which is the worst order for a pass that sweeps or recurses.
TEST(Decompose, FoldsALongChainOfSelections) {
  constexpr int links = 30'000;
  std::string text = "type Box struct { x int64 }\nfunc f(x int64) int64\nb1:\nv1 = InitMem <mem>\n";
  for (int i = links; i > 0; --i) {
    text += fmt::format("v{} = StructSelect <int64> [0] v{}\nv{} = StructMake <Box> v{}\n", 2 * i + 3, 2 * i + 2,
                        2 * i + 2, 2 * i + 1);
  }
  text += fmt::format("v3 = Arg <int64> {{x}}\nv2 = MakeResult <int64,mem> v{} v1\nRet v2\n", 2 * links + 3);
  const Decomposed chain(text, "amd64");
  EXPECT_EQ(chain.f.entry()->control()->arg(0)->op, Op::ArgIntReg);
}

}  // namespace
}  // namespace assay
