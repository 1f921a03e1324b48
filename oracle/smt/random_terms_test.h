// Random values and random terms, for tests that hold a solver against the concrete evaluator.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>

#include "backend/lang/term_arithmetic.h"
#include "oracle/smt/logic.h"
#include "oracle/smt/model.h"

namespace assay {

// Mostly near a boundary: of integers, of shift counts, or of floats.
inline uint64_t random_value(std::mt19937_64& random, unsigned width) {
  constexpr double floats[] = {0.5, 1, 1.5, 2.5, 0x1p31, 0x1p32, 0x1p63, 0x1p64, 1e-40, 1e300, INFINITY, NAN};
  const uint64_t nudge = random() % 3 - 1;
  const double number = floats[random() % std::size(floats)] * (random() % 2 == 0 ? 1 : -1);
  const uint64_t choices[] = {
      nudge,
      random() % 70,
      (uint64_t{1} << (std::min(width, 64U) - 1)) + nudge,
      (uint64_t{1} << random() % 64) + nudge,
      (width == 32 ? std::bit_cast<uint32_t>(static_cast<float>(number)) : std::bit_cast<uint64_t>(number)) + nudge,
      random() >> random() % 64,
      random()};
  return choices[random() % std::size(choices)] & low_bits(width);
}

// Grows terms over a few inputs, whose values it chooses too.
class RandomTerms {
 public:
  RandomTerms(uint64_t seed, std::vector<TermKind> kinds) : random_(seed), kinds_(std::move(kinds)) {
    for (unsigned i = 0; i < 8; ++i) {
      const Term input = logic.input(8U << i % 4, i);
      model.values[input] = random_value(random_, logic.width(input));
      terms_.push_back(input);
    }
    memories_.push_back(logic.input(0, 8));
  }

  // Adds terms, and gives comparisons of the latest, each negated if need be to be true in the model.
  std::vector<Term> true_conjuncts(unsigned terms, unsigned conjuncts, bool big_endian = false) {
    while (terms-- != 0) terms_.push_back(grow());
    std::vector<Term> result;
    for (unsigned i = 1; i <= conjuncts; ++i) {
      const Term x = terms_[terms_.size() - i];
      Replay replay(logic, model, big_endian);
      const Term y =
          random_() % 2 == 0 ? logic.constant(logic.width(x), replay(x) + random_() % 2) : operand(logic.width(x));
      const Term test =
          logic.binary(std::array{TermKind::Equal, TermKind::LessUnsigned, TermKind::LessSigned}[random_() % 3], x, y);
      result.push_back(replay(test) == 1 ? test : logic.negation(test));
    }
    return result;
  }

  Logic logic;
  Model model;

 private:
  Term operand(unsigned width) {
    if (random_() % 4 == 0) return logic.constant(width, random_value(random_, width));
    const Term term = terms_[terms_.size() - 1 - random_() % std::min<size_t>(terms_.size(), 3 + random_() % 12)];
    return logic.resize(term, width, random_() % 2 == 0);
  }

  // Addresses are close together, so that accesses overlap.
  Term address() { return logic.add(terms_[3], logic.fit(logic.fit(operand(8), 4), 64)); }

  Term grow() {
    using enum TermKind;
    const unsigned width = 8U << random_() % 4;
    const TermKind kind = kinds_[random_() % kinds_.size()];
    const Term x = operand(width), y = operand(width), memory = memories_[random_() % memories_.size()];
    const Term to = address(), from = address(), count = logic.fit(logic.fit(y, 3), 64);
    switch (kind) {
      case Not:
      case Negate: return logic.unary(kind, x);
      case Select: return logic.select(logic.below(x, y), y, operand(width));
      case Extract: return logic.bits_at(x, random_() % (width / 2 + 1), width / 2);
      case Concat: return logic.binary(Concat, logic.fit(x, width / 2), logic.fit(y, width / 2));
      case Store: memories_.push_back(logic.make(Store, 0, {memory, to, x})); break;
      case ZeroBytes: memories_.push_back(logic.make(ZeroBytes, 0, {memory, to, count})); break;
      case MoveBytes: memories_.push_back(logic.make(MoveBytes, 0, {memory, to, from, count})); break;
      default: return logic.binary(kind, x, y);
    }
    return logic.make(Load, width, {memories_.back(), from});
  }

  std::mt19937_64 random_;
  std::vector<TermKind> kinds_;
  std::vector<Term> terms_, memories_;
};

}  // namespace assay
