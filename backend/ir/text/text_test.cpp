// The text format: what it prints is what it reads, and bad input gets a position and a cause.
#include "backend/ir/text.h"

#include <gtest/gtest.h>

#include <random>

namespace assay {
namespace {

std::string reprint(const std::string& text) {
  SourceStore store;
  return to_string(*parse_module(store.add("t.ssa", text)));
}

std::string error_of(const std::string& text) {
  try {
    reprint(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

// A function f(a int64, p *int64) whose entry block starts with memory, a and p as v1, v2 and v3, on lines 3 to 5.
std::string with_body(const std::string& body) {
  return "func f(a int64, p *int64)\nb1:\nv1 = InitMem <mem>\nv2 = Arg <int64> {a}\nv3 = Arg <*int64> {p}\n" + body;
}

const std::string everything = R"(type Node struct { next *Node; pair Pair; z complex64 }
type Pair struct { a int32; s string }
var total int64 = -5
var head Node = Node{&head, Pair{1, "x\n\377"}, complex(1.5, -0.0)}
const table [4]uint8 = [4]uint8{1, 255}
func external(int64, []float32) (int64, bool)

func f(p *Node, q *Node, xs []float32, e interface{}) (int64, bool)
  var buffer [8]int32
  part s.len[int] of s[string] at 8
  b1:
    v1 = InitMem <mem>
    (+12) v2 = Arg <[]float32> {xs} (xs[[]float32], ys[[]float32])
    (13) v30 = Const64 <int64> [-1]
    v4 = StaticLECall <int64,bool,mem> {external} v30 v2 v1
    v5 = SelectN <mem> [2] v4
    v6 = SelectN <bool> [1] v4
    v7 = ConstString <string> {"a \"b\" // c"}
    v8 = StringLen <int> v7 (s.len[int])
    v9 = Const32F <float32> [NaN(0x7f800001)]
    If v6 -> b2 b7 (unlikely)
  b7: <- b1
    Plain -> b2
  b2: <- b7 b1
    v10 = Phi <int64> v30 v30
    v11 = MakeResult <int64,bool,mem> v10 v6 v5
    Ret v11

run f(&Node{nil, Pair{2}}, p, []float32{0.1, +Inf}, nil) == 4, true
run f(&head, nil, nil, interface{}{1, &table[2]}) == panic(nil)
)";

TEST(Text, PrintsWhatItReads) { EXPECT_EQ(reprint(everything), everything); }

TEST(Text, ReadsFilesAsPeopleSaveThem) {
  std::string saved = "\xEF\xBB\xBF// A comment.\r\n\r\n";
  for (const char c : everything) saved += c == '\n' ? std::string(" \t\r\n\r\n\t") : std::string(1, c);
  saved.erase(saved.find_last_of(')') + 1);
  EXPECT_EQ(reprint(saved), everything);
}

TEST(Text, ReadsGoLiterals) {
  const std::string f =
      "type P struct {\n a, b int8\n}\nfunc f(a uint64, b float64, c complex128, d *P, e string, g *int8)\n  b1:\n    "
      "v1 = InitMem <mem>\n    Ret v1\n\n";
  const std::string printed =
      reprint(f + R"(run f(math.MinInt64, -1e3, (1-2i), &P{b: 'a'}, "\x41B\u00e9", new(int8(0xff))))");
  EXPECT_EQ(printed.substr(printed.find("run")),
            "run f(9223372036854775808, -1000, complex(1, -2), &P{0, 97}, \"AB\\303\\251\", new(-1))\n");
}

TEST(Text, KeepsPhiArgumentsWithTheirEdges) {
  SourceStore store;
  const auto module =
      parse_module(store.add("t.ssa", with_body("v4 = Const64 <int64> [1]\nv5 = Eq64 <bool> v2 v4\nIf v5 -> b2 b2\nb2: "
                                                "<- b1 b1\nv6 = Phi <int64> v2 v4\nRet v1")));
  module->functions()[0]->entry()->swap_successors();
  EXPECT_NE(to_string(*module).find("Phi <int64> v4 v2"), std::string::npos);
}

TEST(Text, SaysWhereAndWhyInputIsBad) {
  const std::pair<std::string, std::string> cases[] = {
      {"hello", "1:1: expected type, var, const, func, run or target, found `hello`"},
      {"type T struct { t T }", "1:8: the type contains itself"},
      {"var g [2000000000]int8", "1:8: an array length must be from 0 to 1073741824"},
      {"var g [100000][100000]int8", "1:7: the type is larger than the limit of 1 GiB"},
      {"var g " + std::string(100000, '*') + "int", "1:107: nested more than 100 deep"},
      {"var g int8 = 256", "1:14: 256 does not fit in 8 bits"},
      {"var g int\nvar g int", "2:5: g is already declared"},
      {with_body("v4 = Frob <int64> v2\nRet v1"), "6:6: unknown op `Frob`"},
      {with_body("v4 = Neg64 <int64> v9\nRet v1"), "6:20: v9 is not defined"},
      {with_body("v4 = Neg32 <int32> v2\nRet v1"), "6:1: Neg32 needs v2 to be int32, not int64"},
      {with_body("v4 = Neg64 <int64>\nRet v1"), "6:1: Neg64 needs 1 argument, not 0"},
      {with_body("v4 = Neg64 <int64> v4\nRet v1"), "6:1: v4 must run both before and after this"},
      {with_body(""), "2:1: b1 has no terminator"},
      {with_body("Plain -> b1"), "6:1: the entry block cannot be a successor"},
      {with_body("v4 = Store <mem> v3 v2 v1\nRet v1"), "7:1: memory v1 is no longer current here: v4 is"},
      {with_body("v4 = Store <mem> v3 v2 v1\nv5 = Store <mem> v3 v2 v1\nRet v5"),
       "7:1: memory v1 is already replaced by v4"},
      {with_body("v4 = Store <mem> v3 v2 v1\nv5 = Load <*int64> v3 v4\nv6 = Load <int64> v5 v1\nRet v4"),
       "7:1: v4 must run both before and after this"},
      {with_body("v4 = Eq64 <bool> v2 v2\nIf v4 -> b2 b3\nb2:\nv5 = Neg64 <int64> v2\nPlain -> b3\nb3:\nv6 = Neg64 "
                 "<int64> v5\nRet v1"),
       "12:1: v5, in b2, does not dominate its use in b3"},
      {with_body("v4 = Eq64 <bool> v2 v2\nIf v4 -> b2 b3\nb2:\nv5 = Store <mem> v3 v2 v1\nPlain -> b3\nb3:\nRet v1"),
       "12:1: b3 needs a memory phi, since both v1 and v5 reach it"},
      {with_body("v4 = MakeResult <int64,mem> v2 v1\nRet v4"),
       "7:1: the signature calls for the results <mem>, not <int64,mem>"},
      {with_body("v4 = Arg <int64> {a} {p}"), "6:22: Arg has a second {aux}"},
      {with_body("Ret v1\nrun f(1)"), "7:8: f has 2 parameters"},
  };
  for (const auto& [text, error] : cases) EXPECT_EQ(error_of(text), "t.ssa:" + error);
}

TEST(Text, SurvivesDamagedFiles) {
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 3000; ++round) {
    std::string text = everything;
    const size_t at = random() % text.size();
    text.replace(at, random() % 4, everything.substr(random() % everything.size(), random() % 4));
    const std::string error = error_of(text);
    if (error != "no error") {
      ASSERT_TRUE(error.starts_with("t.ssa:")) << error;
      continue;
    }
    ++accepted;
    const std::string printed = reprint(text);
    ASSERT_EQ(reprint(printed), printed) << text;
  }
  EXPECT_GT(accepted, 100);
}

}  // namespace
}  // namespace assay
