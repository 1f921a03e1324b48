// A cursor over text, for the small hand-written readers.
#pragma once

#include <array>
#include <optional>

#include "backend/source/source.h"

namespace assay {

// The cursor never rests on a blank or a `//` comment. Line ends are blanks only if the scanner was told so.
class Scanner {
 public:
  Scanner(std::string_view text, const SourcePosition& start, bool lines_matter)
      : text_(text), start_(start), blank_line_end_(lines_matter ? ' ' : '\n') {
    seek(0);
  }

  char peek() const { return next_; }  // 0 at the end.
  bool at_end() const { return at_ == text_.size(); }
  bool accept(char c) {
    if (next_ != c) return false;
    seek(at_ + 1);
    return true;
  }
  bool accept(std::string_view punctuation) {
    if (next_ != punctuation[0] || !text_.substr(at_).starts_with(punctuation)) return false;
    seek(at_ + punctuation.size());
    return true;
  }
  void expect(char c) {
    if (!accept(c)) fail_expecting(c);
  }

  void skip_line_ends() {
    while (accept('\n')) continue;
  }
  void expect_line_end() const {
    if (next_ != '\n' && !at_end()) fail_expecting("the end of the line");
  }

  // A word is letters, digits, underscores, dots and bytes outside ASCII. It is empty if there are none here.
  bool at_word() const { return in_word[static_cast<uint8_t>(next_)]; }
  std::string_view peek_word() const {
    size_t end = at_;
    while (end < text_.size() && in_word[static_cast<uint8_t>(text_[end])]) ++end;
    return {text_.data() + at_, end - at_};
  }
  std::string_view word() {
    const std::string_view found = peek_word();
    seek(at_ + found.size());
    return found;
  }
  bool accept_word(std::string_view expected) {
    return next_ == expected[0] && peek_word() == expected && !word().empty();
  }
  std::string_view expect_word(std::string_view what) {
    if (!at_word()) fail_expecting(what);
    return word();
  }
  // Takes the word if it is `prefix_size` characters and then a decimal number of at most `limit`, which is below 2^60.
  std::optional<uint64_t> accept_decimal(size_t prefix_size, uint64_t limit) {
    const size_t first = at_ + prefix_size;
    size_t end = first;
    uint64_t number = 0;
    for (; end < text_.size() && text_[end] >= '0' && text_[end] <= '9' && number <= limit; ++end)
      number = 10 * number + (text_[end] - '0');
    if (end == first || number > limit || (end < text_.size() && in_word[static_cast<uint8_t>(text_[end])]))
      return std::nullopt;
    seek(end);
    return number;
  }
  // The text up to the bracket that closes the one just accepted.
  std::string_view until_closed(char open, char close);
  // The text between the quote that comes next and its partner, with its escapes as they are.
  std::string_view quoted();
  std::string_view rest();

  size_t offset() const { return at_; }
  void seek(size_t offset) {
    char c = '\0';
    while (offset < text_.size() && ((c = text_[offset]) == ' ' || c == '\t' || c == blank_line_end_)) ++offset;
    at_ = offset;
    next_ = offset < text_.size() ? c : '\0';
    if (next_ == '/') skip_comments();
  }
  std::string_view text() const { return text_; }
  SourcePosition position_of(size_t offset) const { return advance(start_, text_, offset); }

  [[noreturn]] void fail_at(size_t offset, std::string_view cause) const;
  [[noreturn]] void fail(std::string_view cause) const { fail_at(at_, cause); }
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  static const std::array<bool, 256> in_word;

  void skip_comments();
  [[noreturn]] void fail_expecting(char c) const;

  std::string_view text_;
  SourcePosition start_;
  char blank_line_end_;
  char next_ = '\0';
  size_t at_ = 0;
};

}  // namespace assay
