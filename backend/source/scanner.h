// A cursor over text, for the small hand-written readers.
#pragma once

#include "backend/source/source.h"

namespace assay {

// Every method first skips blanks and `//` comments. Line ends are blanks only if the scanner was told so.
class Scanner {
 public:
  Scanner(std::string_view text, const SourcePosition& start, bool lines_matter)
      : text_(text), start_(start), lines_matter_(lines_matter) {}

  // The next character, or 0 at the end.
  char peek() {
    skip_blanks();
    return at_ < text_.size() ? text_[at_] : '\0';
  }
  bool at_end() { return peek() == '\0' && at_ == text_.size(); }
  bool accept(char c) {
    if (peek() != c) return false;
    ++at_;
    return true;
  }
  bool accept(std::string_view punctuation);
  void expect(char c) {
    if (!accept(c)) fail_expecting(std::string{'`', c, '`'});
  }

  void skip_line_ends() {
    while (accept('\n')) continue;
  }
  void expect_line_end() {
    if (peek() != '\n' && !at_end()) fail_expecting("the end of the line");
  }

  // Letters, digits, underscores, dots and bytes outside ASCII. Empty if there are none here.
  std::string_view word();
  std::string_view peek_word();
  bool accept_word(std::string_view expected);
  std::string_view expect_word(std::string_view what);
  // The text up to the bracket that closes the one just accepted.
  std::string_view until_closed(char open, char close);
  // The text between the quote that comes next and its partner, with its escapes as they are.
  std::string_view quoted();
  std::string_view rest();

  size_t offset() {
    skip_blanks();
    return at_;
  }
  void seek(size_t offset) { at_ = offset; }
  std::string_view text() const { return text_; }
  SourcePosition position_of(size_t offset) const { return advance(start_, text_, offset); }

  [[noreturn]] void fail_at(size_t offset, std::string_view cause) const;
  [[noreturn]] void fail(std::string_view cause) { fail_at(offset(), cause); }
  [[noreturn]] void fail_expecting(std::string_view what);

 private:
  void skip_blanks() {
    while (at_ < text_.size()) {
      const char c = text_[at_];
      if (c == ' ' || c == '\t' || (c == '\n' && !lines_matter_)) {
        ++at_;
      } else if (c == '/' && at_ + 1 < text_.size() && text_[at_ + 1] == '/') {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else {
        return;
      }
    }
  }

  std::string_view text_;
  SourcePosition start_;
  bool lines_matter_;
  size_t at_ = 0;
};

}  // namespace assay
