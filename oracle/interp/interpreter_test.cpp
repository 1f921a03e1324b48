// What the interpreter computes, what it calls invalid, and how outcomes are compared and described.
#include "oracle/interp/interpreter.h"

#include <gtest/gtest.h>

#include "backend/ir/text.h"
#include "backend/passes/compiler.h"
#include "backend/target/target.h"

namespace assay {
namespace {

constexpr std::string_view declarations = R"(
type Gappy struct { a int8; b int32 }
var total int64 = 5
var other int64
var pointer *int64
var number uintptr
var real float64
var gappy Gappy
var bytes [8]uint8
const table [2]uint8 = [2]uint8{1, 2}
func sink(p *int64, x float64) (int32, bool, string)
)";

// One function `f`, whose body may use v1 (memory), v2 (SB) and v3 (SP), and the outcome of one call of it.
class Trial {
 public:
  Trial(std::string_view signature, std::string_view body, std::string_view call, std::string_view target = "amd64",
        std::string_view more = "")
      : target_(find_target(target)), interpreter_(target_) {
    std::string text = std::string(declarations) + std::string(more) + "func f" + std::string(signature) +
                       "\nvar local int64\nvar small [8]uint8\nb1:\nv1 = InitMem <mem>\nv2 = SB <uintptr>\n"
                       "v3 = SP <uintptr>\n" +
                       std::string(body) + "\nrun " + std::string(call) + "\n";
    std::replace(text.begin() + static_cast<ptrdiff_t>(declarations.size()), text.end(), '|', '\n');
    module = parse_module(sources_.add("trial.ssa", text));
    lay_out_run(*module, module->runs[0], target_.machine, invocation);
    interpreter_.load(*module);
    interpreter_.run(invocation, outcome, 100'000);
  }

  std::string described() const { return describe(invocation, target_.machine, outcome); }
  std::string against(const Outcome& actual) const { return difference(invocation, target_.machine, outcome, actual); }
  std::string against_run_line() const { return difference(invocation, target_.machine, module->runs[0], outcome); }
  uint8_t* global(std::vector<uint8_t>& memory, std::string_view name) const {
    return &memory[invocation.globals[module->find(name)].address - data_address];
  }
  Outcome run_as(const Function& body) {
    Outcome result;
    interpreter_.load(*module, std::array{&body});
    interpreter_.run(invocation, result);
    return result;
  }

  std::unique_ptr<Module> module;
  Invocation invocation;
  Outcome outcome;

 private:
  SourceStore sources_;
  const Target& target_;
  Interpreter interpreter_;
};

// `body` computes v20, of type `result`, and perhaps the memory v21.
std::string evaluate(const std::string& result, std::string body, std::string_view target = "amd64") {
  const std::string memory = body.find("v21 =") != std::string::npos ? "v21" : "v1";
  body =
      "v4 = Addr <*int64> {total} v2 | v5 = LocalAddr <*int64> {local} v3 v1 | v6 = Const64F <float64> [0] |"
      "v7 = Div64F <float64> v6 v6 | v8 = Cvt64Fto64 <int64> v7 | v9 = Const64 <int64> [7] |" +
      body + "| v30 = MakeResult <" + result + ",mem> v20 " + memory + " | Ret v30";
  return Trial("() " + result, body, "f()", target).described();
}

void expect_invalid(const std::string& described, const std::string& cause) {
  EXPECT_TRUE(described.starts_with("an invalid run") && described.find(cause) != std::string::npos) << described;
}

TEST(Interpreter, NamesTheValueThatBreaksItsPrecondition) {
  expect_invalid(evaluate("int64", "v10 = Const64 <int64> [0] | v20 = Div64u <int64> v9 v10"),
                 "at `v20 = Div64u <int64> v9 v10`: its precondition, y != 0, is false");
  expect_invalid(evaluate("int64", "v10 = Div64u <int64> v9 v8 | v20 = Copy <int64> v9"), "precondition");
  EXPECT_EQ(evaluate("int64", "v10 = Lsh64x64 <int64> v9 v8 | v20 = Copy <int64> v9"), "7");
}

TEST(Interpreter, AnUnspecifiedValueIsHarmlessUntilObserved) {
  EXPECT_EQ(evaluate("float64", "v20 = Neg64F <float64> v7"), "NaN");
  EXPECT_EQ(evaluate("bool", "v20 = Neq64F <bool> v7 v7"), "true");
  EXPECT_EQ(evaluate("int64", "v10 = Eq64F <bool> v7 v7 | v20 = CondSelect <int64> v8 v9 v10"), "7");
  expect_invalid(evaluate("int64", "v20 = Add64 <int64> v8 v9"), "out of range (v8 in f)");
  expect_invalid(evaluate("int64", "v10 = Eq64 <bool> v8 v9 | v20 = CondSelect <int64> v9 v9 v10"), "out of range");
  expect_invalid(evaluate("int64", "v10 = Eq64 <bool> v8 v9 | If v10 -> b2 b2 | b2: <- b1 b1 | v20 = Copy <int64> v9"),
                 "the branch depends");
}

TEST(Interpreter, TheBitsOfAnArithmeticNanAreUnspecified) {
  expect_invalid(evaluate("uint64", "v20 = Cast64Fto64 <uint64> v7"), "NaN that arithmetic made (v7 in f)");
  expect_invalid(evaluate("float64", "v20 = Copysign <float64> v6 v7"), "NaN");
  expect_invalid(evaluate("int32", "v21 = Store <mem> {float64} v5 v7 v1 | v20 = Load <int32> v5 v21"), "NaN");
  expect_invalid(evaluate("float32", "v21 = Store <mem> {float64} v5 v7 v1 | v20 = Load <float32> v5 v21"), "NaN");
  expect_invalid(evaluate("int64", "v21 = Store <mem> {float64} v4 v7 v1 | v20 = Copy <int64> v9"), "total depends");
  EXPECT_EQ(evaluate("float64",
                     "v10 = Addr <*float64> {real} v2 | v21 = Store <mem> {float64} v10 v7 v1 |"
                     "v20 = Load <float64> v10 v21"),
            "NaN");
  EXPECT_EQ(evaluate("int64",
                     "v10 = Const64 <int64> [-2] | v11 = Cast64to64F <float64> v10 |"
                     "v20 = Cast64Fto64 <int64> v11"),
            "-2");
}

TEST(Interpreter, AnAddressIsNotANumber) {
  const std::string as_number = "v10 = Convert <uintptr> v4 v1 | v11 = ConstW <uintptr> [3] |";
  expect_invalid(evaluate("uintptr", as_number + "v20 = Copy <uintptr> v10"), "address of total");
  expect_invalid(evaluate("uintptr", as_number + "v20 = AndW <uintptr> v10 v11"), "numeric value of an address");
  expect_invalid(evaluate("bool", as_number + "v12 = Convert <uintptr> v5 v1 | v20 = LessWU <bool> v10 v12"),
                 "address");
  expect_invalid(evaluate("*uint8", "v20 = Addr <*uint8> {sink} v2"), "address of a function");
  expect_invalid(evaluate("bool", "v10 = OffPtr <*int64> [8] v5 | v20 = EqPtr <bool> v10 v4"), "address");
  EXPECT_EQ(evaluate("uintptr", as_number + "v12 = AddW <uintptr> v11 v10 | v20 = SubW <uintptr> v12 v10"), "3");
  EXPECT_EQ(evaluate("bool", as_number + "v12 = AddW <uintptr> v11 v10 | v20 = LeqWU <bool> v10 v12"), "true");
  EXPECT_EQ(evaluate("bool", "v20 = NeqPtr <bool> v4 v5"), "true");
  EXPECT_EQ(evaluate("*int64", "v21 = Store <mem> {*int64} v5 v4 v1 | v20 = Load <*int64> v5 v21"), "&total");
}

TEST(Interpreter, StackAddressesMayNotEscapeOrDangle) {
  expect_invalid(evaluate("*int64", "v20 = Copy <*int64> v5"), "stack address of local");
  expect_invalid(evaluate("int64",
                          "v10 = Addr <**int64> {pointer} v2 | v21 = Store <mem> {*int64} v10 v5 v1 |"
                          "v20 = Copy <int64> v9"),
                 "pointer depends on the dangling stack address");
  expect_invalid(evaluate("int64",
                          "v10 = StaticLECall <int32,bool,string,mem> {sink} v5 v6 v1 |"
                          "v21 = SelectN <mem> [3] v10 | v20 = Copy <int64> v9"),
                 "argument 1 depends on the escaping");
  const Trial dangling(
      "() int64",
      "v4 = StaticLECall <*int64,mem> {leak} v1 | v5 = SelectN <*int64> [0] v4 |"
      "v6 = SelectN <mem> [1] v4 | v7 = Load <int64> v5 v6 | v8 = MakeResult <int64,mem> v7 v6 | Ret v8",
      "f()", "amd64",
      "func leak() *int64 | var x int64 | b1: | v1 = InitMem <mem> | v2 = SP <uintptr> |"
      "v3 = LocalAddr <*int64> {x} v2 v1 | v4 = ZeroValue <mem> {int64} v3 v1 |"
      "v5 = MakeResult <*int64,mem> v3 v4 | Ret v5 |");
  expect_invalid(dangling.described(), "it uses the dangling stack address of x");
}

TEST(Interpreter, AccessesStayInTheirObjects) {
  expect_invalid(evaluate("int64", "v10 = OffPtr <*int64> [16] v4 | v20 = Load <int64> v10 v1"), "offset 16 of total");
  expect_invalid(evaluate("int64", "v10 = ConstNil <*int64> | v20 = Load <int64> v10 v1"), "through nil");
  expect_invalid(evaluate("int64",
                          "v10 = Addr <*uint8> {table} v2 | v21 = Zero <mem> [1] {uint8} v10 v1 |"
                          "v20 = Copy <int64> v9"),
                 "read-only");
  expect_invalid(evaluate("bool", "v20 = Load <bool> v4 v1"), "reads 5 as a bool");
  const std::string misaligned = "v10 = OffPtr <*int32> [1] v4 | v20 = Load <int32> v10 v1";
  EXPECT_EQ(evaluate("int32", misaligned), "0");
  expect_invalid(evaluate("int32", misaligned, "mips"), "not aligned");
  EXPECT_EQ(evaluate("int32", "v10 = OffPtr <*int32> [4] v4 | v20 = Load <int32> v10 v1", "mips"), "5");
}

TEST(Interpreter, UninitialisedBytesMayBeMovedButNotRead) {
  expect_invalid(evaluate("int64", "v20 = Load <int64> v5 v1"), "reads uninitialised");
  expect_invalid(evaluate("int64",
                          "v10 = Store <mem> {int64} v5 v9 v1 | v21 = VarDef <mem> {local} v10 |"
                          "v20 = Load <int64> v5 v21"),
                 "reads uninitialised");
  const std::string gappy = "v10 = Addr <*Gappy> {gappy} v2 |";
  expect_invalid(evaluate("int16", gappy + "v20 = Load <int16> v10 v1"), "padding");
  EXPECT_EQ(evaluate("Gappy", gappy + "v21 = MoveValue <mem> {Gappy} v5 v10 v1 | v20 = Load <Gappy> v5 v21"),
            "Gappy{0, 0}");
  expect_invalid(evaluate("int64", gappy + "v11 = Addr <*uint8> {bytes} v2 | v21 = Move <mem> [8] {uint8} v11 v10 v1 |"
                                           "v20 = Copy <int64> v9"),
                 "bytes[1] depends on uninitialised");
}

TEST(Interpreter, OrdersAnUnscheduledBlockByMemory) {
  EXPECT_EQ(evaluate("int64",
                     "v20 = Sub64 <int64> v11 v10 | v11 = Load <int64> v4 v21 |"
                     "v21 = Store <mem> {int64} v4 v9 v1 | v10 = Load <int64> v4 v1"),
            "2");
  const std::string check = "v10 = ConstNil <*int64> | v20 = Load <int64> v11 v1 | v11 = NilCheck <*int64> v10 v1";
  EXPECT_EQ(evaluate("int64", check), "panic(nil)");
  // Nothing keeps the compiler from reading the local before the check.
  expect_invalid(evaluate("int64", check + "| v12 = Load <int64> v5 v1"), "reads uninitialised");
}

TEST(Interpreter, ANilCheckShieldsAccessesThroughItsPointerAndNoOtherUse) {
  const std::string check = "v10 = ConstNil <*int64> | v11 = NilCheck <*int64> v10 v1 |";
  EXPECT_EQ(evaluate("int64", check + "v12 = OffPtr <*int64> [8] v10 | v20 = Load <int64> v12 v1"), "panic(nil)");
  const std::string other = "v12 = ConstNil <*int64> | v13 = ConstBool <bool> [false] |";
  const std::string load = "v20 = Load <int64> v14 v1";
  expect_invalid(evaluate("int64", check + other + "v14 = CondSelect <*int64> v10 v12 v13 |" + load), "nil");
  const std::string test = "v12 = IsNonNil <bool> v10 | v13 = CvtBoolToUint8 <uint8> v12 |";
  expect_invalid(evaluate("uint8", check + test + "v20 = Div8u <uint8> v13 v13"), "precondition");
  EXPECT_EQ(evaluate("int64", check + "v12 = Load <int64> v10 v1 | v20 = Div64u <int64> v12 v12"), "panic(nil)");
}

TEST(Interpreter, APassMayBreakOnlyAPreconditionThatAPanicLeftUntried) {
  const auto after_opt = [](std::string_view start, std::string_view split) {
    const std::string body =
        "v4 = Arg <*int64> {p} | v5 = Arg <int64> {x} | v6 = Addr <*int64> {total} v2 |"
        "v7 = Store <mem> {int64} v6 v5 v1 |" +
        std::string(start) + std::string(split) +
        "v12 = Sub64 <int64> v11 v11 | v13 = Div64u <int64> v5 v12 |"
        "v14 = MakeResult <int64,mem> v13 v10 | Ret v14";
    const std::string_view callee =
        "func g(p *int64) int64\nb1:\nv1 = InitMem <mem>\nv2 = Arg <*int64> {p}\n"
        "v3 = NilCheck <*int64> v2 v1\nv4 = Load <int64> v3 v1\n"
        "v5 = MakeResult <int64,mem> v4 v1\nRet v5\n";
    Trial trial("(p *int64, x int64) int64", body, "f(nil, 3)", "amd64", callee);
    EXPECT_EQ(trial.described(), "panic(nil)");
    const RuleBook rules(find_target("amd64"), {});
    Compiler compiler(find_target("amd64"), rules);
    const Outcome actual =
        trial.run_as(compiler.run_passes(*trial.module->find("f")->body, {.stop_after = find_pass("opt")}));
    EXPECT_EQ(trial.against(actual), "");
    return std::pair(actual.ending, trial.against({.ending = Ending::Invalid, .broke_precondition = true}).empty());
  };
  for (const std::string_view start :
       {"v9 = NilCheck <*int64> v4 v7 | v10 = Copy <mem> v7 | v11 = Load <int64> v9 v7 |",
        "v9 = StaticLECall <int64,mem> {g} v4 v7 | v10 = SelectN <mem> [1] v9 | v11 = SelectN <int64> [0] v9 |"}) {
    EXPECT_EQ(after_opt(start, ""), std::pair(Ending::Invalid, true));
    EXPECT_EQ(after_opt(start, "Plain -> b2 | b2: <- b1 |"), std::pair(Ending::Panicked, false));
  }
}

TEST(Interpreter, AFaultIsExcusedOnlyByAnAccessThatMayNotNeedTheCheck) {
  const auto excuses_fault = [](std::string_view address) {
    const std::string body = "v4 = Arg <*int64> {p} | v5 = Arg <*int64> {q} | v6 = NilCheck <*int64> v4 v1 |" +
                             std::string(address) +
                             "| v9 = Load <int64> v8 v1 | v10 = Neg64 <int64> v9 |"
                             "v11 = MakeResult <int64,mem> v10 v1 | Ret v11";
    const Trial trial("(p *int64, q *int64) int64", body, "f(nil, nil)");
    EXPECT_EQ(trial.described(), "panic(nil)");
    return trial.against({.ending = Ending::Faulted}).empty();
  };
  EXPECT_TRUE(excuses_fault("v7 = ConstBool <bool> [false] | v8 = CondSelect <*int64> v6 v5 v7"));
  EXPECT_FALSE(excuses_fault("v8 = OffPtr <*int64> [8] v4"));
  EXPECT_FALSE(excuses_fault("v7 = Load <*int64> v6 v1 | v8 = OffPtr <*int64> [8] v7"));
}

TEST(Interpreter, GivesUpOnEndlessLoopsAndRecursion) {
  EXPECT_EQ(Trial("()", "Plain -> b2 | b2: <- b1 b2 | Plain -> b2", "f()").outcome.ending, Ending::OutOfFuel);
  const Trial recursion("()", "v4 = StaticLECall <mem> {f} v1 | v5 = SelectN <mem> [0] v4 | Ret v5", "f()");
  EXPECT_EQ(recursion.outcome.ending, Ending::OutOfFuel);
  EXPECT_NE(recursion.outcome.detail.find("nested 10000 deep"), std::string::npos) << recursion.outcome.detail;
}

constexpr std::string_view store_and_call =
    "v4 = Arg <*int64> {p} | v5 = Arg <float64> {x} | v6 = Const64 <int64> [-9] | v7 = Store <mem> {int64} v4 v6 v1 |"
    "v8 = StaticLECall <int32,bool,string,mem> {sink} v4 v5 v7 | v9 = SelectN <mem> [3] v8 |"
    "v10 = SelectN <int32> [0] v8 | v11 = Const32 <int32> [3] | v12 = Div32 <int32> v10 v11 |"
    "v13 = MakeResult <int32,float64,mem> v12 v5 v9 | Ret v13";

TEST(Interpreter, AgreesWithItselfAfterEveryPass) {
  for (const std::string_view name : target_names()) {
    Trial trial("(p *int64, x float64) (int32, float64)", store_and_call, "f(&other, 1.5)", name);
    ASSERT_EQ(trial.outcome.calls.size(), 1U);
    EXPECT_EQ(static_cast<int32_t>(trial.outcome.results[0]),
              static_cast<int32_t>(trial.outcome.calls[0].results[0]) / 3);
    const RuleBook rules(find_target(name), {});
    CompileOptions options;
    options.after_pass = [&](const PassInfo& pass, const Function& f) {
      EXPECT_EQ(trial.against(trial.run_as(f)), "") << name << " after " << pass.name;
    };
    Compiler(find_target(name), rules).run_passes(*trial.module->functions()[0], options);
  }
}

TEST(Interpreter, ACallDestroysTheRegistersOfAllocatedCode) {
  Trial trial("(p *int64, x float64) (int32, float64)", store_and_call, "f(&other, 1.5)");
  const RuleBook rules(find_target("amd64"), {});
  Compiler compiler(find_target("amd64"), rules);
  Function f;
  f.copy_from(compiler.run_passes(*trial.module->functions()[0]));
  // x arrives in the register that it is returned in, so without its reload it relies on the call to keep that.
  size_t removed = 0;
  for (Block* block : f.blocks) {
    removed += std::erase_if(block->values, [](Value* v) { return v->op == Op::LoadReg && v->type->is_float(); });
  }
  ASSERT_EQ(removed, 1U);
  EXPECT_NE(trial.against(trial.run_as(f)), "");
}

TEST(Outcome, DifferencesNameTheirPlace) {
  const Trial trial("(p *int64, x float64) (int32, float64)", store_and_call, "f(&other, NaN)");
  const auto after = [&](auto change) {
    Outcome changed = trial.outcome;
    change(changed);
    return trial.against(changed);
  };
  EXPECT_EQ(after([](Outcome& o) { o.results[1] = o.calls[0].arguments[1] = ~uint64_t{0}; }), "");
  EXPECT_EQ(after([&](Outcome& o) { ++trial.global(o.memory, "gappy")[1]; }), "");
  EXPECT_EQ(after([&](Outcome& o) { ++trial.global(o.memory, "gappy")[4]; }), "expected gappy.b == 0, got 1");
  EXPECT_EQ(after([&](Outcome& o) { ++trial.global(o.memory, "bytes")[8]; }), "a write outside any object, at bytes+8");
  EXPECT_EQ(after([&](Outcome& o) { trial.global(o.memory, "real")[7] = 0x80; }), "expected real == 0, got -0.0");
  EXPECT_EQ(after([&](Outcome& o) { ++*trial.global(o.memory_at_calls, "other"); }),
            "at external call 1, of sink: expected other == -9, got -8");
  EXPECT_EQ(after([](Outcome& o) { o.calls[0].arguments[0] = 0; }),
            "external call 1: expected sink(&other, NaN), got sink(nil, NaN)");
  EXPECT_EQ(after([](Outcome& o) { o.calls.clear(); }), "external call 1: expected sink(&other, NaN), got no call");
  EXPECT_TRUE(after([](Outcome& o) { o.ending = Ending::Panicked; }).ends_with(", NaN, got panic(nil)"));
}

TEST(Invocation, ASiblingGivesTheSameLayout) {
  const auto module =
      parse_module({"a.ssa", "var s string = \"abc\"\nfunc f(p *int16, b []int8)\nb1:\nv1 = InitMem <mem>\nRet v1\n"});
  const assay::Run first = parse_run(*module, {"call", "f(new(1), []int8{1, 2, 3})"}),
                   second = parse_run(*module, {"call", "f(nil, []int8{4})"});
  const Machine& machine = find_target("mips").machine;
  Invocation sibling, copied, fresh;
  lay_out_run(*module, first, machine, sibling);
  lay_out_run(*module, second, machine, copied, &sibling);
  lay_out_run(*module, second, machine, fresh);
  EXPECT_EQ(copied.memory, fresh.memory);
  EXPECT_EQ(copied.roles, fresh.roles);
  EXPECT_EQ(copied.arguments, fresh.arguments);
}

TEST(Outcome, ResultsAreGoLiterals) {
  const auto echo = [](const std::string& type, const std::string& literal, const std::string& expected) {
    return Trial("(x " + type + ") " + type,
                 "v4 = Arg <" + type + "> {x} | v5 = MakeResult <" + type + ",mem> v4 v1 | Ret v5",
                 "f(" + literal + ") == " + expected, "mips");
  };
  const std::array<std::string, 3> cases[] = {{"int", "-3", "3"},
                                              {"string", "\"a\\n\"", "\"a\""},
                                              {"[]int8", "[]int8{1, -2}", "[]int8{1, 2}"},
                                              {"*Gappy", "&Gappy{1, 2}", "&Gappy{1, 3}"},
                                              {"*int32", "&gappy.b", "nil"},
                                              {"*float32", "new(0.5)", "new(1)"}};
  for (const auto& [type, literal, wrong] : cases) {
    EXPECT_EQ(echo(type, literal, literal).against_run_line(), "");
    EXPECT_EQ(echo(type, literal, wrong).against_run_line(), "expected " + wrong + ", got " + literal);
  }
}

}  // namespace
}  // namespace assay
