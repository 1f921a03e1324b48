// Go expressions as text, with what it takes to combine them without needless parentheses or conversions.
#pragma once

#include <functional>
#include <string>

#include "backend/ir/type.h"

namespace assay {

struct GoExpression {
  // Go's five levels of binary operators lie below these.
  static constexpr int unary = 6, primary = 7;

  std::string text;
  Type type = nullptr;
  int precedence = primary;
  size_t left_size = 0;  // Of a binary expression's left operand.
  // If set, the same value without its type, which serves wherever the type is known: the 5 of int8(5).
  std::string untyped;
  std::string converted;  // If set, it converts this integer to another, or this unsafe.Pointer to a pointer.

  std::string at_least(int needed) const { return precedence >= needed ? text : "(" + text + ")"; }
  const std::string& assigned() const { return untyped.empty() ? text : untyped; }
  bool is_address() const { return precedence == unary && text.starts_with('&'); }
};

int go_precedence(std::string_view binary_operator);  // 0 if it is none.
// It has the left operand's type, unless it compares.
GoExpression go_binary(const GoExpression& left, std::string_view binary_operator, const GoExpression& right);
GoExpression go_unary(char unary_operator, const GoExpression& operand);
GoExpression go_dereference(const GoExpression& pointer);
// What a selector or an index follows, to reach into the struct or array that the pointer points to.
std::string go_container(const GoExpression& pointer);

// A Go string literal, in ASCII.
std::string go_quote(std::string_view bytes);
// Visits the identifiers of generated code, but not those after a dot, or in a string or a comment.
void for_each_identifier(std::string_view code, const std::function<void(std::string_view)>& visit);

}  // namespace assay
