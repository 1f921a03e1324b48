// Exact arithmetic: in 64 bits where that is enough, and otherwise by GMP.
#include "backend/lang/constant.h"

#include <fmt/core.h>
#include <gmpxx.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <forward_list>

namespace assay::lang {

struct Rational {
  mpq_class value;
};

namespace {

using enum TokenKind;

mpq_class exact(Constant x) { return x.big != nullptr ? x.big->value : mpq_class(x.small); }
long length(const mpz_class& x) { return static_cast<long>(mpz_sizeinbase(x.get_mpz_t(), 2)); }
bool is_hexadecimal(std::string_view literal) { return literal.size() > 1 && (literal[1] | 0x20) == 'x'; }

mpq_class power(unsigned base, long exponent) {
  mpz_class result;
  mpz_ui_pow_ui(result.get_mpz_t(), base, std::abs(exponent));
  return exponent < 0 ? mpq_class(1, result) : mpq_class(result);
}

template <class Integer>
Integer apply_to_integers(TokenKind operation, const Integer& x, const Integer& y, unsigned shift) {
  switch (operation) {
    case Plus: return x + y;
    case Minus: return x - y;
    case Star: return x * y;
    case Slash: return x / y;
    case Percent: return x % y;
    case And: return x & y;
    case AndNot: return x & ~y;
    case Or: return x | y;
    case Xor: return x ^ y;
    case ShiftLeft: return x << shift;
    default: return x >> shift;
  }
}

// Takes the prefix off, and gives the base that it stands for.
int take_base(std::string_view& digits, bool is_float) {
  if (digits.size() < 2 || digits[0] != '0') return 10;
  const char letter = static_cast<char>(digits[1] | 0x20);
  if (letter != 'x' && letter != 'b' && letter != 'o') return is_float ? 10 : 8;
  digits.remove_prefix(2);
  return letter == 'x' ? 16 : letter == 'b' ? 2 : 8;
}

template <class Integer>
bool read_whole(std::string_view digits, Integer& value, int base) {
  const auto read = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  return read.ec == std::errc() && read.ptr == digits.data() + digits.size();
}

}  // namespace

bool is_float_literal(std::string_view literal) {
  return literal.size() > 1 && literal.find_first_of(is_hexadecimal(literal) ? ".pP" : ".eE") != std::string_view::npos;
}

bool is_integer(Constant x) { return x.big == nullptr || x.big->value.get_den() == 1; }

int compare(Constant x, Constant y) {
  if (x.big != nullptr || y.big != nullptr) return cmp(exact(x), exact(y));
  return x.small < y.small ? -1 : x.small > y.small ? 1 : 0;
}

bool fits(Constant x, unsigned bits, bool is_signed) {
  if (!is_integer(x)) return false;
  const bool negative = x.big != nullptr ? x.big->value < 0 : x.small < 0;
  const long magnitude = x.big == nullptr ? std::bit_width(static_cast<uint64_t>(negative ? ~x.small : x.small))
                         : negative       ? length(~x.big->value.get_num())
                                          : length(x.big->value.get_num());
  return (is_signed || !negative) && magnitude + is_signed <= bits;
}

uint64_t bits_from(Constant x, unsigned low) {
  if (x.big == nullptr) return x.small >> std::min(low, 63U);
  return mpz_class((x.big->value.get_num() >> low) & UINT64_MAX).get_ui();
}

std::optional<uint64_t> float_bits(Constant x, unsigned bits) {
  const mpq_class magnitude = abs(exact(x));
  const long precision = bits == 32 ? 24 : 53;
  // The weight of the last place, which stops falling at the subnormals.
  long last = length(magnitude.get_num()) - length(magnitude.get_den()) - precision;
  if (magnitude >= power(2, last + precision)) ++last;
  last = std::max(last, bits == 32 ? -149L : -1074L);
  const mpq_class scaled = magnitude / power(2, last);
  mpz_class whole = scaled.get_num() / scaled.get_den();
  const int excess = cmp(scaled - whole, mpq_class(1, 2));
  if (excess > 0 || (excess == 0 && whole.get_ui() % 2 == 1)) ++whole;
  if (whole == 0) return 0;
  const double rounded = std::ldexp(whole.get_d(), static_cast<int>(last)) * (compare(x, {}) < 0 ? -1 : 1);
  if (std::isinf(rounded) || (bits == 32 && std::abs(rounded) >= 0x1p128)) return std::nullopt;
  return bits == 32 ? std::bit_cast<uint32_t>(static_cast<float>(rounded)) : std::bit_cast<uint64_t>(rounded);
}

std::string to_string(Constant x) { return exact(x).get_str(); }

struct ConstantPool::Storage {
  Constant keep(const mpq_class& value, const char* at) {
    if (value.get_den() == 1 && value.get_num().fits_slong_p()) return {value.get_num().get_si()};
    if (std::max(length(value.get_num()), length(value.get_den())) > max_bits) too_large(at);
    return {0, &numbers.emplace_front(Rational{value})};
  }
  [[noreturn]] static void too_large(const char* at) {
    fail(at, fmt::format("the constant is larger than the limit of {} bits", max_bits));
  }

