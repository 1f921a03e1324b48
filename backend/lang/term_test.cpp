// Holds folding, simplification and programs against each other and against the host's own arithmetic.
#include "backend/lang/term.h"

#include <gtest/gtest.h>

#include <bit>
#include <map>
#include <random>

#include "backend/lang/program.h"
#include "backend/lang/term_arithmetic.h"
#include "backend/source/source.h"

namespace assay {
namespace {

using enum TermKind;

uint64_t evaluate(const TermGraph& graph, Term term, std::vector<uint64_t> inputs = {}) {
  Environment environment({});
  uint64_t output = 0;
  Program(graph, {&term, 1}).run(inputs.data(), &output, environment);
  return output;
}

uint64_t evaluate(TermKind kind, unsigned width, uint64_t x, uint64_t y) {
  TermGraph graph;
  return evaluate(graph, graph.binary(kind, graph.input(width, 0), graph.input(width, 1)), {x, y});
}

TEST(Term, EveryPairOfBytesMatchesTheHost) {
  using Reference = int (*)(int8_t, int8_t, uint8_t, uint8_t);
  const std::pair<TermKind, Reference> references[] = {
      {MultiplyHighSigned, [](int8_t x, int8_t y, uint8_t, uint8_t) { return x * y >> 8; }},
      {MultiplyHighUnsigned, [](int8_t, int8_t, uint8_t x, uint8_t y) { return x * y >> 8; }},
      {DivideSigned, [](int8_t x, int8_t y, uint8_t, uint8_t) { return y != 0  ? x / y
                                                                       : x < 0 ? 1
                                                                               : -1; }},
      {RemainderSigned, [](int8_t x, int8_t y, uint8_t, uint8_t) { return y != 0 ? x % y : +x; }},
      {DivideUnsigned, [](int8_t, int8_t, uint8_t x, uint8_t y) { return y != 0 ? x / y : -1; }},
      {RemainderUnsigned, [](int8_t, int8_t, uint8_t x, uint8_t y) { return y != 0 ? x % y : +x; }},
      {ShiftLeft, [](int8_t, int8_t, uint8_t x, uint8_t y) { return y < 8 ? x << y : 0; }},
      {ShiftRightSigned, [](int8_t x, int8_t, uint8_t, uint8_t y) { return x >> std::min(+y, 8); }},
      {RotateLeft, [](int8_t, int8_t, uint8_t x, uint8_t y) { return +std::rotl(x, y); }},
      {LessSigned, [](int8_t x, int8_t y, uint8_t, uint8_t) { return +(x < y); }},
  };
  Environment environment({});
  for (const auto& [kind, reference] : references) {
    TermGraph graph;
    const Term term = graph.binary(kind, graph.input(8, 0), graph.input(8, 1));
    const Program program(graph, {&term, 1});
    for (uint64_t pair = 0; pair < 0x10000; ++pair) {
      const uint64_t inputs[] = {pair, pair >> 8};  // The first has junk above its width.
      uint64_t output = 0;
      program.run(inputs, &output, environment);
      ASSERT_EQ(output, reference(pair, pair >> 8, pair, pair >> 8) & 0xff) << graph.to_string(term) << " " << pair;
    }
  }
}

TEST(Term, TheEdgesOfSixtyFourBits) {
  constexpr uint64_t least = uint64_t{1} << 63, ones = ~uint64_t{0};
  EXPECT_EQ(evaluate(DivideSigned, 64, least, ones), least);
  EXPECT_EQ(evaluate(RemainderSigned, 64, least, ones), 0);
  EXPECT_EQ(evaluate(MultiplyHighSigned, 64, least, least), least >> 1);
  EXPECT_EQ(evaluate(MultiplyHighUnsigned, 64, ones, ones), ones - 1);
  EXPECT_EQ(evaluate(ShiftRightSigned, 64, least, 64), ones);
  EXPECT_EQ(evaluate(ShiftLeft, 64, 1, 64), 0);
}

TEST(Term, WideDivisionAndMultiplicationAreInverses) {
  std::mt19937_64 random(1);
  const auto draw = [&] {
    WideInteger x;
    for (int i = 0; i < 4; ++i) x = x << 64 | random();
    return x >> random() % 256 | 1;
  };
  for (int i = 0; i < 3000; ++i) {
    const WideInteger x = draw(), y = draw();
    ASSERT_TRUE(x % y < y);
    ASSERT_TRUE(product_from(x / y, y, 256) == 0);
    ASSERT_TRUE(x / y * y + x % y == x);
    const unsigned shift = 1 + random() % 255;
    ASSERT_TRUE(product_from(x, WideInteger(1) << shift, 256) == x >> (256 - shift));
  }
}

TEST(Term, WideConstantsFold) {
  TermGraph graph;
  const Term power = graph.binary(ShiftLeft, graph.constant(130, 1), graph.constant(130, 129));
  const Term quotient = graph.binary(DivideUnsigned, power, graph.constant(130, 3));
  EXPECT_TRUE(graph.is_constant(graph.make(Extract, 64, {quotient}, 64), 0xaaaaaaaaaaaaaaaa));
  const Term open = graph.binary(DivideUnsigned, power, graph.resize(graph.input(64, 0), 130, false));
  EXPECT_EQ(evaluate(graph, graph.make(Extract, 64, {open}, 64), {3}), 0xaaaaaaaaaaaaaaaa);
}

// Builds random terms, keeping beside each the value that it must have, worked out with no simplification.
TEST(Term, SimplifyingKeepsValues) {
  std::mt19937_64 random(2);
  constexpr unsigned widths[] = {1, 8, 64, 72};
  for (int round = 0; round < 400; ++round) {
    TermGraph graph;
    std::vector<uint64_t> inputs;
    std::map<unsigned, std::vector<std::pair<Term, WideInteger>>> pool;
    for (const unsigned width : widths) {
      const unsigned narrow = std::min(width, 64U);
      const Term input = graph.resize(graph.input(narrow, inputs.size()), width, false);
      pool[width].emplace_back(input, inputs.emplace_back(random() & low_bits(narrow)));
      for (const uint64_t c : {uint64_t{0}, uint64_t{1}, low_bits(narrow)})
        pool[width].emplace_back(graph.constant(width, c), c);
    }
    for (int step = 0; step < 60; ++step) {
      const auto kind = static_cast<TermKind>(int(Not) + random() % (int(Concat) - int(Not) + 1));
      unsigned from = widths[random() % 4], width = from, second = from;
      if (kind >= Equal && kind <= LessSigned) width = 1;
      if (kind == Select) from = 1;
      if (kind >= ZeroExtend) width = widths[random() % 4];
      if (kind == Concat) second = width - from;
      if (kind >= ZeroExtend && (kind == Extract ? width > from : width < from)) continue;
      if (!pool.contains(second) || (kind == ReverseBytes && width == 1)) continue;
      const auto pick = [&](unsigned w) { return pool[w][random() % pool[w].size()]; };
      const auto x = pick(from), y = pick(second), z = pick(second);
      const size_t count = kind == Select ? 3 : kind < And || (kind >= ZeroExtend && kind != Concat) ? 1 : 2;
      const uint16_t immediate = kind == Extract && random() % 2 != 0 ? random() % (from - width + 1) : 0;
      const Term operands[] = {x.first, y.first, z.first};
      const Term term = graph.make(kind, width, std::span(operands, count), immediate);
      const WideInteger value =
          compute_wide({kind, uint16_t(width), uint16_t(from), immediate}, x.second, y.second, z.second);
      ASSERT_EQ(graph.width(term), width);
      ASSERT_EQ(evaluate(graph, term, inputs), static_cast<uint64_t>(value)) << graph.to_string(term);
      pool[width].emplace_back(term, value);
    }
  }
}

TEST(Term, UnspecifiedFloatsAreNotFolded) {
  TermGraph graph;
  const auto number = [&](double x) { return graph.constant(64, std::bit_cast<uint64_t>(x)); };
  EXPECT_EQ(graph.binary(FloatDivide, number(1), number(4)), number(0.25));
  EXPECT_FALSE(graph.is_constant(graph.binary(FloatDivide, number(0), number(0))));
  EXPECT_TRUE(graph.is_constant(graph.make(FloatToSigned, 8, {number(-128.9)}), 0x80));
  EXPECT_FALSE(graph.is_constant(graph.make(FloatToSigned, 8, {number(128)})));
}

TEST(Term, SharingAndTextSurviveImport) {
  TermGraph graph, other;
  for (unsigned i = 0; i < 100; ++i) other.input(8, i);
  const Term sum = graph.binary(Add, graph.constant(8, 1), graph.input(8, 0));
  const Term square = graph.binary(Multiply, sum, sum);
  const Term copy = other.import(graph, {&square, 1}, nullptr)[0];
  EXPECT_EQ(other.size(), 103);
  EXPECT_EQ(other.to_string(copy), "(mul:8 (add:8 input0:8 1:8) #2)");
  const auto three = [&](const TermNode&, std::span<const Term>) { return other.constant(8, 3); };
  EXPECT_TRUE(other.is_constant(other.import(graph, {&square, 1}, three)[0], 16));
}

TEST(Program, LoadsComeBeforeStoresToTheSameMemory) {
  struct OneCell : Environment {
    OneCell() : Environment({}) {}
    uint64_t load(uint64_t, uint64_t, unsigned) override { return cell; }
    uint64_t store(uint64_t, uint64_t, unsigned, uint64_t value) override { return cell = value; }
    uint64_t cell = 5;
  } environment;
  TermGraph graph;
  const Term memory = graph.input(0, 0), address = graph.constant(64, 0);
  const Term stored = graph.make(Store, 0, {memory, address, graph.constant(8, 7)});
  const Term roots[] = {graph.make(Load, 8, {stored, address}), graph.make(Load, 8, {memory, address})};
  uint64_t input = 0, outputs[2];
  Program(graph, roots).run(&input, outputs, environment);
  EXPECT_EQ(outputs[0], 7);
  EXPECT_EQ(outputs[1], 5);
}

TEST(Program, AnUnknownQueryIsAnError) {
  TermGraph graph;
  EXPECT_THROW(evaluate(graph, graph.query("phaseOfTheMoon", 1, {})), InputError);
  EXPECT_EQ(evaluate(graph, graph.query("Type.Size", 64, std::array{graph.constant(64, 0)})), 0);
}

}  // namespace
}  // namespace assay
