// Brackets are only counted, since the compiler always balances them.
#include "oracle/godump/brackets.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "backend/lang/lexer.h"
#include "oracle/godump/dump.h"

namespace assay::godump {
namespace {

// UTF-8, as \x escapes.
std::string escaped_bytes(uint32_t character) {
  if (character < 0x80) return fmt::format("\\x{:02x}", character);
  const int following = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  std::string text = fmt::format("\\x{:02x}", (0xff80 >> following & 0xff) | character >> 6 * following);
  for (int i = following; i-- > 0;) text += fmt::format("\\x{:02x}", 0x80 | (character >> 6 * i & 0x3f));
  return text;
}

}  // namespace

size_t find_outside_brackets(std::string_view text, std::string_view marks) {
  int depth = 0;
  bool is_quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (is_quoted) {
      is_quoted = c != '"';
      i += c == '\\';
    } else if (depth == 0 && marks.find(c) != std::string_view::npos) {
      return i;
    } else {
      is_quoted = c == '"';
      depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
    }
  }
  return text.size();
}

std::vector<std::string_view> split_outside_brackets(std::string_view text, char mark) {
  std::vector<std::string_view> parts;
  while (text.find_first_not_of(' ') != std::string_view::npos) {
    text.remove_prefix(text.find_first_not_of(' '));
    const size_t end = find_outside_brackets(text, {&mark, 1});
    const std::string_view part = text.substr(0, end);
    parts.push_back(part.substr(0, part.find_last_not_of(' ') + 1));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

bool skip_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_until(std::string_view& text, char mark) {
  const std::string_view part = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

std::optional<int64_t> to_integer(std::string_view text, int base) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

std::string unquoted(std::string_view literal) {
  const Unmodelled refusal{fmt::format("the string {}", literal.substr(0, 40))};
  if (literal.size() < 2 || literal[0] != '"' || literal.back() != '"') throw Unmodelled(refusal);
  std::string plainer;
  for (size_t i = 0; i < literal.size(); ++i) {
    const size_t digits = literal[i] != '\\' ? 0 : literal[i + 1] == 'u' ? 4 : literal[i + 1] == 'U' ? 8 : 0;
    if (digits != 0) {
      plainer += escaped_bytes(to_integer(literal.substr(i + 2, digits), 16).value_or(0));
      i += digits + 1;
    } else {
      plainer += literal[i];
      if (literal[i] == '\\') plainer += literal[++i];
    }
  }
  try {
    return lang::unquote(plainer);
  } catch (const lang::Failure&) {
    throw Unmodelled(refusal);
  }
}

}  // namespace assay::godump
