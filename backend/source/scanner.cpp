// Words, brackets and errors for Scanner.
#include "backend/source/scanner.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <algorithm>

namespace assay {

constinit const std::array<bool, 256> Scanner::in_word = [] {
  std::array<bool, 256> table{};
  for (unsigned c = 0; c < table.size(); ++c) {
    table[c] = (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_' || c == '.' || c >= 0x80;
  }
  return table;
}();

void Scanner::skip_comments() {
  const char blanks[] = {' ', '\t', blank_line_end_, '\0'};
  while (text_.substr(at_).starts_with("//"))
    at_ = std::min(text_.find_first_not_of(blanks, text_.find('\n', at_)), text_.size());
  next_ = at_end() ? '\0' : text_[at_];
}

std::string_view Scanner::until_closed(char open, char close) {
  const size_t start = at_;
  int depth = 1;
  for (size_t end = start; end < text_.size(); ++end) {
    depth += static_cast<int>(text_[end] == open) - static_cast<int>(text_[end] == close);
    if (depth != 0) continue;
    seek(end + 1);
    return text_.substr(start, end - start);
  }
  fail(fmt::format("`{}` is not closed", open));
}

std::string_view Scanner::quoted() {
  const size_t start = at_;
  for (size_t end = start + 1; end < text_.size() && text_[end] != '\n';
       end += text_[end] == '\\' && next_ != '`' ? 2 : 1) {
    if (text_[end] != next_) continue;
    seek(end + 1);
    return text_.substr(start + 1, end - start - 1);
  }
  fail("the quote is not closed");
}

std::string_view Scanner::rest() {
  const std::string_view remainder = text_.substr(at_);
  seek(text_.size());
  return remainder;
}

void Scanner::fail_expecting(char c) const { fail_expecting(std::string{'`', c, '`'}); }

void Scanner::fail_at(size_t offset, std::string_view cause) const { throw InputError(position_of(offset), cause); }

void Scanner::fail_expecting(std::string_view what) const {
  if (at_end()) fail(fmt::format("expected {}, found the end of the text", what));
  if (peek() == '\n') fail(fmt::format("expected {}, found the end of the line", what));
  const std::string found(text_.substr(at_, std::clamp<size_t>(peek_word().size(), 1, 40)));
  fail(fmt::format("expected {}, found `{}`", what, absl::CHexEscape(found)));
}

}  // namespace assay
