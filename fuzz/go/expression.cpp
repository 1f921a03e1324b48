// Combines, quotes and scans Go expressions.
#include "fuzz/go/expression.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

namespace assay {
namespace {

constexpr int comparison_level = 3;
constexpr std::string_view levels[] = {" || ", " && ", " == != < <= > >= ", " + - | ^ ", " * / % << >> & "};

bool is_name_part(char c) { return absl::ascii_isalnum(c) || c == '_'; }

}  // namespace

int go_precedence(std::string_view binary_operator) {
  const std::string spaced = fmt::format(" {} ", binary_operator);
  for (int i = 0; i < std::ssize(levels); ++i) {
    if (levels[i].find(spaced) != std::string_view::npos) return i + 1;
  }
  return 0;
}

GoExpression go_binary(const GoExpression& left, std::string_view binary_operator, const GoExpression& right) {
  const int level = go_precedence(binary_operator);
  // Few readers know how Go ranks its operators on numbers, so only a chain of one level goes without parentheses.
  const auto side = [&](const GoExpression& operand, bool may_chain) {
    const bool chains = may_chain && operand.precedence == level && level != comparison_level;
    return chains ? operand.text : operand.at_least(level > comparison_level ? GoExpression::unary : level + 1);
  };
  // A shift takes its type from the left operand alone.
  const bool is_shift = binary_operator == "<<" || binary_operator == ">>";
  std::string first = left.untyped.empty() || is_shift ? side(left, true) : left.untyped;
  if (is_shift && first == left.untyped) first = "int(" + first + ")";  // A bare number would take its context's.
  return {.text = fmt::format("{} {} {}", first, binary_operator,
                              right.untyped.empty() ? side(right, false) : right.untyped),
          .type = level == comparison_level ? types::bool_ : left.type,
          .precedence = level,
          .left_size = first.size()};
}

GoExpression go_unary(char unary_operator, const GoExpression& operand) {
  return {unary_operator + operand.at_least(GoExpression::primary), operand.type, GoExpression::unary};
}

GoExpression go_dereference(const GoExpression& pointer) {
  if (pointer.is_address()) return {pointer.text.substr(1), pointer.type->element};
  return {"*" + pointer.at_least(GoExpression::unary), pointer.type->element, GoExpression::unary};
}

std::string go_container(const GoExpression& pointer) {
  return pointer.is_address() ? pointer.text.substr(1) : pointer.at_least(GoExpression::primary);
}

std::string go_quote(std::string_view bytes) {
  std::string text = "\"";
  for (const char c : bytes) {
    if (absl::ascii_isprint(c) && c != '"' && c != '\\') {
      text += c;
    } else {
      text += fmt::format("\\x{:02x}", static_cast<uint8_t>(c));
    }
  }
  return text + '"';
}

void for_each_identifier(std::string_view code, const std::function<void(std::string_view)>& visit) {
  for (size_t i = 0; i < code.size();) {
    const size_t start = i++;
    if (code[start] == '"') {
      i = std::min(code.find('"', i), code.size()) + 1;  // go_quote leaves no quotation mark inside.
    } else if (code.substr(start, 2) == "//") {
      i = std::min(code.find('\n', i), code.size());
    } else if (is_name_part(code[start])) {
      while (i < code.size() && is_name_part(code[i])) ++i;
      if (!absl::ascii_isdigit(code[start]) && (start == 0 || code[start - 1] != '.'))
        visit(code.substr(start, i - start));
    }
  }
}

}  // namespace assay
