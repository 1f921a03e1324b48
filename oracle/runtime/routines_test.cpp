// Holds each runtime routine against the meaning of the op that it stands for.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "backend/ir/text.h"
#include "backend/target/target.h"
#include "oracle/interp/interpreter.h"

namespace assay {
namespace {

constexpr int rounds = 20'000;

uint64_t bits_of(double x) { return std::bit_cast<uint64_t>(x); }

class Inputs {
 public:
  // Runs of ones, numbers near them, and numbers of every length.
  uint64_t integer() {
    const uint64_t run = (~uint64_t{0} >> below(64)) << below(64);
    const uint64_t choices[] = {run, run + below(3) - 1, random_() >> below(64), run ^ uint64_t{1} << below(64)};
    const uint64_t x = choices[below(4)];
    return below(4) == 0 ? -x : x;
  }

  // The significand is one of those, and the exponent is anywhere, near 1 to 2^64, or at either end.
  uint64_t floating(unsigned significand_bits, unsigned exponent_bits) {
    const uint64_t top = (uint64_t{1} << exponent_bits) - 1;
    const uint64_t exponents[] = {below(top + 1), top / 2 - 3 + below(70), top / 2 - 3 + below(8), below(3),
                                  top - below(3)};
    const uint64_t significand = below(8) == 0 ? 0 : integer() & ((uint64_t{1} << significand_bits) - 1);
    return (below(2) << exponent_bits | exponents[below(5)]) << significand_bits | significand;
  }

  uint64_t of(Type type) {
    if (type == types::float32) return floating(23, 8);
    return type == types::float64 ? floating(52, 11) : integer();
  }

  uint64_t below(uint64_t limit) { return random_() % limit; }

 private:
  std::mt19937_64 random_{1};  // NOLINT(bugprone-random-generator-seed)
};

// A module in which `op` applies the op to its parameters.
std::string module_text(std::string_view op, std::span<const Type> parameters, Type result) {
  std::string declared, values, operands;
  for (size_t i = 0; i < parameters.size(); ++i) {
    declared += fmt::format("{}p{} {}", i == 0 ? "" : ", ", i, to_string(parameters[i]));
    values += fmt::format("v{} = Arg <{}> {{p{}}}\n", i + 1, to_string(parameters[i]), i);
    operands += fmt::format(" v{}", i + 1);
  }
  return fmt::format(
      "func op({0}) {1}\nb1:\n{2}v7 = InitMem <mem>\nv8 = {3} <{1}>{4}\nv9 = MakeResult <{1},mem> v8 v7\nRet v9\n",
      declared, to_string(result), values, op, operands);
}

// Compares on inputs that `adjust` may change, and leaves out those for which the op has no specified result.
void compare(const std::string& op, const std::function<void(Inputs&, std::vector<uint64_t>&)>& adjust = {}) {
  std::string name = "runtime." + op;
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  const Symbol* routine = runtime_module().find(name);
  ASSERT_NE(routine, nullptr) << name;
  std::vector<Type> parameters;
  for (const Field& field : routine->type->fields) {
    for_each_leaf(field.type, 4, [&](Type leaf, int64_t) { parameters.push_back(leaf); });
  }
  const std::string text = module_text(op, parameters, routine->type->results[0].type);
  const std::unique_ptr<Module> module = parse_module({"op.ssa", text});
  const Target& target = find_target("mips");
  Interpreter by_meaning(target), by_routine(target);
  by_meaning.load(*module);
  const std::array<const Function*, 1> bodies{routine->body};
  by_routine.load(*module, bodies);

  Invocation invocation;
  lay_out_run(*module, {.function = module->find("op"), .arguments = std::vector<Literal>(parameters.size())},
              target.machine, invocation);
  Inputs inputs;
  Outcome expected, actual;
  int compared = 0;
  for (int round = 0; round < rounds; ++round) {
    for (size_t i = 0; i < parameters.size(); ++i) invocation.arguments[i] = inputs.of(parameters[i]);
    if (adjust) adjust(inputs, invocation.arguments);
    invocation.function = module->find("op");
    by_meaning.run(invocation, expected);
    if (!expected.finished()) continue;
    ++compared;
    invocation.function = routine;
    by_routine.run(invocation, actual, 1000);
    ASSERT_EQ(difference(invocation, target.machine, expected, actual), "")
        << op << " of the bits " << testing::PrintToString(invocation.arguments);
  }
  EXPECT_GT(compared, rounds / 4) << op;
}

TEST(Routines, Divide) {
  for (const char* op : {"Div64", "Div64u", "Mod64", "Mod64u"}) compare(op);
}

TEST(Routines, DivideNearMultiples) {
  compare("Div64u", [](Inputs& inputs, std::vector<uint64_t>& x) {
    if (x[1] != 0) x[0] = x[0] / x[1] * x[1] + inputs.below(3) - 1;
  });
}

TEST(Routines, Convert) {
  for (const char* op : {"Cvt64to32F", "Cvt64to64F", "Cvt64Uto32F", "Cvt64Uto64F", "Cvt32Fto64", "Cvt64Fto64",
                         "Cvt32Fto64U", "Cvt64Fto64U"}) {
    compare(op);
  }
}

TEST(Routines, Round) {
  for (const char* op : {"Floor", "Ceil", "Trunc", "Round", "RoundToEven"}) compare(op);
}

TEST(Routines, FusedMultiplyAdd) { compare("FMA"); }

// The addend is near the product's negative, or near some power of two times that.
TEST(Routines, FusedMultiplyAddCancelling) {
  compare("FMA", [](Inputs& inputs, std::vector<uint64_t>& x) {
    const double product = std::bit_cast<double>(x[0]) * std::bit_cast<double>(x[1]);
    const int scale = inputs.below(2) == 0 ? 0 : static_cast<int>(inputs.below(240)) - 120;
    x[2] = bits_of(std::ldexp(-product, scale)) + inputs.below(5) - 2;
  });
}

// The product is subnormal, or just too small or too large to be.
TEST(Routines, FusedMultiplyAddUnderflowing) {
  compare("FMA", [](Inputs& inputs, std::vector<uint64_t>& x) {
    int exponent = 0;
    const double fraction = std::frexp(std::bit_cast<double>(x[1]), &exponent);
    std::frexp(std::bit_cast<double>(x[0]), &exponent);
    x[1] = bits_of(std::ldexp(fraction, -1080 - exponent + static_cast<int>(inputs.below(70))));
    x[2] &= 0x801fffffffffffff;
  });
}

}  // namespace
}  // namespace assay
