// Joins the lines of each rule, and keeps track of where its characters came from.
#include "backend/lang/rule_scanner.h"

#include <fmt/core.h>

#include <algorithm>

namespace assay::lang {
namespace {

constexpr size_t none = std::string_view::npos;

bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r'; }

// Any byte past ASCII would pass for a letter of a name, so the spaces, dashes and arrows of pasted text are refused.
void refuse_typography(std::string_view text) {
  if (text[0] == '\xff' || text[0] == '\xfe') fail(text.data(), "the file is not in UTF-8");
  // How U+00A0, U+00AD, U+2000 to U+2FFF, U+3000 and U+FEFF start.
  for (const std::string_view start : {"\xc2\xa0", "\xc2\xad", "\xe2", "\xe3\x80\x80", "\xef\xbb\xbf"}) {
    if (text.starts_with(start)) fail(text.data(), "this space or sign is not ASCII, as in pasted text; type it again");
  }
}

}  // namespace

size_t closing_quote(std::string_view text, size_t open) {
  size_t at = open + 1;
  while (at < text.size() && text[at] != text[open]) at += text[at] == '\\' ? 2 : 1;
  return std::min(at, text.size() - 1);
}

void RuleScanner::append_line(std::string_view line) {
  for (size_t at = 0; at < line.size();) {
    while (at < line.size() && is_space(line[at])) ++at;
    // A run ends at a comment, or at white space other than one blank.
    size_t end = at;
    for (; end < line.size(); ++end) {
      const char c = line[end];
      if (static_cast<signed char>(c) > '/') continue;
      if ((c & 0x80) != 0 && (end == 0 || line[end - 1] != '\'')) refuse_typography(line.substr(end));
      const char after = end + 1 < line.size() ? line[end + 1] : ' ';
      if (c == '/' ? after == '/' : is_space(c) && (c != ' ' || is_space(after) || after == '/')) break;
      if (c == '"') end = closing_quote(line, end);
      open_parentheses_ += (c == '(') - (c == ')');
    }
    if (end == at) return;
    if (text_.empty()) {
      if (line.substr(at).starts_with("/*")) fail(&line[at], "a comment between rules starts with `//`");
      line_ = lines_read_;
      column_ = at + 1;
    } else {
      text_ += ' ';
    }
    runs_.push_back({text_.size(), &line[at]});
    text_ += line.substr(at, end - at);
    at = end;
  }
}

bool RuleScanner::next() {
  text_.clear();
  runs_.clear();
  open_parentheses_ = 0;
  for (bool has_arrow = false; !has_arrow || text_.ends_with("=>") || open_parentheses_ > 0;) {
    if (rest_.empty()) {
      if (text_.empty()) return false;
      if (!has_arrow) fail(source_of(0), "the rule has no `=>`");
      break;
    }
    const size_t size = std::min(rest_.find('\n'), rest_.size());
    const size_t known = text_.size();
    ++lines_read_;
    append_line(rest_.substr(0, size));
    rest_.remove_prefix(std::min(size + 1, rest_.size()));
    has_arrow = has_arrow || text_.find("=>", known) != none;
  }
  find_groups();
  return true;
}

// In a condition or an aux int, (a|b) is Go's own operator.
void RuleScanner::find_groups() {
  groups_.clear();
  expansion_count_ = 1;
  const std::string_view text = text_;
  if (text.find('|') == none) return;
  const size_t condition = text.find("&&");
  const size_t arrow = text.rfind("=>");
  bool in_aux = false;
  for (size_t start = 0; start < text.size(); ++start) {
    if (text[start] == '[' || text[start] == ']') in_aux = text[start] == '[';
    if (text[start] != '(' || in_aux || (condition < start && start < arrow)) continue;
    size_t end = start;
    size_t count = 0;
    for (; end < text.size() - 1 && (end == start || text[end] == '|') && is_name_character(text[end + 1]); ++count) {
      end = std::find_if_not(text.begin() + end + 1, text.end(), is_name_character) - text.begin();
    }
    if (count < 2 || end == text.size() || text[end] != ')') continue;
    if (count > 1000) fail(source_of(start), "more alternatives than the limit of 1000");
    if (!groups_.empty() && count != expansion_count_) {
      fail(source_of(start), fmt::format("{} alternatives here, but {} earlier in the rule", count, expansion_count_));
    }
    expansion_count_ = count;
    groups_.push_back({start, end + 1});
  }
}

std::string_view RuleScanner::alternative(const Group& group, size_t choice) const {
  const char* start = &text_[group.start + 1];
  for (; choice != 0; ++start) choice -= *start == '|';
  return {start, std::find_if_not(start, text_.data() + group.end, is_name_character)};
}

std::string RuleScanner::expansion(size_t choice) const {
  std::string result;
  result.reserve(text_.size());
  size_t done = 0;
  for (const Group& group : groups_) {
    result.append(text_, done, group.start - done).append(alternative(group, choice));
    done = group.end;
  }
  result.append(text_, done);
  return result;
}

const char* RuleScanner::source_of(size_t offset) const {
  const Run& run = *(std::ranges::upper_bound(runs_, offset, {}, &Run::offset) - 1);
  return run.source + (offset - run.offset);
}

const char* RuleScanner::origin(size_t choice, size_t offset) const {
  for (const Group& group : groups_) {
    const size_t size = alternative(group, choice).size();
    if (offset < group.start + size) return source_of(std::min(offset, group.start));
    offset += group.end - group.start - size;
  }
  return source_of(offset);
}

}  // namespace assay::lang
