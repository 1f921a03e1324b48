// Translates each kind of term, asking for a case split where it needs one.
#include "oracle/smt/arithmetic/encoding.h"

namespace assay::arithmetic {
namespace {

constexpr int max_split_wraps = 4;  // A value that may wrap more ways than this gets a variable instead.

using Answer = Cases::Answer;

unsigned bit_length(const Integer& n) { return n <= 0 ? 0 : mpz_sizeinbase(n.get_mpz_t(), 2); }

// Whether every value of the polynomial is a multiple of 2^bits, by its coefficients.
bool is_multiple(const Polynomial& polynomial, unsigned bits) {
  Polynomial quotient;
  return polynomial.divide_exactly(power_of_two(bits), quotient);
}

}  // namespace

Answer Cases::answer(const std::function<Answer()>& find) {
  if (asked_ == trail_.size()) trail_.push_back(find());
  return trail_[asked_++];
}

bool Cases::next() {
  asked_ = 0;
  while (!trail_.empty() && !(trail_.back().kind == Answer::Kind::Assumed && trail_.back().yes)) trail_.pop_back();
  if (!trail_.empty()) trail_.back().yes = false;
  return !trail_.empty();
}

bool Encoding::ask_non_negative(const Polynomial& polynomial) {
  const Polynomial opposite = -1 - polynomial;
  const Answer answer = cases_.answer([&]() -> Answer {
    if (facts_.is_negative(opposite)) return {Answer::Kind::Proved, true};
    if (facts_.is_negative(polynomial)) return {Answer::Kind::Proved, false};
    return {Answer::Kind::Assumed, true};
  });
  if (answer.kind == Answer::Kind::Assumed) facts_.assume_non_negative(answer.yes ? polynomial : opposite);
  return answer.yes;
}

bool Encoding::is_non_negative(const Number& x) {
  if (x.interval.low >= 0 || x.interval.high < 0) return x.interval.low >= 0;
  return ask_non_negative(x.polynomial);
}

// The greatest candidate k for which at_least(k) is not negative, given that the least is one.
Integer Encoding::pin(Interval candidates, const std::function<Polynomial(const Integer&)>& at_least) {
  while (candidates.low < candidates.high) {
    const Integer middle = floor_divide(candidates.low + candidates.high + 1, 2);
    if (ask_non_negative(at_least(middle))) {
      candidates.low = middle;
    } else {
      candidates.high = middle - 1;
    }
  }
  return candidates.low;
}

unsigned Encoding::pin_length(const Number& x) {
  const Interval lengths{bit_length(x.interval.low), bit_length(x.interval.high)};
  return pin(lengths, [&](const Integer& k) { return x.polynomial - power_of_two(k.get_ui() - 1); }).get_ui();
}

void Encoding::refresh(Number& x) const {
  x.interval.intersect(facts_.interval_of(x.polynomial));
  if (x.interval.low > x.interval.high) throw Contradiction();
  if (x.interval.is_point()) x.polynomial = x.interval.low;
}

Encoding::Number Encoding::divide(const Number& x, const Number& positive, bool may_split) {
  const Interval interval = floor_divide(x.interval, positive.interval);
  if (interval.is_point()) return constant(interval.low);
  if (may_split && interval.high - interval.low < max_split_wraps &&
      !facts_.has_quotient(x.polynomial, positive.interval.low)) {
    return constant(pin(interval, [&](const Integer& k) { return x.polynomial - positive.polynomial * k; }));
  }
  Number quotient{facts_.quotient(x.polynomial, positive.polynomial), interval};
  refresh(quotient);
  return quotient;
}

Encoding::Number Encoding::wrap(const Number& x, unsigned width, bool is_signed) {
  const Integer least = is_signed ? Integer(-power_of_two(width - 1)) : 0;
  const Number modulus = constant(power_of_two(width));
  // A split on one of two values is a split on the low bit, which a quotient by two says better.
  const Number wraps = divide(subtract(x, constant(least)), modulus, width > 1);
  Number wrapped = subtract(x, multiply(wraps, modulus));
  wrapped.interval.intersect({least, least + modulus.interval.low - 1});
  refresh(wrapped);
  return wrapped;
}

Encoding::Number Encoding::unknown(Term term) {
  const Interval interval{0, power_of_two(graph_.width(term)) - 1};
  return {Polynomial::of(facts_.add_variable(interval)), interval};
}

Encoding::Number Encoding::value_of(Term term) {
  auto known = values_.find(term);
  if (known == values_.end()) known = values_.emplace(term, translate(term)).first;
  refresh(known->second);
  return known->second;
}

bool Encoding::is_true(Term term) { return is_non_negative(subtract(exact(term, false), constant(1))); }

// x & bits, as the sum of the fields under its runs of ones.
Encoding::Number Encoding::mask(const Number& x, const Integer& bits, unsigned width) {
  Number sum;
  for (mp_bitcnt_t low = mpz_scan1(bits.get_mpz_t(), 0); low < width;) {
    const mp_bitcnt_t high = mpz_scan0(bits.get_mpz_t(), low);
    const Number unit = constant(power_of_two(low));
    sum = add(sum, multiply(wrap(divide(x, unit), high - low, false), unit));
    low = mpz_scan1(bits.get_mpz_t(), high);
  }
  return sum;
}

Encoding::Number Encoding::bitwise_and(Term x, Term y) {
  const unsigned width = graph_.width(x);
  for (const auto& [bits, other] : {std::pair(x, y), std::pair(y, x)}) {
    if (value_of(bits).interval.is_point()) return mask(value_of(other), exact(bits, false).interval.low, width);
  }
  const Number left = exact(x, false);
  const Number right = exact(y, false);
  if (left.interval.is_point()) return mask(right, left.interval.low, width);
  if (right.interval.is_point()) return mask(left, right.interval.low, width);
  if (is_multiple(left.polynomial, bit_length(right.interval.high)) ||
      is_multiple(right.polynomial, bit_length(left.interval.high)))
    return {};
  // The two tests for a power of two: of any other n, n & (n-1) keeps the top bit and n & -n loses it.
  Interval interval{0, std::min(left.interval.high, right.interval.high)};
  const Polynomial gap = left.polynomial - right.polynomial;
  const bool negated = left.polynomial + right.polynomial == power_of_two(width);
  if (negated || gap == 1 || gap == -1) {
    const Number& n = (negated ? graph_[y].kind == TermKind::Negate : gap == 1) ? left : right;
    const Integer top = power_of_two(std::max(pin_length(n), 1U) - 1);
    if (!ask_non_negative(n.polynomial - top - 1)) return negated ? n : Number();
    interval.intersect(negated ? Interval{0, top - 1} : Interval{top, interval.high});
  }
  const auto [entry, is_new] = conjunctions_.try_emplace(std::minmax(x, y));
  if (is_new) {
    const Variable variable = facts_.add_variable(interval);
    facts_.bound_above(variable, left.polynomial);
    facts_.bound_above(variable, right.polynomial);
    entry->second = {Polynomial::of(variable), interval};
  }
  return entry->second;
}

Encoding::Number Encoding::shift(const TermNode& node) {
  const Term x = node.operands()[0];
  const Number count = exact(node.operands()[1], false);
  const Interval counts{std::min<Integer>(count.interval.low, node.width),
                        std::min<Integer>(count.interval.high, node.width)};
  const Number factor =
      constant(power_of_two(pin(counts, [&](const Integer& k) { return count.polynomial - k; }).get_ui()));
  if (node.kind == TermKind::ShiftLeft) return multiply(value_of(x), factor);
  return divide(exact(x, node.kind == TermKind::ShiftRightSigned), factor);
}

Encoding::Number Encoding::divide_terms(const TermNode& node) {
  const bool is_signed = node.kind == TermKind::DivideSigned || node.kind == TermKind::RemainderSigned;
  const bool wants_remainder = node.kind == TermKind::RemainderSigned || node.kind == TermKind::RemainderUnsigned;
  const auto magnitude = [&](Term term, Number& sign) {
    Number x = exact(term, is_signed);
    sign = constant(is_non_negative(x) ? 1 : -1);
    x = multiply(x, sign);
    x.interval.intersect({0, x.interval.high});
    return x;
  };
  Number dividend_sign;
  Number divisor_sign;
  Number dividend = magnitude(node.operands()[0], dividend_sign);
  Number divisor = magnitude(node.operands()[1], divisor_sign);
  if (!is_non_negative(subtract(divisor, constant(1))))
    return multiply(wants_remainder ? dividend : constant(-1), dividend_sign);
  divisor.interval.intersect({1, divisor.interval.high});
  refresh(dividend);
  refresh(divisor);
  const Number quotient = divide(dividend, divisor);
  if (!wants_remainder) return multiply(quotient, multiply(dividend_sign, divisor_sign));
  Number remainder = subtract(dividend, multiply(quotient, divisor));
  remainder.interval.intersect({0, std::min<Integer>(divisor.interval.high - 1, dividend.interval.high)});
  return multiply(remainder, dividend_sign);
}

Encoding::Number Encoding::translate(Term term) {
  const TermNode& node = graph_[term];
  const auto [x, y, z, unused] = node.operand_storage;
  // Operands are read in order, so that a replay asks the same questions.
  const auto both = [&](const auto& read, const auto& combine) {
    Number left = read(x);
    const Number right = read(y);
    refresh(left);
    return combine(left, right);
  };
  const auto congruent = [&](Term operand) { return value_of(operand); };
  const auto exactly = [&](bool is_signed) {
    return [this, is_signed](Term operand) { return exact(operand, is_signed); };
  };
  using enum TermKind;
  switch (node.kind) {
    case Constant: return wrap(constant(node.immediate), node.width, node.width > 1);
    case Not: return subtract(constant(node.width == 1 ? 1 : -1), value_of(x));
    case Negate: return subtract({}, value_of(x));
    case Add: return both(congruent, add);
    case Subtract: return both(congruent, subtract);
    case Multiply: return both(congruent, multiply);
    case MultiplyHighUnsigned:
    case MultiplyHighSigned:
      return divide(both(exactly(node.kind == MultiplyHighSigned), multiply), constant(power_of_two(node.width)));
    case DivideUnsigned:
    case DivideSigned:
    case RemainderUnsigned:
    case RemainderSigned: return divide_terms(node);
    case ShiftLeft:
    case ShiftRightUnsigned:
    case ShiftRightSigned: return shift(node);
    case And: return node.width == 1 ? constant(is_true(x) && is_true(y)) : bitwise_and(x, y);
    case Or:
    case Xor: {
      if (node.width == 1 && node.kind == Or) return constant(is_true(x) || is_true(y));
      const Number shared = multiply(bitwise_and(x, y), constant(node.kind == Or ? 1 : 2));
      return subtract(both(congruent, add), shared);
    }
    case Equal:
      return constant(!is_non_negative(subtract(wrap(both(congruent, subtract), graph_.width(x), false), constant(1))));
    case LessUnsigned:
    case LessSigned: return constant(!is_non_negative(both(exactly(node.kind == LessSigned), subtract)));
    case Select: return value_of(is_true(x) ? y : z);
    case ZeroExtend:
    case SignExtend: return exact(x, node.kind == SignExtend);
    case Extract: return divide(value_of(x), constant(power_of_two(node.immediate)));
    case Concat: {
      const Number low = exact(y, false);
      return add(multiply(value_of(x), constant(power_of_two(graph_.width(y)))), low);
    }
    case LeadingZeros: return constant(graph_.width(x) - pin_length(exact(x, false)));
    default: return unknown(term);
  }
}

}  // namespace assay::arithmetic