  std::forward_list<Rational> numbers;
};

ConstantPool::ConstantPool() : storage_(std::make_unique<Storage>()) {}
ConstantPool::~ConstantPool() = default;

Constant ConstantPool::parse(std::string_view literal) {
  const bool is_float = is_float_literal(literal);
  std::string_view rest = literal;
  const int base = take_base(rest, is_float);
  if (int64_t small = 0; read_whole(rest, small, base)) return {small};

  const size_t marker = is_float ? rest.find_first_of(base == 16 ? "pP" : "eE") : std::string_view::npos;
  int exponent = 0;
  bool well_formed = true;
  if (marker != std::string_view::npos) {
    const std::string_view written = rest.substr(marker + 1);
    well_formed = read_whole(written.substr(written.starts_with('+')), exponent, 10);
  }
  std::string digits(rest.substr(0, marker));
  std::erase(digits, '_');
  long places = 0;
  if (const size_t point = digits.find('.'); point != std::string::npos) {
    places = static_cast<long>(digits.erase(point, 1).size() - point);
  }
  if (digits.size() > max_bits || std::abs(long{exponent}) > max_bits) Storage::too_large(start_of(literal));
  mpz_class mantissa;
  if (!well_formed || mantissa.set_str(digits, base) != 0) {
    fail(start_of(literal), fmt::format("`{}` is not a number", literal));
  }
  return storage_->keep(mantissa * power(base, -places) * power(base == 16 ? 2 : 10, exponent), start_of(literal));
}

Constant ConstantPool::apply(TokenKind operation, Constant x, Constant y, bool truncate, const char* at) {
  if ((operation == Slash || operation == Percent) && compare(y, {}) == 0) fail(at, "division by zero");
  if (is_shift(operation) && compare(y, {max_bits}) > 0) Storage::too_large(at);
  const unsigned shift = is_shift(operation) ? y.small : 0;
  const bool fractional = !is_integer(x) || !is_integer(y) || (operation == Slash && !truncate);
  if (fractional) {
    const mpq_class a = exact(x);
    const mpq_class b = exact(y);
    switch (operation) {
      case Plus: return storage_->keep(a + b, at);
      case Minus: return storage_->keep(a - b, at);
      case Star: return storage_->keep(a * b, at);
      case Slash: return storage_->keep(a / b, at);
      default: fail(at, "the operator needs integers");
    }
  }
  if (x.big == nullptr && y.big == nullptr && shift < 64) {
    const auto result = apply_to_integers<__int128>(operation, x.small, y.small, shift);
    if (result == static_cast<int64_t>(result)) return {static_cast<int64_t>(result)};
  }
  return storage_->keep(apply_to_integers<mpz_class>(operation, exact(x).get_num(), exact(y).get_num(), shift), at);
}

}  // namespace assay::lang
