// The tokens of Go, and the error that every part of the front end raises.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace assay::lang {

// Never leaves the front end: whoever owns the text turns `at` into a position.
struct Failure {
  const char* at;
  std::string cause;
  bool unsupported;  // The text may be right, but Assay does not know something in it.
};

constexpr const char* start_of(std::string_view text) { return text.data(); }

[[noreturn]] void fail(const char* at, std::string cause);
[[noreturn]] void fail_unsupported(const char* at, std::string cause);

// clang-format off
enum class TokenKind : uint8_t {
  End, Name, Number, Character, String,
  // Binary operators, from the loosest to the tightest.
  OrOr, AndAnd,
  Equal, NotEqual, Less, LessEqual, Greater, GreaterEqual,
  Plus, Minus, Or, Xor,
  Star, Slash, Percent, ShiftLeft, ShiftRight, And, AndNot,
  Not, Tilde, Assign, Define, Update, Increment,
  OpenParen, CloseParen, OpenBracket, CloseBracket, OpenBrace, CloseBrace,
  Comma, Semicolon, Colon, Dot, Ellipsis,
};
// clang-format on

constexpr bool is_comparison(TokenKind kind) { return kind >= TokenKind::Equal && kind <= TokenKind::GreaterEqual; }
constexpr bool is_shift(TokenKind kind) { return kind == TokenKind::ShiftLeft || kind == TokenKind::ShiftRight; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_name_character(char c) {
  return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || is_digit(c) || c == '_' || (c & 0x80) != 0;
}

struct Token {
  TokenKind kind = TokenKind::End;
  TokenKind operation = TokenKind::End;  // The + of += and ++.
  std::string_view text;
};

class Lexer {
 public:
  // The end of a line is a semicolon where Go says so, unless the text is one expression that may wrap anywhere.
  explicit Lexer(std::string_view text, bool lines_end_statements = true)
      : at_(text.data()), end_(text.data() + text.size()), lines_end_statements_(lines_end_statements) {}

  Token next();
  // Skips to just after the bracket that closes the one last returned. Much faster than reading the tokens.
  void skip_brackets();
  const char* position() const { return at_; }

 private:
  bool skip_space();
  bool skip_comment();
  void skip_quoted();
  void skip_number();
  Token punctuation();
  bool accept(char c);

  const char* at_;
  const char* end_;
  bool lines_end_statements_;
  bool statement_may_end_ = false;
};

// The bytes of a string literal, or the one byte of a character literal.
std::string unquote(std::string_view literal);

}  // namespace assay::lang
