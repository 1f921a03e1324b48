// The check of write barriers passes compiled code, and catches code that logs too little.
#include "oracle/interp/barrier_log.h"

#include <gtest/gtest.h>

#include "backend/ir/text.h"
#include "backend/passes/compiler.h"
#include "backend/target/target.h"
#include "oracle/interp/interpreter.h"

namespace assay {
namespace {

const char* const exchange = R"(
func observe()
func f(p **int8, x *int8)
  b1:
    v1 = InitMem <mem>
    v2 = Arg <**int8> {p}
    v3 = Arg <*int8> {x}
    v4 = Load <*int8> v2 v1
    v5 = Store <mem> {*int8} v2 v3 v1
    v6 = StaticLECall <mem> {observe} v5
    v7 = SelectN <mem> [0] v6
    v8 = Store <mem> {*int8} v2 v4 v7
    Ret v8
run f(new(new(1)), new(2))
)";

// Compiles up to `pass`, lets `damage` at the result, and makes the module's run with the flag on.
std::string check(const char* text, std::string_view target_name, std::string_view pass,
                  const std::function<void(Function&)>& damage = {}) {
  const Target& target = find_target(target_name);
  const std::unique_ptr<Module> module = parse_module({"test.ssa", text});
  const RuleBook rules(target, {});
  Compiler compiler(target, rules);
  Function body;
  body.copy_from(compiler.run_passes(*module->functions().back(), {.stop_after = find_pass(pass)}));
  if (damage) damage(body);

  Invocation off, on;
  Outcome expected, actual;
  Interpreter interpreter(target);
  lay_out_run(*module, module->runs[0], target.machine, off);
  interpreter.load(*module);
  interpreter.run(off, expected);
  EXPECT_TRUE(expected.finished()) << expected.detail;
  turn_barrier_on(off, target.machine, on);
  interpreter.load(*module, std::array<const Function*, 1>{&body});
  interpreter.run(on, actual);
  return difference_with_barrier(off, target.machine, expected, actual);
}

// Logs nil in place of the nth entry, counting in order of making.
auto lose_entry(int n) {
  return [n](Function& f) {
    int seen = 0;
    f.for_each_value([&](Value* v) {
      if (v->op != Op::Store || v->aux_type() != types::uintptr || seen++ != n) return;
      v->set_arg(1, f.constant(Op::ConstNil, types::uintptr));
    });
  };
}

TEST(BarrierLog, PassesCompiledCode) {
  for (const std::string_view target : target_names()) {
    for (const char* pass : {"write barrier", "regalloc"}) EXPECT_EQ(check(exchange, target, pass), "") << target;
  }
}

TEST(BarrierLog, CatchesEachLostEntry) {
  const auto finding = [](int entry) { return check(exchange, "mips", "write barrier", lose_entry(entry)); };
  EXPECT_TRUE(finding(0).starts_with("with the write barrier on, at external call 1, the new pointer")) << finding(0);
  EXPECT_TRUE(finding(1).starts_with("with the write barrier on, at external call 1, the old pointer")) << finding(1);
  // These pointers are in the log, but from before the call.
  EXPECT_TRUE(finding(2).starts_with("with the write barrier on, the new pointer")) << finding(2);
  EXPECT_TRUE(finding(3).starts_with("with the write barrier on, the old pointer")) << finding(3);
}

TEST(BarrierLog, AsksNothingOfAWriteThatHidesItsType) {
  const char* const text = R"(
func f(p **int8)
  b1:
    v1 = InitMem <mem>
    v2 = Arg <**int8> {p}
    v3 = ZeroValue <mem> {uintptr} v2 v1
    Ret v3
run f(new(new(1)))
)";
  EXPECT_EQ(check(text, "amd64", "write barrier"), "");
}

TEST(BarrierLog, FlushesAFullLog) {
  const std::unique_ptr<Module> module = parse_module({"test.ssa", R"(
var log [8]uintptr
var seen int
func flush()
  b1:
    v1 = InitMem <mem>
    v2 = SB <uintptr>
    v3 = Addr <*bool> {runtime.writeBarrier} v2
    v4 = ConstW <int> [1]
    v5 = PtrIndex <*int> v3 v4
    v6 = Load <int> v5 v1
    v7 = Addr <*int> {seen} v2
    v8 = Store <mem> {int} v7 v6 v1
    Ret v8
func f() (int, *uintptr, *uintptr)
  b1:
    v1 = InitMem <mem>
    v2 = SB <uintptr>
    v3 = Addr <*bool> {runtime.writeBarrier} v2
    v4 = ConstW <int> [2]
    v5 = PtrIndex <*int> v3 v4
    v6 = ConstW <int> [8]
    v7 = Store <mem> {int} v5 v6 v1
    v8 = PtrIndex <**uintptr> v5 v4
    v9 = Addr <*uintptr> {log} v2
    v10 = Store <mem> {*uintptr} v8 v9 v7
    v11 = ConstW <int> [1]
    v12 = PtrIndex <*func()> v8 v11
    v13 = Addr <func()> {flush} v2
    v14 = Store <mem> {func()} v12 v13 v10
    v15 = WB <*uintptr,mem> [5] v14
    v16 = Select1 <mem> v15
    v17 = WB <*uintptr,mem> [3] v16
    v18 = Select1 <mem> v17
    v19 = WB <*uintptr,mem> [1] v18
    v20 = Select1 <mem> v19
    v21 = ConstNil <func()>
    v22 = Store <mem> {func()} v12 v21 v20
    v23 = Addr <*int> {seen} v2
    v24 = Load <int> v23 v22
    v25 = Select0 <*uintptr> v17
    v26 = Select0 <*uintptr> v19
    v27 = MakeResult <int,*uintptr,*uintptr,mem> v24 v25 v26 v22
    Ret v27
run f() == 8, &log[5], &log[0]
)"});
  const Target& target = find_target("amd64");
  Invocation invocation;
  Outcome outcome;
  Interpreter interpreter(target);
  lay_out_run(*module, module->runs[0], target.machine, invocation);
  interpreter.load(*module);
  interpreter.run(invocation, outcome);
  EXPECT_EQ(difference(invocation, target.machine, module->runs[0], outcome), "");
}

}  // namespace
}  // namespace assay
