// Holds the solver's reading of every kind of term, and of every op, against the concrete evaluator's.
#include <gtest/gtest.h>

#include <set>

#include "backend/lang/meaning.h"
#include "backend/lang/program.h"
#include "backend/target/target.h"
#include "oracle/smt/formula.h"
#include "oracle/smt/random_terms_test.h"
#include "oracle/smt/simplify.h"
#include "oracle/smt/z3_formula.h"

namespace assay {
namespace {

using enum TermKind;

// Z3 sees inputs that are said to equal constants, so nothing is folded before it is encoded.
class Agreement {
 public:
  Term pinned(unsigned width, uint64_t value) {
    const Term input = logic.input(width, logic.size());
    model_.values[input] = value;
    pins_.push_back(logic.equal(input, value));
    return input;
  }

  // Z3 must find just the evaluator's value, or where floats leave it free, that it may be another.
  void expect_same(Term term) {
    Replay replay(logic, model_, false);
    for (const Term part : logic.reachable({&term, 1})) {
      const TermNode node = logic[part];
      if (is_float_arithmetic(node.kind) &&
          !float_result_is_specified(Operation::of(logic, node), replay(node.operands()[0]), replay(part)))
        return;
    }
    for (unsigned from = 0; from < logic.width(term); from += 64) {
      const Term piece = logic.bits_at(term, from, std::min(64U, logic.width(term) - from));
      differs_ = logic.either(differs_, logic.negation(logic.equal(piece, replay(piece))));
    }
  }

  testing::AssertionResult holds(Z3Context& z3) {
    if (Z3Formula(z3, logic, pins_).check(Budget(20)).answer != Answer::Satisfiable)
      return testing::AssertionFailure() << "the inputs are impossible";
    pins_.push_back(differs_);
    return testing::AssertionResult(Z3Formula(z3, logic, pins_).check(Budget(20)).answer == Answer::Unsatisfiable);
  }

  Logic logic;

