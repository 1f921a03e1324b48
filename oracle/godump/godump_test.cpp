// The readers of the compiler's text, and Go's calling convention.
#include <gtest/gtest.h>

#include "oracle/godump/brackets.h"
#include "oracle/godump/convention.h"
#include "oracle/godump/dump.h"
#include "oracle/godump/go_types.h"

namespace assay::godump {
namespace {

using Labels = std::vector<uint32_t>;

TEST(Dumps, OnlyWhatCanRunIsKept) {
  const Dump dump = read_dump("(*T).f", R"dump((*T).f method(*T) func() int
  b1:
    (?) v1 = InitMem <mem>
    (+3) v2 = LEAQ <*struct { a chan<- int "x>" }> {go:string."} v9"} [8] v1 : AX tmp=CX (a[int], b[int])
    First -> b3 b2 (likely)
    (4) v7 = Const64 <int> [1]
  b3: <- b2 b1
    (-5) v4 = Phi <int> v7 v2 : s+8[func(int) int]
    (5) v5 = Const64 <int> [1] DEAD
    Ret v4
name a[int]: [v2]
)dump");
  EXPECT_EQ(dump.signature, "method(*T) func() int");
  ASSERT_EQ(dump.blocks.size(), 2U);
  ASSERT_EQ(dump.blocks[0].values.size(), 2U);
  EXPECT_EQ(dump.blocks[0].values[1],
            (DumpValue{2, "LEAQ", R"(*struct { a chan<- int "x>" })", "8", R"(go:string."} v9")", {1}, "AX", "CX"}));
  EXPECT_EQ(dump.blocks[0].end.op, "Plain");
  EXPECT_EQ(dump.blocks[0].successors, Labels{3});
  EXPECT_EQ(dump.blocks[1].predecessors, Labels{1});
  EXPECT_EQ(dump.blocks[1].values, (std::vector{DumpValue{4, "Phi", "int", "", "", {2}, "s+8[func(int) int]"}}));
}

TEST(Dumps, TwoEdgesThatDifferAreRefused) {
  const std::string start = "f func()\n  b1:\n    If v1 -> b2 b2\n  b2: <- b1 b1\n    v4 = Phi <int> v2 ";
  EXPECT_EQ(read_dump("f", start + "v2\n    Ret v4\n").blocks[1].values[0].arguments, (Labels{2, 2}));
  EXPECT_THROW(read_dump("f", start + "v3\n    Ret v4\n"), Unmodelled);
}

TEST(Dumps, Strings) {
  EXPECT_EQ(unquoted(R"("a\\u\"\x00\u00a0\u2028\U000e0001")"), std::string("a\\u\"\0\u00a0\u2028\U000e0001", 14));
  EXPECT_THROW(unquoted("\"a"), Unmodelled);
}

TEST(Listings, GiveVariablesAndData) {
  PackageFacts facts;
  facts.read_declarations("package\tp\nfunc\t(*T).m\tt,_\terr\n");
  facts.read_listing(
      "after walk f [0xc000]\n"
      ".   .   NAME-p.buf esc(no) Class:PAUTO Offset:0 Addrtaken Used ARRAY-[4]struct { a int } tc(1) # t.go:2:6\n"
      ".   NAME-math.f esc(no) Class:PPARAMOUT Offset:0 Used float64 tc(1) # t.go:3:1\n"
      ".   NAME-p.G Class:PEXTERN Offset:0 Used int tc(1) # t.go:1:1\n"
      "go:string.\"a S size=9\" SRODATA dupok size=2\n\t0x0000 61 20                    a \n"
      "p.s SRODATA static size=16\n\t0x0000 00\n\trel 0+8 t=R_ADDR p.G+0\n");
  EXPECT_EQ(facts.variables_of["f"],
            (std::vector<PackageFacts::Declared>{{"buf", "t.go:2:6", "[4]struct { a int }", false, true},
                                                 {"math.f", "t.go:3:1", "float64", true, false}}));
  EXPECT_EQ(facts.data["go:string.\"a S size=9\""].bytes, "a ");
  EXPECT_TRUE(facts.data["p.s"].is_read_only && facts.data["p.s"].has_addresses);
  ASSERT_NE(facts.declaration_of("(*T[go.shape.[]int]).m"), nullptr);
  EXPECT_EQ(facts.declaration_of("(*T[go.shape.[]int]).m")->results, std::vector<std::string>{"err"});
}

class GoLayouts : public testing::Test {
 protected:
  GoLayouts() {
    facts.read_declarations(
        "name\tA\t#1\ntype\t#1\tstruct { b *#2; x int8 }\nname\tB\t#2\ntype\t#2\tstruct { a #1; s string }\n"
        "name\tT\t#1\nname\tT\t#2\nname\tBox\t#3\ntype\t#3\tstruct { p *?; n int32 }\n");
  }

  GoSignature laid_out(std::string_view text, const Convention& convention) {
    std::vector<Type> parameters, results;
    go.read_signature(text, parameters, results);
    return {table.func_of(parameters, results), convention};
  }

  PackageFacts facts;
  TypeTable table;
  GoTypes go{facts, table, 8};
};

TEST_F(GoLayouts, OfTypes) {
  EXPECT_EQ(go.read("A")->fields[0].type->element->size.wide, 32);
  EXPECT_EQ(go.read("[3]struct { B; f func(int, int) (a, b) \"t;g\"; m map[A]B }")->size.wide, 3 * 48);
  EXPECT_EQ(go.read("Box[A,int]")->size.wide, 16);
  EXPECT_EQ(go.read("go.shape.int16_0"), types::int16);
  EXPECT_EQ(go.read("*Unknown"), types::unsafe_pointer);
  EXPECT_EQ(go.of_value("struct { _ struct {}; x [1]float32 }"), types::float32);
  EXPECT_THROW(go.read("T"), Unmodelled);
  EXPECT_THROW(go.read("[4]Unknown"), Unmodelled);
  EXPECT_THROW(go.read("[99999999999]int"), Unmodelled);
}

TEST_F(GoLayouts, OfCalls) {
  using Offsets = std::vector<std::optional<int64_t>>;
  const std::string_view text = "method(*A) func([2]int8, []int, float64, int16, string) (error, [2]int32)";
  const GoSignature in_registers = laid_out(text, {.integers = 5, .floats = 1, .stack_start = 8});
  EXPECT_EQ(in_registers.parameter_offsets, (Offsets{{}, 8, {}, {}, {}, 16}));
  EXPECT_EQ(in_registers.result_offsets, (Offsets{{}, 32}));
  const GoSignature on_stack = laid_out(text, {.word_size = 4});
  EXPECT_EQ(on_stack.parameter_offsets, (Offsets{0, 4, 8, 20, 28, 32}));
  EXPECT_EQ(on_stack.result_offsets, (Offsets{40, 48}));
  EXPECT_EQ(on_stack.layout.stack_bytes, 56);
}

}  // namespace
}  // namespace assay::godump
