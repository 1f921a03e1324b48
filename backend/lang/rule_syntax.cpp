// Reads the shape of rules. The Go inside them is left to the Go parser.
#include "backend/lang/rule_syntax.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/lang/rule_scanner.h"

namespace assay::lang {
namespace {

bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_name_character);
}

class RuleParser {
 public:
  RuleParser(std::string_view text, std::pmr::memory_resource& arena) : rest_(text), arena_(&arena) {}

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
  Pattern* make(const char* at) { return arena_.new_object<Pattern>(Pattern{at}); }

  size_t find_arrow() const {
    size_t at = 0;
    for (; at < rest_.size() && !rest_.substr(at).starts_with("=>"); ++at) {
      if (rest_[at] == '"') at = closing_quote(rest_, at);
    }
    return at;
  }

  const Node* expression(std::string_view text) {
    if (is_name(text)) {
      return arena_.new_object<Node>(Node{.kind = NodeKind::Name, .at = start_of(text), .text = text});
    }
    const Node* node = parse_expressions(text, *arena_.resource());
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
    if (text == "..." || is_name(text)) {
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
    limit_nesting(depth, start_of(rest_));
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
  std::pmr::polymorphic_allocator<> arena_;
};

}  // namespace

RuleSyntax parse_rule(std::string_view expansion, std::pmr::memory_resource& arena) {
  return RuleParser(expansion, arena).rule();
}

}  // namespace assay::lang
