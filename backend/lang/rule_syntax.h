// The syntax of .rules files: finding the rules, expanding their alternatives, and parsing one expansion.
#pragma once

#include <vector>

#include "backend/lang/syntax.h"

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

// `name:(Op <type> [aux_int] {aux} args...)`, or with no op a name, `_`, `___`, `...` or Go code.
struct Pattern {
  const char* at;
  std::string_view name;
  std::string_view op;
  const Node* code = nullptr;
  const Node* type = nullptr;
  const Node* aux_int = nullptr;
  const Node* aux = nullptr;
  const Pattern* args = nullptr;
  size_t arg_count = 0;
  const Pattern* next = nullptr;

  bool is_ellipsis() const { return arg_count == 1 && args->name == "..."; }
};

struct RuleSyntax {
  const Pattern* match = nullptr;
  const Node* condition = nullptr;
  const Node* block = nullptr;  // `@block`
  const Pattern* result = nullptr;
};

RuleSyntax parse_rule(std::string_view expansion, std::pmr::memory_resource& arena);

}  // namespace assay::lang
