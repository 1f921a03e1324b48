// Words, brackets and errors for Scanner.
#include "backend/source/scanner.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <algorithm>

namespace assay {

bool Scanner::accept(std::string_view punctuation) {
  if (!text_.substr(offset()).starts_with(punctuation)) return false;
  at_ += punctuation.size();
  return true;
}

std::string_view Scanner::peek_word() {
  size_t end = offset();
  for (; end < text_.size(); ++end) {
    const auto c = static_cast<unsigned char>(text_[end]);
    if (!absl::ascii_isalnum(c) && c != '_' && c != '.' && c < 0x80) break;
  }
  return text_.substr(at_, end - at_);
}

std::string_view Scanner::word() {
  const std::string_view found = peek_word();
  at_ += found.size();
  return found;
}

bool Scanner::accept_word(std::string_view expected) {
  if (peek_word() != expected) return false;
  at_ += expected.size();
  return true;
}

std::string_view Scanner::expect_word(std::string_view what) {
  const std::string_view found = word();
  if (found.empty()) fail_expecting(what);
  return found;
}

std::string_view Scanner::until_closed(char open, char close) {
  const size_t start = at_;
  for (int depth = 1; at_ < text_.size() && !(lines_matter_ && text_[at_] == '\n'); ++at_) {
    depth += static_cast<int>(text_[at_] == open) - static_cast<int>(text_[at_] == close);
    if (depth == 0) return text_.substr(start, at_++ - start);
  }
  fail_at(start - 1, fmt::format("`{}` is not closed", open));
}

std::string_view Scanner::quoted() {
  const size_t start = offset();
  const char quote = text_[start];
  for (++at_; at_ < text_.size() && text_[at_] != '\n'; at_ += text_[at_] == '\\' && quote != '`' ? 2 : 1) {
    if (text_[at_] == quote) return text_.substr(start + 1, at_++ - start - 1);
  }
  fail_at(start, "the quote is not closed");
}

std::string_view Scanner::rest() {
  const std::string_view remainder = text_.substr(offset());
  at_ = text_.size();
  return remainder;
}

void Scanner::fail_at(size_t offset, std::string_view cause) const { throw InputError(position_of(offset), cause); }

void Scanner::fail_expecting(std::string_view what) {
  if (at_end()) fail(fmt::format("expected {}, found the end of the text", what));
  if (peek() == '\n') fail(fmt::format("expected {}, found the end of the line", what));
  const std::string found(text_.substr(at_, std::clamp<size_t>(peek_word().size(), 1, 40)));
  fail(fmt::format("expected {}, found `{}`", what, absl::CHexEscape(found)));
}

}  // namespace assay
