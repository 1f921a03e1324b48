// The facts that rules lean on, at their edges: the prover takes them on trust.
#include "backend/lang/value_facts.h"

#include <gtest/gtest.h>

#include "backend/ir/text.h"

namespace assay {
namespace {

class ValueFacts : public testing::Test {
 protected:
  const Value* v(uint32_t label) const {
    return *std::ranges::find(module->functions()[0]->entry()->values, label, &Value::label);
  }

  const std::unique_ptr<Module> module = parse_module({"facts.ssa", R"(
type Entry struct { tag uint8; weight uint16; name string }
const entries [2]Entry = [2]Entry{{1, 0x0203, "a"}, {4, 0x0506, "b"}}
var left int64
var right int64
func f(p *int64) int64
  var local int64
  b1:
    v1 = InitMem <mem>
    v2 = SB <uintptr>
    v3 = SP <uintptr>
    v4 = Arg <*int64> {p}
    v5 = Addr <*int64> {left} v2
    v6 = Addr <*int64> {right} v2
    v7 = LocalAddr <*int64> {local} v3 v1
    v8 = OffPtr <*int64> [8] v4
    v9 = OffPtr <*int64> [-8] v8
    v10 = OffPtr <*int64> [4294967296] v4
    v11 = Load <int64> v4 v1
    v12 = Load <int64> v5 v1
    v13 = Load <int64> v6 v1
    v14 = Add64 <int64> v11 v12
    v15 = Store <mem> {int64} v4 v14 v1
    v16 = Load <int64> v8 v15
    v17 = Neg64 <int64> v16
    v18 = Add64 <int64> v13 v17
    v19 = Const64 <int64> [1]
    v20 = Rsh64Ux64 <int64> v18 v19
    v21 = Or64 <int64> v20 v18
    v22 = MakeResult <int64,mem> v21 v15
    Ret v22
)"});
};

TEST_F(ValueFacts, Aliasing) {
  EXPECT_TRUE(is_same_pointer(v(4), v(9)));
  EXPECT_FALSE(is_same_pointer(v(5), v(6)));
  EXPECT_TRUE(are_disjoint(v(4), 8, v(8), 8, 8));
  EXPECT_FALSE(are_disjoint(v(4), 9, v(8), 8, 8));
  EXPECT_TRUE(are_disjoint(v(4), 8, v(10), 8, 8));
  EXPECT_FALSE(are_disjoint(v(4), 8, v(10), 8, 4));  // The offset wraps to 0.
  EXPECT_TRUE(are_disjoint(v(5), 8, v(6), 8, 8));
  EXPECT_FALSE(are_disjoint(v(5), 16, v(6), 8, 8));
  EXPECT_TRUE(are_disjoint(v(4), 8, v(7), 8, 8));
  EXPECT_FALSE(are_disjoint(v(4), 8, v(5), 8, 8));
}

TEST_F(ValueFacts, Signs) {
  EXPECT_TRUE(is_non_negative(v(20)));
  EXPECT_FALSE(is_non_negative(v(21)));
}

TEST_F(ValueFacts, ALoadMergesOnlyWithWhatCanRunBeforeTheNextStore) {
  EXPECT_TRUE(can_merge_load(v(14), v(11)));
  EXPECT_FALSE(can_merge_load(v(18), v(13)));
}

TEST_F(ValueFacts, ReadOnlyData) {
  const Symbol* entries = module->find("entries");
  const Machine little, big{.word_size = 4, .big_endian = true};
  EXPECT_EQ(read_only_bits(entries, 26, 2, little), 0x0506);
  EXPECT_EQ(read_only_bits(entries, 26, 1, little), 6);
  EXPECT_EQ(read_only_bits(entries, 14, 1, big), 5);
  EXPECT_EQ(read_only_bits(entries, 0, 2, little), std::nullopt);  // Padding.
  EXPECT_EQ(read_only_bits(entries, 8, 8, little), std::nullopt);  // An address.
  EXPECT_EQ(read_only_bits(entries, 48, 1, little), std::nullopt);
  EXPECT_EQ(read_only_bits(module->find("left"), 0, 8, little), std::nullopt);
}

}  // namespace
}  // namespace assay
