// What each kind of term computes, written once for folding and for programs, at every width.
#pragma once

#include "backend/lang/term.h"
#include "backend/lang/wide_integer.h"

namespace assay {

// A term without its operands.
struct Operation {
  TermKind kind;
  uint16_t width = 0;
  uint16_t operand_width = 0;  // Of operand 0.
  uint16_t immediate = 0;

  static Operation of(const TermGraph& graph, const TermNode& node) {
    const unsigned operand_width = node.operand_count == 0 ? 0 : graph.width(node.operands()[0]);
    return {node.kind, node.width, static_cast<uint16_t>(operand_width), static_cast<uint16_t>(node.immediate)};
  }
  bool is_wide() const { return width > 64 || operand_width > 64; }
};

constexpr bool is_arithmetic(TermKind kind) { return kind >= TermKind::Not && kind < TermKind::Load; }
constexpr bool is_float_arithmetic(TermKind kind) { return kind >= TermKind::FloatAdd && kind < TermKind::Load; }

template <class Word = uint64_t>
constexpr Word low_bits(unsigned count) {
  return count >= 8 * sizeof(Word) ? ~Word(0) : (Word(1) << count) - Word(1);
}

// Floats, and the integers that they convert from and to, have at most 64 bits.
uint64_t compute_float(Operation operation, uint64_t x, uint64_t y, uint64_t z);
// Whether the result is the same on every machine: neither a new NaN nor a conversion that does not fit.
bool float_result_is_specified(Operation operation, uint64_t x, uint64_t result);

// Operands are zero-extended; the caller cuts the result to its width. Word is uint64_t or WideInteger. Kinds that are
// not arithmetic go to `otherwise`, so that an evaluator dispatches once for each term.
template <class Word, class Otherwise>
[[gnu::always_inline]] inline Word compute(const Operation& operation, Word x, Word y, Word z, Otherwise&& otherwise) {
  const auto width = [&] { return unsigned{operation.width}; };
  const auto sign_bit = [&] { return Word(1) << (operation.operand_width - 1U); };
  const auto is_negative = [&](Word a) { return (a & sign_bit()) != Word(0); };
  const auto sign_mask = [&](Word a) { return Word(0) - Word(is_negative(a)); };
  const auto extended = [&](Word a) { return (a ^ sign_bit()) - sign_bit(); };
  const auto negate_if = [](Word mask, Word a) { return (a ^ mask) - mask; };
  const auto magnitude = [&](Word a) { return negate_if(sign_mask(a), extended(a)); };
  const auto quotient = [](Word a, Word b) { return b == Word(0) ? ~Word(0) : a / b; };
  const auto remainder = [](Word a, Word b) { return b == Word(0) ? a : a % b; };
  const auto small = [](Word a) { return static_cast<unsigned>(static_cast<uint64_t>(a)); };
  const auto reversed = [&](unsigned step) {
    Word result = 0;
    for (unsigned i = 0; i < width(); i += step) result = result << step | (x >> i & low_bits<Word>(step));
    return result;
  };

  switch (operation.kind) {
    case TermKind::Not: return ~x;
    case TermKind::Negate: return Word(0) - x;
    case TermKind::PopCount: return one_count(x);
    case TermKind::LeadingZeros: return operation.operand_width - bit_length(x);
    case TermKind::TrailingZeros: return x == Word(0) ? operation.operand_width : bit_length(x ^ (x - Word(1))) - 1;
    case TermKind::ReverseBits: return reversed(1);
    case TermKind::ReverseBytes: return reversed(8);
    case TermKind::And: return x & y;
    case TermKind::Or: return x | y;
    case TermKind::Xor: return x ^ y;
    case TermKind::Add: return x + y;
    case TermKind::Subtract: return x - y;
    case TermKind::Multiply: return x * y;
    case TermKind::MultiplyHighUnsigned: return product_from(x, y, width());
    case TermKind::MultiplyHighSigned: return product_from(x, y, width()) - (sign_mask(x) & y) - (sign_mask(y) & x);
    case TermKind::DivideUnsigned: return quotient(x, y);
    case TermKind::DivideSigned: return negate_if(sign_mask(x ^ y), quotient(magnitude(x), magnitude(y)));
    case TermKind::RemainderUnsigned: return remainder(x, y);
    case TermKind::RemainderSigned: return negate_if(sign_mask(x), remainder(magnitude(x), magnitude(y)));
    case TermKind::ShiftLeft: return y < Word(width()) ? x << small(y) : Word(0);
    case TermKind::ShiftRightUnsigned: return y < Word(width()) ? x >> small(y) : Word(0);
    case TermKind::ShiftRightSigned:
      return sign_mask(x) ^ (y < Word(width()) ? (extended(x) ^ sign_mask(x)) >> small(y) : Word(0));
    case TermKind::RotateLeft: {
      const unsigned count = small(y % Word(width()));
      return count == 0 ? x : x << count | x >> (width() - count);
    }
    case TermKind::Equal: return Word(x == y);
    case TermKind::LessUnsigned: return Word(x < y);
    case TermKind::LessSigned: return Word((x ^ sign_bit()) < (y ^ sign_bit()));
    case TermKind::Select: return x != Word(0) ? y : z;
    case TermKind::ZeroExtend: return x;
    case TermKind::SignExtend: return extended(x);
    case TermKind::Extract: return x >> operation.immediate;
    case TermKind::Concat: return x << (width() - operation.operand_width) | y;
    default:
      if (!is_float_arithmetic(operation.kind)) return otherwise();
      return compute_float(operation, static_cast<uint64_t>(x), static_cast<uint64_t>(y), static_cast<uint64_t>(z));
  }
}

// Of an arithmetic kind, at any width. The result is cut to its width.
WideInteger compute_wide(Operation operation, WideInteger x, WideInteger y, WideInteger z);

}  // namespace assay
