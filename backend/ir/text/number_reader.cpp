// Reads numbers, bools and strings.
#include "backend/ir/text/number_reader.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <bit>
#include <cfloat>
#include <charconv>
#include <cmath>
#include <optional>

#include "backend/ir/function.h"

namespace assay {
namespace {

struct Integer {
  bool negative = false;
  uint64_t magnitude = 0;
};

bool read_sign(Scanner& in) { return !in.accept('+') && in.accept('-'); }

// math.MaxInt8, math.MinInt64, math.MaxUint32 and the rest.
std::optional<Integer> named_limit(std::string_view name) {
  for (const unsigned bits : {8, 16, 32, 64}) {
    const uint64_t sign = uint64_t{1} << (bits - 1);
    if (name == fmt::format("math.MaxInt{}", bits)) return Integer{false, sign - 1};
    if (name == fmt::format("math.MinInt{}", bits)) return Integer{true, sign};
    if (name == fmt::format("math.MaxUint{}", bits)) return Integer{false, sign - 1 + sign};
  }
  return std::nullopt;
}

std::optional<Integer> parse_digits(std::string_view digits) {
  if (digits.find('_') != std::string_view::npos) {
    std::string plain(digits);
    std::erase(plain, '_');
    return parse_digits(plain);
  }
  int base = 10;
  size_t prefix = 0;
  if (digits.size() > 1 && digits[0] == '0') {
    const char letter = absl::ascii_tolower(digits[1]);
    base = letter == 'x' ? 16 : letter == 'b' ? 2 : 8;
    prefix = base != 8 || letter == 'o' ? 2 : 1;
  }
  Integer integer;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data() + prefix, end, integer.magnitude, base);
  return error == std::errc() && stop == end ? std::optional(integer) : std::nullopt;
}

std::string read_escaped(Scanner& in) {
  const size_t start = in.offset();
  const std::string_view text = in.quoted();
  std::string as_c;
  for (size_t at = 0; at < text.size(); ++at) {
    unsigned byte = 0;
    const char* digits = text.data() + at + 2;
    // Go's \x takes two digits, and C's any number, so it is respelled in octal.
    if (text.substr(at).starts_with("\\x") && at + 4 <= text.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      as_c += fmt::format("\\{:03o}", byte);
      at += 3;
      continue;
    }
    if (text[at] == '\\') as_c += text[at++];
    as_c += text[at];
  }
  std::string bytes;
  std::string error;
  if (!absl::CUnescape(as_c, &bytes, &error)) in.fail_at(start, error);
  return bytes;
}

Integer read_any_integer(Scanner& in, std::string_view what) {
  const bool negative = read_sign(in);
  const size_t start = in.offset();
  if (in.peek() != '0') {  // Which may start another base.
    if (const auto plain = in.accept_decimal(0, uint64_t{1} << 59)) return {negative, *plain};
  }
  if (in.peek() == '\'') {
    const std::string bytes = read_escaped(in);
    if (bytes.size() != 1) in.fail_at(start, "a character must be one byte; write others as numbers");
    return {negative, static_cast<uint8_t>(bytes[0])};
  }
  const std::string_view word = in.expect_word(what);
  const std::optional<Integer> integer = word.starts_with("math.") ? named_limit(word) : parse_digits(word);
  if (!integer) in.fail_at(start, fmt::format("`{:.40}` is not an integer of at most 64 bits", word));
  return {negative != integer->negative, integer->magnitude};
}

template <class Float>
Float read_magnitude(Scanner& in) {
  const size_t start = in.offset();
  const std::string_view word = in.expect_word("a number");
  if (word == "Inf" || word == "inf") return INFINITY;
  if (word == "math.MaxFloat32") return FLT_MAX;
  if (word == "math.MaxFloat64" && sizeof(Float) == 8) return static_cast<Float>(DBL_MAX);
  if (word == "math.Inf") {
    in.expect('(');
    const Float infinity = read_integer(in, 64) < 0 ? -INFINITY : INFINITY;
    in.expect(')');
    return infinity;
  }
  const bool hex = word.starts_with("0x");
  const std::string_view rest = in.text().substr(start + (hex ? 2 : 0));
  Float value = 0;
  const auto [stop, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value,
                                             hex ? std::chars_format::hex : std::chars_format::general);
  if (error != std::errc()) in.fail_at(start, fmt::format("`{:.40}` is not a float{}", word, 8 * sizeof(Float)));
  in.seek(stop - in.text().data());
  return value;
}

}  // namespace

int64_t read_integer(Scanner& in, unsigned bits) {
  const size_t start = in.offset();
  const auto [negative, magnitude] = read_any_integer(in, "an integer");
  const uint64_t sign = uint64_t{1} << (bits - 1);
  if (magnitude > (negative ? sign : sign - 1 + sign)) {
    in.fail_at(start, fmt::format("{}{} does not fit in {} bits", negative ? "-" : "", magnitude, bits));
  }
  return sign_extend(static_cast<int64_t>(negative ? 0 - magnitude : magnitude), bits / 8);
}

int64_t read_count(Scanner& in, int64_t limit, std::string_view what) {
  const size_t start = in.offset();
  const auto [negative, magnitude] = read_any_integer(in, what);
  if (negative || magnitude > static_cast<uint64_t>(limit)) {
    in.fail_at(start, fmt::format("{} must be from 0 to {}", what, limit));
  }
  return static_cast<int64_t>(magnitude);
}

bool read_bool(Scanner& in) {
  if (in.accept_word("true") || in.accept_word("1")) return true;
  if (!in.accept_word("false") && !in.accept_word("0")) in.fail_expecting("true or false");
  return false;
}

uint64_t read_float(Scanner& in, unsigned bits) {
  const uint64_t sign_bit = uint64_t{1} << (bits - 1);
  const uint64_t sign = read_sign(in) ? sign_bit : 0;
  if (in.accept_word("NaN") || in.accept_word("math.NaN")) {
    if (!in.accept('(') || in.accept(')')) return plain_nan(bits) ^ sign;
    const uint64_t pattern = read_integer(in, bits) & (sign_bit - 1 + sign_bit);
    if (bits == 32 ? !std::isnan(std::bit_cast<float>(static_cast<uint32_t>(pattern)))
                   : !std::isnan(std::bit_cast<double>(pattern))) {
      in.fail("these are not the bits of a NaN");
    }
    in.expect(')');
    return pattern ^ sign;
  }
  if (in.accept("math.Copysign(0, -1)") || in.accept("math.Copysign(0,-1)")) return sign_bit ^ sign;
  return sign ^ (bits == 32 ? std::bit_cast<uint32_t>(read_magnitude<float>(in))
                            : std::bit_cast<uint64_t>(read_magnitude<double>(in)));
}

std::string read_string(Scanner& in) {
  if (in.peek() == '`') return std::string(in.quoted());
  if (in.peek() != '"') in.fail_expecting("a string");
  return read_escaped(in);
}

}  // namespace assay
