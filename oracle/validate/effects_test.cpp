// Memory, calls, panics, write barriers and names: each is part of what a step must keep.
#include "oracle/validate/pair_test.h"

namespace assay {
namespace {

const std::string stores = R"(func g(a int32, p *int32)
func f(p *int32, q *int32, x int32, y int32)
  b1:
    v1 = InitMem <mem>
    v2 = Arg <*int32> {p}
    v3 = Arg <*int32> {q}
    v4 = Arg <int32> {x}
    v5 = Arg <int32> {y}
    v6 = Store <mem> {int32} v2 v4 v1
    v7 = Store <mem> {int32} v3 v5 v6
    v8 = MakeResult <mem> v7
    Ret v8
)";
const std::string same_place = with_edits(stores, {{"v3 v5 v6", "v2 v5 v6"}});
const TextEdits first_store_dropped{{"Store <mem> {int32} v2 v4 v1", "Copy <mem> v1"}};

TEST(Memory, PointersMayAlias) {
  EXPECT_TRUE(says(verdict_on(stores, {{"v2 v4 v1", "v3 v5 v1"}, {"v3 v5 v6", "v2 v4 v6"}}), "refuted"));
  EXPECT_TRUE(says(verdict_on(stores, first_store_dropped), "refuted"));
  EXPECT_EQ(verdict_on(same_place, first_store_dropped), "proved");
}

TEST(Memory, AStoreIsSeenByACallAndAtAPanic) {
  const std::string calls = with_edits(
      same_place, {{"    v7 =", "    v9 = StaticLECall <mem> {g} v4 v2 v6\n    v10 = SelectN <mem> [0] v9\n    v7 ="},
                   {"v5 v6", "v5 v10"}});
  EXPECT_FALSE(says(verdict_on(calls, first_store_dropped), "proved"));
  const std::string checks = with_edits(same_place, {{"    v7 =", "    v9 = NilCheck <*int32> v3 v6\n    v7 ="}});
  EXPECT_FALSE(says(verdict_on(checks, first_store_dropped), "proved"));
  EXPECT_FALSE(says(verdict_on(checks, {{"NilCheck <*int32> v3 v6", "NilCheck <*int32> v3 v1"}}), "proved"));
  EXPECT_TRUE(says(verdict_on(checks, {{"NilCheck <*int32> v3 v6", "Copy <*int32> v3"}}), "refuted", "panic(nil)"));
}

TEST(Memory, ALoadMayNotBeAdded) {
  const std::string one_store = with_edits(same_place, {{"    v8 =", "    v9 = Load <int32> v2 v7\n    v8 ="}});
  EXPECT_EQ(validate_texts(same_place, one_store).verdict, StepVerdict::Proved);
  EXPECT_FALSE(says(verdict_on(one_store, {{"Load <int32> v2", "Load <int32> v3"}}), "proved"));
  EXPECT_TRUE(says(verdict_on(one_store, {{"Load <int32>", "Load <int64>"}}), "refuted"));
}

TEST(Memory, ByteOrderCounts) {
  const std::string low_half = R"(func f(p *int32) int16
  b1:
    v1 = InitMem <mem>
    v2 = Arg <*int32> {p}
    v3 = Load <int32> v2 v1
    v4 = Trunc32to16 <int16> v3
    v5 = MakeResult <int16,mem> v4 v1
    Ret v5
)";
  const TextEdits narrowed{{"Trunc32to16 <int16> v3", "Load <int16> v2 v1"}};
  for (const char* target : {"amd64", "arm"}) EXPECT_EQ(verdict_on(low_half, narrowed, target), "proved");
  for (const char* target : {"s390x", "mips"}) EXPECT_TRUE(says(verdict_on(low_half, narrowed, target), "refuted"));
}

