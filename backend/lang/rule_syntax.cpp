// Reads the shape of rules. The Go inside them is left to the Go parser.
#include "backend/lang/rule_syntax.h"

#include <fmt/core.h>

#include <algorithm>

namespace assay::lang {
namespace {

constexpr size_t none = std::string_view::npos;

bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r'; }

// The offset of the quote that closes the one at `open`, or of the last character.
size_t closing_quote(std::string_view text, size_t open) {
  size_t at = open + 1;
  while (at < text.size() && text[at] != text[open]) at += text[at] == '\\' ? 2 : 1;
  return std::min(at, text.size() - 1);
}

class RuleParser {
 public:
  RuleParser(std::string_view text, std::pmr::memory_resource& arena) : rest_(text), arena_(arena) {}

  RuleSyntax rule() {
    RuleSyntax syntax;
    syntax.match = pattern(0);
    if (syntax.match->op.empty()) fail(syntax.match->at, "a rule starts with an op in parentheses");
    skip_space();
    if (accept("&&")) syntax.condition = expression(take(find_arrow()));
    if (!accept("=>")) fail(start_of(rest_), "expected `&&` or `=>`");
    skip_space();
    if (accept("@")) syntax.block = expression(word());
    skip_space();
    if (rest_.starts_with('(') || starts_named()) {
      syntax.result = pattern(0);
    } else {
      syntax.result = leaf(rest_.starts_with('{') ? bracketed('}') : take(rest_.size()));
    }
    skip_space();
    if (!rest_.empty()) fail(start_of(rest_), "expected the end of the rule");
    return syntax;
  }

 private:
  std::string_view take(size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  bool accept(std::string_view text) { return rest_.starts_with(text) && (take(text.size()), true); }
  void skip_space() { accept(" "); }
  size_t name_length() const { return std::ranges::find_if_not(rest_, is_name_character) - rest_.begin(); }
  bool starts_named() const { return rest_.substr(name_length()).starts_with(':'); }
  Pattern* make(const char* at) { return new (arena_.allocate(sizeof(Pattern), alignof(Pattern))) Pattern{at}; }

  size_t find_arrow() const {
    size_t at = 0;
    for (; at < rest_.size() && !rest_.substr(at).starts_with("=>"); ++at) {
      if (rest_[at] == '"') at = closing_quote(rest_, at);
    }
    return at;
  }

  const Node* expression(std::string_view text) {
    if (!text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_name_character)) {
      return new (arena_.allocate(sizeof(Node), alignof(Node)))
          Node{.kind = NodeKind::Name, .at = start_of(text), .text = text};
    }
    const Node* node = parse_expressions(text, arena_);
    if (node->next != nullptr) fail(node->next->at, "expected one expression");
    return node;
  }

  // What is between the bracket that comes next and its partner.
  std::string_view bracketed(char close) {
    size_t depth = 0;
    for (size_t at = 0; at < rest_.size(); ++at) {
      if (rest_[at] == '"') at = closing_quote(rest_, at);
      depth += rest_[at] == rest_[0];
      if (rest_[at] == close && --depth == 0) return take(at + 1).substr(1, at - 1);
    }
    fail(start_of(rest_), fmt::format("expected `{}`", close));
  }

  // Up to a space or a closing parenthesis that is outside all brackets.
  std::string_view word() {
    size_t at = 0;
    for (size_t depth = 0; at < rest_.size(); ++at) {
      const char c = rest_[at];
      if (depth == 0 && (c == ' ' || c == ')')) break;
      if (c == '(' || c == '[' || c == '{') ++depth;
      if ((c == ')' || c == ']' || c == '}') && depth != 0) --depth;
    }
    return take(at);
  }

  Pattern* leaf(std::string_view text) {
    Pattern* node = make(start_of(text));
    if (text == "..." || (!text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_name_character))) {
      node->name = text;
    } else {
      node->code = expression(text);
    }
    return node;
  }

  void attribute(const Node*& slot, char close) {
    if (slot != nullptr) fail(start_of(rest_), fmt::format("the op has a second {}...{}", rest_[0], close));
    slot = expression(bracketed(close));
  }

  Pattern* pattern(unsigned depth) {
    if (depth > max_nesting) fail(start_of(rest_), fmt::format("nested deeper than the limit of {}", max_nesting));
    std::string_view name;
    if (starts_named()) {
      name = take(name_length());
      take(1);
      skip_space();
    } else if (!rest_.starts_with('(')) {
      return leaf(word());
    }
    const char* open = rest_.data();
    if (!accept("(")) fail(open, "expected `(`");
    skip_space();
    Pattern* node = make(start_of(rest_));
    node->name = name;
    node->op = take(name_length());
    if (node->op.empty()) fail(node->at, "expected the name of an op");
    const Pattern** last = &node->args;
    for (skip_space(); !accept(")"); skip_space()) {
      if (rest_.empty() || rest_.starts_with("=>") || rest_.starts_with("&&"))
        fail(open, "the parenthesis is not closed");
      switch (rest_[0]) {
        case '<': attribute(node->type, '>'); break;
        case '[': attribute(node->aux_int, ']'); break;
        case '{': attribute(node->aux, '}'); break;
        default: {
          Pattern* argument = pattern(depth + 1);
          *last = argument;
          last = &argument->next;
          ++node->arg_count;
        }
      }
    }
    return node;
  }

  std::string_view rest_;
  std::pmr::memory_resource& arena_;
};

}  // namespace

void RuleScanner::append_line(std::string_view line) {
  for (size_t at = 0; at < line.size();) {
    while (at < line.size() && is_space(line[at])) ++at;
    // A run ends at a comment, or at white space other than one blank.
    size_t end = at;
    for (; end < line.size(); ++end) {
      const char c = line[end];
      if (c > '/') continue;
      const char after = end + 1 < line.size() ? line[end + 1] : ' ';
      if (c == '/' ? after == '/' : is_space(c) && (c != ' ' || is_space(after) || after == '/')) break;
      if (c == '"') end = closing_quote(line, end);
      open_parentheses_ += (c == '(') - (c == ')');
    }
    if (end == at) return;
    if (text_.empty()) {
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

RuleSyntax parse_rule(std::string_view expansion, std::pmr::memory_resource& arena) {
  return RuleParser(expansion, arena).rule();
}

}  // namespace assay::lang