 private:
  Model model_;
  std::vector<Term> pins_;
  Term differs_ = logic.boolean(false);
};

Term random_term(Agreement& agreement, TermKind kind, unsigned width, std::mt19937_64& random) {
  Logic& logic = agreement.logic;
  const auto operand = [&](unsigned bits) {
    const Term low = agreement.pinned(std::min(bits, 64U), random_value(random, std::min(bits, 64U)));
    return bits <= 64
               ? low
               : logic.binary(Concat, agreement.pinned(bits - 64, random() % 2 * random_value(random, bits - 64)), low);
  };
  const Term x = operand(width), y = random() % 8 == 0 ? x : operand(width);
  const unsigned other = width == 32 ? 64 : 32;
  if (kind <= ReverseBytes || kind == FloatSquareRoot) return logic.unary(kind, x);
  switch (kind) {
    case Select: return logic.select(operand(1), x, y);
    case ZeroExtend:
    case SignExtend: return logic.make(kind, width + 1 + random() % 40, {x});
    case Extract: return logic.bits_at(x, random() % (width / 2 + 1), (width + 1) / 2);
    case FloatFusedMultiplyAdd: return logic.make(kind, width, {x, y, operand(width)});
    case FloatRoundToIntegral: return logic.make(kind, width, {x}, random() % 5);
    case FloatToFloat: return logic.make(kind, other, {x});
    case SignedToFloat:
    case UnsignedToFloat:
    case FloatToSigned:
    case FloatToUnsigned: return logic.make(kind, random() % 2 == 0 ? width : other, {x});
    default: return logic.binary(kind, x, y);
  }
}

TEST(Encoding, EveryKindOfTermIsWhatTheEvaluatorComputes) {
  Z3Context z3;
  std::mt19937_64 random(1);
  for (auto kind = Not; kind < Load; kind = static_cast<TermKind>(static_cast<int>(kind) + 1)) {
    for (const unsigned width : {1, 8, 24, 32, 64, 128}) {
      if (is_float_arithmetic(kind) ? width != 32 && width != 64 : kind == ReverseBytes && width == 1) continue;
      Agreement agreement;
      for (int i = 0; i < (is_float_arithmetic(kind) ? 60 : 12); ++i)
        agreement.expect_same(random_term(agreement, kind, width, random));
      EXPECT_TRUE(agreement.holds(z3)) << "kind " << static_cast<int>(kind) << " at " << width << " bits";
    }
  }
}

TEST(Encoding, SimplifiedFloatsKeepTheirValues) {
  std::mt19937_64 random(2);
  for (int i = 0; i < 20'000; ++i) {
    Logic logic;
    Model model;
    const unsigned width = 32U << i % 2, fraction = width == 32 ? 23 : 52;
    const auto operand = [&] {
      const uint64_t value = random() % 3 == 0 ? random() << fraction : random_value(random, width);
      if (random() % 2 == 0) return logic.constant(width, value);
      const Term input = logic.input(width, logic.size());
      model.values[input] = value;
      return logic.binary(Xor, input, logic.constant(width, random() % 2 << (width - 1)));
    };
    const Term x = operand(), y = random() % 8 == 0 ? x : operand();
    const Term term =
        i % 7 == 0
            ? logic.make(FloatFusedMultiplyAdd, width, {x, y, operand()})
            : logic.binary(std::array{FloatAdd, FloatSubtract, FloatMultiply, FloatDivide, FloatEqual}[i % 5], x, y);
    const TermNode node = logic[term];
    const Term simpler = simplify(logic, node, node.operands());
    Replay replay(logic, model, false);
    if (simpler == Term::None ||
        (node.width != 1 && replay(logic.both(logic.is_nan(term), logic.is_nan(simpler))) == 1))
      continue;
    ASSERT_EQ(replay(term), replay(simpler)) << logic.to_string(term);
  }
}

TEST(Encoding, WhatFloatsLeaveUnspecifiedIsFree) {
  Z3Context z3;
  Logic logic;
  const Term x = logic.input(32, 0), sum = logic.binary(FloatAdd, x, x), integer = logic.make(FloatToSigned, 32, {x});
  const auto can = [&](float input, Term result, uint64_t bits) {
    const std::array conjuncts{logic.equal(x, std::bit_cast<uint32_t>(input)), logic.equal(result, bits)};
    return Z3Formula(z3, logic, conjuncts).check(Budget(20)).answer == Answer::Satisfiable;
  };
  EXPECT_TRUE(can(NAN, sum, 0x7fc00001));
  EXPECT_TRUE(can(NAN, sum, 0xff812345));
  EXPECT_FALSE(can(NAN, sum, 0x7f800000));
  EXPECT_TRUE(can(0x1p31, integer, 7));
  EXPECT_TRUE(can(NAN, integer, 9));
  EXPECT_FALSE(can(-0x1p31, integer, 7));
}

// Bytes that a program has not written are a function of their address.
class RecordingMemory : public Environment {
 public:
  explicit RecordingMemory(const Machine& machine) : Environment({machine}), mask_(low_bits(8 * machine.word_size)) {}

  uint64_t load(uint64_t, uint64_t address, unsigned bytes) override {
    uint64_t value = 0;
    for (unsigned i = 0; i < bytes; ++i) value |= uint64_t{byte(address + i)} << shift(i, bytes);
    return value;
  }
  uint64_t store(uint64_t, uint64_t address, unsigned bytes, uint64_t value) override {
    for (unsigned i = 0; i < bytes; ++i) byte(address + i) = value >> shift(i, bytes);
    return 0;
  }
  uint64_t zero_bytes(uint64_t, uint64_t address, uint64_t count) override {
    for (uint64_t i = 0; i <= count; ++i) byte(address + i) *= i == count;
    return 0;
  }
  uint64_t move_bytes(uint64_t, uint64_t to, uint64_t from, uint64_t count) override {
    std::vector<uint8_t> bytes;
    for (uint64_t i = 0; i < count; ++i) bytes.push_back(byte(from + i));
    for (uint64_t i = 0; i < count; ++i) byte(to + i) = bytes[i];
    return 0;
  }

  std::map<uint64_t, uint8_t> before, after;