TEST(Memory, APointerMayBeToTheFirstOfSeveral) {
  const std::string third = R"(func f(p *uint8) uint8
  b1:
    v1 = InitMem <mem>
    v2 = Arg <*uint8> {p}
    v3 = OffPtr <*uint8> [2] v2
    v4 = Load <uint8> v3 v1
    v5 = MakeResult <uint8,mem> v4 v1
    Ret v5
)";
  const StepRecord step = validate_texts(third, with_edits(third, {{"[2]", "[1]"}}));
  ASSERT_EQ(step.verdict, StepVerdict::Refuted);
  const std::string text = third + "run " + step.counterexample;
  const std::unique_ptr<Module> module = parse_module({"case.ssa", text});
  EXPECT_EQ(module->runs[0].arguments[0].items.size(), 3U) << step.counterexample;
}

TEST(Memory, AnOffsetIsNotMovedAboveItsTestForNil) {
  const std::string field = R"(func f(p *[2]int64) *int64
  b1:
    v1 = InitMem <mem>
    v2 = Arg <*[2]int64> {p}
    v3 = ConstNil <*int64>
    v4 = IsNonNil <bool> v2
    If v4 -> b2 b3
  b2: <- b1
    v5 = OffPtr <*int64> [8] v2
    Plain -> b3
  b3: <- b1 b2
    v6 = Phi <*int64> v3 v5
    v7 = MakeResult <*int64,mem> v6 v1
    Ret v7
)";
  const std::string sum = "    v5 = OffPtr <*int64> [8] v2\n";
  EXPECT_TRUE(says(verdict_on(field, {{sum, ""}, {"    If", sum + "    If"}}), "unknown", "adds no offset to nil"));
}

const std::string local = R"(func g(p *int32)
func f(p *int32, x int32) int32
  var t int32
  b1:
    v1 = InitMem <mem>
    v2 = Arg <*int32> {p}
    v3 = Arg <int32> {x}
    v4 = SP <uintptr>
    v5 = LocalAddr <*int32> {t} v4 v1
    v6 = Store <mem> {int32} v5 v3 v1
    v7 = StaticLECall <mem> {g} v2 v6
    v8 = SelectN <mem> [0] v7
    v9 = Load <int32> v5 v8
    v10 = MakeResult <int32,mem> v9 v8
    Ret v10
)";

TEST(Memory, ACalleeReachesALocalOnlyIfItEscapes) {
  const TextEdits forwarded{{"Load <int32> v5 v8", "Copy <int32> v3"}};
  EXPECT_EQ(verdict_on(local, forwarded), "proved");
  EXPECT_FALSE(says(verdict_on(with_edits(local, {{"{g} v2", "{g} v5"}}), forwarded), "proved"));
}

const std::string two_calls = R"(func g(a int32) int32
func h(a int32) int32
func f(x int32) int32
  b1:
    v1 = InitMem <mem>
    v2 = Arg <int32> {x}
    v3 = StaticLECall <int32,mem> {g} v2 v1
    v4 = SelectN <mem> [1] v3
    v5 = StaticLECall <int32,mem> {h} v2 v4
    v6 = SelectN <mem> [1] v5
    v7 = SelectN <int32> [0] v3
    v8 = MakeResult <int32,mem> v7 v6
    Ret v8
)";

TEST(Calls, KeepTheirOrderArgumentsAndResults) {
  EXPECT_TRUE(says(verdict_on(two_calls, {{"{h} v2 v4", "{g} v2 v4"}, {"{g} v2 v1", "{h} v2 v1"}}), "refuted"));
  EXPECT_TRUE(says(verdict_on(two_calls, {{"{h} v2", "{h} v7"}}), "refuted"));
  EXPECT_TRUE(says(verdict_on(two_calls, {{"[0] v3", "[0] v5"}}), "refuted"));
  EXPECT_TRUE(says(verdict_on(two_calls, {{"    v5 = StaticLECall <int32,mem> {h} v2 v4\n", ""},
                                          {"SelectN <mem> [1] v5", "Copy <mem> v4"}}),
                   "refuted"));
}

TEST(Panics, KeepTheirKind) {
  const std::string panics = "func f()\n  b1:\n    v1 = InitMem <mem>\n    v2 = Panic <mem> [divide] v1\n    Exit v2\n";
  EXPECT_TRUE(says(verdict_on(panics, {{"divide", "shift"}}), "refuted", "panic(divide)"));
}

