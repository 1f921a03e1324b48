// Finds the rules of a .rules file, and expands their alternatives.
#pragma once

#include <vector>

#include "backend/lang/lexer.h"

namespace assay::lang {

// Cuts a file into rules. Raises a Failure that points into the file.
class RuleScanner {
 public:
  explicit RuleScanner(std::string_view file) : rest_(file) {}

  bool next();  // False at the end of the file.
  uint32_t line() const { return line_; }
  uint32_t column() const { return column_; }
  size_t expansion_count() const { return expansion_count_; }
  // On one line, without comments.
  std::string expansion(size_t choice) const;
  // Where a character of an expansion is in the file.
  const char* origin(size_t choice, size_t offset) const;

 private:
  // Characters of `text_` from `offset` on came from `source` on, up to the next Run.
  struct Run {
    size_t offset;
    const char* source;
  };
  struct Group {  // `(a|b)`, in `text_`.
    size_t start, end;
  };

  void append_line(std::string_view line);
  void find_groups();
  std::string_view alternative(const Group& group, size_t choice) const;
  const char* source_of(size_t offset) const;

  std::string_view rest_;
  uint32_t lines_read_ = 0, line_ = 0, column_ = 0;
  std::string text_;
  std::vector<Run> runs_;
  std::vector<Group> groups_;
  size_t expansion_count_ = 1;
  long open_parentheses_ = 0;
};

// The offset of the quote that closes the one at `open`, or of the last character.
size_t closing_quote(std::string_view text, size_t open);

}  // namespace assay::lang