 private:
  unsigned shift(unsigned i, unsigned bytes) const { return 8 * (queries.machine.big_endian ? bytes - 1 - i : i); }
  uint8_t& byte(uint64_t address) {
    address &= mask_;
    return after.try_emplace(address, before[address] = address * 37 + 11).first->second;
  }

  uint64_t mask_;
};

testing::AssertionResult op_agrees(const Meaning& meaning, const Machine& machine, Z3Context& z3,
                                   std::mt19937_64& random) {
  const TermGraph& graph = meaning.graph;
  std::vector<Term> roots = meaning.results;
  roots.insert(roots.end(), {meaning.precondition, meaning.specified});
  const std::vector<Term> parts = graph.reachable(roots);
  const auto has = [&](auto... kinds) {
    return std::ranges::any_of(parts, [&](Term term) { return ((graph[term].kind == kinds) || ...); });
  };
  if (has(Query)) return testing::AssertionSuccess();  // Its terms depend on a type; the prover's tests cover those.

  Agreement agreement;
  Logic& logic = agreement.logic;
  const Program program(graph, roots);
  for (int run = 0; run < 4; ++run) {
    std::array<uint64_t, 16> inputs{}, outputs{};
    std::vector<Term> facts;
    const Term memory = logic.input(0, logic.size());
    const std::vector<Term> terms = logic.rebuild(graph, roots, [&](Term, const TermNode& node, auto) {
      if (node.kind == Arbitrary) return logic.constant(node.width, 0);
      if (node.kind != Input || node.width == 0) return node.kind == Input ? memory : Term::None;
      inputs.at(node.immediate) = has(ZeroBytes, MoveBytes) ? random() % 12 : random_value(random, node.width);
      return has(Load, Store, ZeroBytes, MoveBytes) ? logic.constant(node.width, inputs[node.immediate])
                                                    : agreement.pinned(node.width, inputs[node.immediate]);
    });
    if (!has(Load, Store, ZeroBytes, MoveBytes)) {
      for (const Term term : terms) agreement.expect_same(term);
      continue;
    }
    RecordingMemory recorded(machine);
    program.run(inputs.data(), outputs.data(), recorded);
    const auto holds_byte = [&](Term of, uint64_t address, uint8_t byte) {
      return logic.equal(logic.make(Load, 8, {of, logic.constant(8 * machine.word_size, address)}), byte);
    };
    for (const auto& [address, byte] : recorded.before) facts.push_back(holds_byte(memory, address, byte));
    Term same = logic.boolean(true);
    for (size_t i = 0; i < terms.size(); ++i) {
      if (logic.width(terms[i]) != 0) {
        const Term is_free = meaning.makes_nan && i == 0 ? logic.is_nan(terms[i]) : logic.boolean(false);
        same = logic.both(same, logic.either(is_free, logic.equal(terms[i], outputs[i])));
        continue;
      }
      for (const auto& [address, byte] : recorded.after) same = logic.both(same, holds_byte(terms[i], address, byte));
    }
    facts.push_back(logic.negation(same));
    const Formula formula(logic, facts, machine.big_endian);
    if (Z3Formula(z3, formula.logic, formula.conjuncts).check(Budget(20)).answer != Answer::Unsatisfiable) {
      return testing::AssertionFailure() << "memory differs";
    }
  }
  return agreement.holds(z3);
}

TEST(Encoding, EveryOpIsWhatTheEvaluatorComputes) {
  Z3Context z3;
  std::mt19937_64 random(3);
  std::set<std::pair<unsigned, bool>> machines_seen;
  for (const std::string_view name : target_names()) {
    const Target& target = find_target(name);
    const Meanings meanings(*target.ops, target.machine);
    const bool with_generic = machines_seen.emplace(target.machine.word_size, target.machine.big_endian).second;
    for (size_t i = with_generic ? 0 : static_cast<size_t>(Op::GenericEnd); i < target.ops->size(); ++i) {
      const OpInfo& info = (*target.ops)[static_cast<Op>(i)];
      if (info.structure != Structure::None) continue;
      EXPECT_TRUE(op_agrees(meanings.of(static_cast<Op>(i)), target.machine, z3, random))
          << info.name << " on " << name;
    }
  }
}

}  // namespace
}  // namespace assay