const std::string pointer_store = R"(target amd64
func f(p **int64, x *int64)
  b1:
    v1 = InitMem <mem>
    v2 = Arg <**int64> {p}
    v3 = Arg <*int64> {x}
    v4 = Store <mem> {*int64} v2 v3 v1
    v5 = MakeResult <mem> v4
    Ret v5
)";

TEST(Barriers, APointerIsWrittenAsOneUntilItHasItsBarrier) {
  EXPECT_TRUE(says(verdict_on(pointer_store, {{"{*int64}", "{uintptr}"}}), "unknown", "write barrier"));
  EXPECT_EQ(verdict_on(pointer_store, {{"{*int64}", "{unsafe.Pointer}"}}), "proved");
}

TEST(Barriers, LogTheOldPointerAndTheNew) {
  const std::string guarded =
      with_edits(pointer_store, {{"    v4 = Store <mem> {*int64} v2 v3 v1\n", R"(    v6 = SB <uintptr>
    v7 = Addr <unsafe.Pointer> {runtime.writeBarrier} v6
    v8 = Load <bool> v7 v1
    If v8 -> b2 b3
  b2: <- b1
    v9 = WB <unsafe.Pointer,mem> [2] v1
    v10 = Select0 <unsafe.Pointer> v9
    v11 = Select1 <mem> v9
    v12 = Store <mem> {uintptr} v10 v3 v11
    v13 = Load <uintptr> v2 v12
    v14 = OffPtr <unsafe.Pointer> [8] v10
    v15 = Store <mem> {uintptr} v14 v13 v12
    Plain -> b3
  b3: <- b1 b2
    v16 = Phi <mem> v1 v15
    v4 = Store <mem> {*int64} v2 v3 v16
)"}});
  EXPECT_EQ(validate_texts(pointer_store, guarded).verdict, StepVerdict::Proved);
  for (const TextEdits& fault : std::vector<TextEdits>{{{"v14 v13", "v14 v3"}},
                                                       {{"v10 v3", "v10 v2"}},
                                                       {{"b2 b3", "b3 b2"}},
                                                       {{"Load <bool> v7 v1", "ConstBool <bool> [true]"}},
                                                       {{"[2]", "[1]"}},
                                                       {{"[8]", "[0]"}}}) {
    EXPECT_NE(validate_texts(pointer_store, with_edits(guarded, fault)).verdict, StepVerdict::Proved)
        << fault[0].second;
  }
}

// Each pass is right, so the fault is put into what one of them leaves.
TEST(Names, APartOfAVariableHoldsItsOwnBytes) {
  const std::unique_ptr<Module> module = parse_module({"f.ssa", R"(func f(a int64, b int64) int64
  b1:
    v1 = InitMem <mem>
    v2 = Arg <int64> {a}
    v3 = Arg <int64> {b}
    v4 = Xor64 <int64> v2 v3 (x[int64])
    v5 = MakeResult <int64,mem> v4 v1
    Ret v5
)"});
  for (const char* name : {"arm", "mips"}) {
    const Target& target = find_target(name);
    const RuleBook rules(target, {});
    Validator validator(platform_of(target), {});
    size_t parts = 0;
    PipelineSteps(target, rules).for_each(*module->functions()[0], [&](const PassInfo& pass, const Step& step) {
      if (pass.name != "decompose 64") return;
      EXPECT_EQ(validator.validate(step).verdict, StepVerdict::Proved);
      Function wrong;
      wrong.copy_from(step.after);
      ASSERT_EQ(parts = wrong.namings.size(), 2U);
      std::swap(wrong.namings[0].value, wrong.namings[1].value);
      EXPECT_TRUE(says(validator.validate({step.before, wrong}).reason, "could not prove", "holds the variable x."));
    });
    EXPECT_EQ(parts, 2U);
  }
}

}  // namespace
}  // namespace assay
