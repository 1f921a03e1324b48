// An example of the library: builds Euclid's algorithm, compiles it for this machine, and calls it.
#include <cstdio>

#include "backend/builder/function_builder.h"
#include "backend/builder/loaded_module.h"

int main() try {
  using namespace assay;
  const Type u64 = types::uint64;

  Module module;
  FunctionBuilder f(module, "gcd", {{"a", u64}, {"b", u64}}, {u64});
  const auto a = f.declare("a", u64), b = f.declare("b", u64);
  Block *test = f.make_block(), *body = f.make_block(), *done = f.make_block();
  f.set(a, f.parameter(0));
  f.set(b, f.parameter(1));
  f.jump(test);

  f.start(test);
  f.branch(f.add(Op::Neq64, types::bool_, {f.get(b), f.integer(u64, 0)}), body, done);

  f.start(body);
  Value* remainder = f.add(Op::Mod64u, u64, {f.get(a), f.get(b)});
  f.set(a, f.get(b));
  f.set(b, remainder);
  f.jump(test);

  f.start(done);
  f.return_({f.get(a)});
  f.finish();

  const LoadedModule loaded(module);
  std::printf("gcd(1071, 462) = %lu\n", loaded.find<uint64_t(uint64_t, uint64_t)>("gcd")(1071, 462));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
