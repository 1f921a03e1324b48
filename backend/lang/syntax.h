// Syntax trees of the Go subset, and the parser that makes them. Types are parsed as expressions.
#pragma once

#include <memory_resource>

#include "backend/lang/lexer.h"

namespace assay::lang {

// The comments say what a node's children are. A plural is a list, linked through `next`.
enum class NodeKind : uint8_t {
  Name,
  Literal,     // `operation` is its token's kind.
  Unary,       // a
  Binary,      // a, b
  Selector,    // a.text
  Assertion,   // a.(b)
  Index,       // a[b...]
  Call,        // a(b...); `flag` if the last argument is spread.
  Composite,   // a{b...}; a is null inside another composite.
  KeyValue,    // a: b
  ArrayType,   // [a]b; a is null for a slice and for [...].
  StructType,  // a: fields
  Field,       // text, of type a; `flag` if variadic. Parameters and results too; text may be empty.
  Function,  // a: parameters, b: results, c: the body or null, d: type parameters; `flag` if a starts with a receiver.
  Unknown,   // Go outside the subset; `text` says what.
  Block,     // a: statements
  Assignment,      // a: targets, b: values; `operation` is Assign, Define, or the + of +=. b is null for ++ and --.
  Variables,       // a: names, b: the type or null, c: values
  Constants,       // Likewise; `number` is iota.
  TypeDefinition,  // text is a; `flag` if it is an alias.
  If,              // a: the first statement or null, b: the condition, c: then, d: else or null
  Switch,          // a: the first statement or null, b: the tag or null, c: cases
  Case,            // a: values, or null for the default; b: statements; `flag` if it falls through.
  For,             // a; b; c, each of which may be null; d: the body
  Range,           // a: names, b: the range, d: the body
  Return,          // a: values
  Break,
  Continue,
};

struct Node {
  NodeKind kind;
  TokenKind operation = TokenKind::End;
  bool flag = false;
  uint32_t number = 0;
  const char* at = nullptr;
  std::string_view text;
  Node *a = nullptr, *b = nullptr, *c = nullptr, *d = nullptr;
  Node* next = nullptr;
};

inline size_t count(const Node* list) {
  size_t length = 0;
  for (; list != nullptr; list = list->next) ++length;
  return length;
}

constexpr unsigned max_nesting = 200;

inline void limit_nesting(unsigned depth, const char* at) {
  if (depth > max_nesting) fail(at, "nested deeper than the limit of " + std::to_string(max_nesting));
}

// Nodes live in `arena` and point into the text. Each function reads all of the text, or raises a Failure.
Node* parse_expressions(std::string_view text, std::pmr::memory_resource& arena);
Node* parse_block(std::string_view text, std::pmr::memory_resource& arena);
// A Function, or a list of Variables, Constants or TypeDefinition. A declared name may have a package: `math.Abs`.
Node* parse_declaration(std::string_view text, std::pmr::memory_resource& arena);

}  // namespace assay::lang
