// Functions that are built, loaded and called.
#include <gtest/gtest.h>

#include "backend/builder/function_builder.h"
#include "backend/builder/loaded_module.h"

namespace assay {
namespace {

using types::int64;

int64_t square(int64_t x) { return x * x; }

// sum(n) adds square(i) to the global `total`, for each i below n, and returns how many it added.
void build_sum(Module& module) {
  Symbol* total = module.add_symbol(SymbolKind::Global, "total", int64);
  total->initial = Literal::scalar(1000);
  const Symbol* callee =
      module.add_symbol(SymbolKind::Function, "square", module.types.func_of(std::array{int64}, std::array{int64}));
  FunctionBuilder f(module, "sum", {{"n", int64}}, {int64});
  const auto i = f.declare("i", int64);
  Block *test = f.make_block(), *body = f.make_block(), *done = f.make_block();
  f.jump(test);
  f.start(test);
  f.branch(f.add(Op::Less64, types::bool_, {f.get(i), f.parameter(0)}), body, done);
  f.start(body);
  Value* term = f.call(callee, {f.get(i)})[0];
  f.store(f.address_of(total), f.add(Op::Add64, int64, {f.load(int64, f.address_of(total)), term}));
  f.set(i, f.add(Op::Add64, int64, {f.get(i), f.integer(int64, 1)}));
  f.jump(test);
  f.start(done);
  f.return_({f.get(i)});
  f.finish();
}

TEST(Builder, ThreadsMemoryAndVariablesThroughALoop) {
  Module module;
  build_sum(module);
  const LoadedModule loaded(module, {{"square", reinterpret_cast<void*>(square)}});
  EXPECT_EQ(loaded.find<int64_t(int64_t)>("sum")(4), 4);
  EXPECT_EQ(*loaded.find<int64_t>("total"), 1014);
}

TEST(Builder, APanicTrapsOrGoesToTheProgramsHandler) {
  Module module;
  FunctionBuilder f(module, "fail", {}, {});
  f.panic(PanicKind::Index);
  f.finish();
  EXPECT_DEATH(LoadedModule(module).find<void()>("fail")(), "");
  void (*handler)() = [] { std::exit(7); };
  const LoadedModule handled(module, {{"runtime.panicindex", reinterpret_cast<void*>(handler)}});
  EXPECT_EXIT(handled.find<void()>("fail")(), testing::ExitedWithCode(7), "");
}

TEST(Builder, RefusesWhatIsIllFormed) {
  Module module;
  build_sum(module);
  EXPECT_THROW(LoadedModule{module}, InputError);
  EXPECT_THROW(FunctionBuilder(module, "sum", {}, {}), InputError);
  FunctionBuilder f(module, "narrow", {{"x", int64}}, {types::int8});
  f.return_({f.parameter(0)});
  EXPECT_THROW(f.finish(), InputError);
}

}  // namespace
}  // namespace assay
