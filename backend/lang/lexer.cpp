// Cuts Go text into tokens.
#include "backend/lang/lexer.h"

#include <algorithm>
#include <charconv>

namespace assay::lang {

void fail(const char* at, std::string cause) { throw Failure{at, std::move(cause), false}; }
void fail_unsupported(const char* at, std::string cause) { throw Failure{at, std::move(cause), true}; }

bool Lexer::accept(char c) {
  if (at_ == end_ || *at_ != c) return false;
  ++at_;
  return true;
}

// Leaves the line break after a line comment unread.
bool Lexer::skip_comment() {
  const std::string_view rest(at_, end_);
  if (rest.starts_with("//")) {
    at_ += std::min(rest.find('\n'), rest.size());
  } else if (rest.starts_with("/*")) {
    const size_t close = rest.find("*/", 2);
    if (close == std::string_view::npos) fail(at_, "the comment is not closed");
    at_ += close + 2;
  } else {
    return false;
  }
  return true;
}

// Returns true if it stopped at a line break that ends a statement.
bool Lexer::skip_space() {
  while (at_ != end_) {
    if (*at_ == '\n' && statement_may_end_ && lines_end_statements_) return true;
    if (*at_ == ' ' || *at_ == '\t' || *at_ == '\n' || *at_ == '\r') {
      ++at_;
    } else if (*at_ != '/' || !skip_comment()) {
      break;
    }
  }
  return false;
}

void Lexer::skip_quoted() {
  const char* start = at_;
  const char quote = *at_++;
  while (!accept(quote)) {
    if (at_ == end_ || (*at_ == '\n' && quote != '`')) fail(start, "the quotation is not closed");
    at_ += *at_ == '\\' && quote != '`' && at_ + 1 != end_ ? 2 : 1;
  }
}

void Lexer::skip_number() {
  const char exponent = end_ - at_ > 1 && (at_[1] | 0x20) == 'x' ? 'p' : 'e';
  for (++at_; at_ != end_; ++at_) {
    const bool exponent_sign = (*at_ == '+' || *at_ == '-') && (at_[-1] | 0x20) == exponent;
    if (!is_name_character(*at_) && *at_ != '.' && !exponent_sign) break;
  }
}

void Lexer::skip_brackets() {
  const char* open = at_ - 1;
  for (size_t depth = 1; depth != 0;) {
    if (at_ == end_) fail(open, "the bracket is not closed");
    switch (*at_) {
      case '(':
      case '[':
      case '{': ++depth; break;
      case ')':
      case ']':
      case '}': --depth; break;
      case '"':
      case '\'':
      case '`': skip_quoted(); continue;
      case '/':
        if (skip_comment()) continue;
    }
    ++at_;
  }
  statement_may_end_ = true;
}

Token Lexer::punctuation() {
  using enum TokenKind;
  const auto arithmetic = [this](TokenKind kind) { return accept('=') ? Token{Update, kind} : Token{kind}; };
  switch (*at_++) {
    case '(': return {OpenParen};
    case ')': return {CloseParen};
    case '[': return {OpenBracket};
    case ']': return {CloseBracket};
    case '{': return {OpenBrace};
    case '}': return {CloseBrace};
    case ',': return {Comma};
    case ';': return {Semicolon};
    case '~': return {Tilde};
    case ':': return {accept('=') ? Define : Colon};
    case '=': return {accept('=') ? Equal : Assign};
    case '!': return {accept('=') ? NotEqual : Not};
    case '+': return accept('+') ? Token{Increment, Plus} : arithmetic(Plus);
    case '-': return accept('-') ? Token{Increment, Minus} : arithmetic(Minus);
    case '*': return arithmetic(Star);
    case '/': return arithmetic(Slash);
    case '%': return arithmetic(Percent);
    case '^': return arithmetic(Xor);
    case '|': return accept('|') ? Token{OrOr} : arithmetic(Or);
    case '&': return accept('&') ? Token{AndAnd} : arithmetic(accept('^') ? AndNot : And);
    case '<': return accept('<') ? arithmetic(ShiftLeft) : Token{accept('=') ? LessEqual : Less};
    case '>': return accept('>') ? arithmetic(ShiftRight) : Token{accept('=') ? GreaterEqual : Greater};
    case '.':
      if (!std::string_view(at_, end_).starts_with("..")) return {Dot};
      at_ += 2;
      return {Ellipsis};
    default: fail(at_ - 1, "this character has no meaning in Go");
  }
}

Token Lexer::next() {
  using enum TokenKind;
  const bool line_ended = skip_space();
  const char* start = at_;
  Token token;
  if (line_ended) {
    token.kind = Semicolon;
    ++at_;
  } else if (at_ == end_) {
    token.kind = End;
  } else if (is_digit(*at_) || (*at_ == '.' && at_ + 1 != end_ && is_digit(at_[1]))) {
    token.kind = Number;
    skip_number();
  } else if (is_name_character(*at_)) {
    token.kind = Name;
    at_ = std::find_if_not(at_, end_, is_name_character);
  } else if (*at_ == '"' || *at_ == '`' || *at_ == '\'') {
    token.kind = *at_ == '\'' ? Character : String;
    skip_quoted();
  } else {
    token = punctuation();
  }
  token.text = {start, at_};
  statement_may_end_ = token.kind <= String || token.kind == Increment || token.kind == CloseParen ||
                       token.kind == CloseBracket || token.kind == CloseBrace;
  return token;
}

std::string unquote(std::string_view literal) {
  const std::string_view text = literal.substr(1, literal.size() - 2);
  if (literal[0] == '`') return std::string(text);
  constexpr std::string_view escapes = "abfnrtv\\'\"";
  constexpr std::string_view escaped = "\a\b\f\n\r\t\v\\'\"";
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\') {
      bytes += text[i];
    } else if (const size_t simple = escapes.find(text[++i]); simple != std::string_view::npos) {
      bytes += escaped[simple];
    } else {
      const bool hexadecimal = text[i] == 'x';
      const char* end = text.data() + std::min(i + 3, text.size());
      uint8_t byte = 0;
      const auto read = std::from_chars(&text[i] + hexadecimal, end, byte, hexadecimal ? 16 : 8);
      if (read.ec != std::errc() || read.ptr != &text[i] + 3) fail_unsupported(&text[i], "this escape in a string");
      bytes += static_cast<char>(byte);
      i += 2;
    }
  }
  return bytes;
}

}  // namespace assay::lang
