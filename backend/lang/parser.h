// A recursive descent parser for the Go subset. Others use it through syntax.h.
#pragma once

#include <fmt/core.h>

#include <utility>

#include "backend/lang/syntax.h"

namespace assay::lang {

class Parser {
 public:
  Parser(std::string_view text, std::pmr::memory_resource& arena, bool lines_end_statements)
      : lexer_(text, lines_end_statements), arena_(&arena), token_(lexer_.next()) {}

  Node* finish(Node* result) {
    accept(Semicolon);
    expect(End, "an operator or the end");
    return result;
  }

  Node* expressions();
  Node* block();
  Node* declaration();

 private:
  using enum TokenKind;

  struct List {
    void add(Node* nodes) {
      for (*end = nodes; *end != nullptr;) end = &(*end)->next;
    }
    Node* first = nullptr;
    Node** end = &first;
  };

  // One level of nesting. In the header of an `if`, `for` or `switch`, a brace starts the body and not a composite.
  struct Level {
    Level(Parser& p, bool composites) : parser(p), outer(std::exchange(p.composites_, composites)), depth(p.depth_) {
      p.deepen();
    }
    ~Level() {
      parser.composites_ = outer;
      parser.depth_ = depth;
    }
    Parser& parser;
    bool outer;
    unsigned depth;
  };

  void deepen() { limit_nesting(++depth_, start_of(token_.text)); }
  Token take() { return std::exchange(token_, lexer_.next()); }
  bool accept(TokenKind kind) { return token_.kind == kind && (take(), true); }
  bool accept(std::string_view keyword) { return token_.text == keyword && (take(), true); }
  [[noreturn]] void expected(std::string_view what) const {
    const bool at_end = token_.kind == End || token_.text == "\n";
    fail(start_of(token_.text),
         at_end ? fmt::format("expected {}", what) : fmt::format("expected {}, but found `{}`", what, token_.text));
  }
  std::string_view expect(TokenKind kind, std::string_view what) {
    if (token_.kind != kind) expected(what);
    return take().text;
  }
  Node* make(NodeKind kind, Node* a = nullptr) {
    return arena_.new_object<Node>(
        Node{.kind = kind, .operation = token_.kind, .at = start_of(token_.text), .text = token_.text, .a = a});
  }
  Node* unknown(std::string_view what) {
    Node* node = make(NodeKind::Unknown);
    node->text = what;
    return node;
  }

  // parser_expressions.cpp
  Node* expression(int loosest = 1);
  Node* unary();
  Node* operand();
  Node* suffixes(Node* node);
  bool may_have_composite(const Node& node) const;
  Node* selector(Node* operand);
  Node* index(Node* operand);
  Node* bracketed(NodeKind kind, Node* head, TokenKind close);
  Node* element();
  bool starts_type_literal() const;
  bool starts_type() const;
  Node* type(bool may_have_body = false);
  Node* types();
  Node* fields();
  Node* parameters(TokenKind close);
  Node* field_list();
  void function(Node* node, bool may_have_body);

  // parser_statements.cpp
  std::string_view declared_name();
  Node* specifications();
  Node* type_definition();
  Node* values(bool constant, const Node* previous);
  Node* statements();
  Node* statement();
  Node* simple_statement();
  Node* header(NodeKind kind);
  Node* if_statement();
  Node* switch_statement();
  Node* for_statement();

  Lexer lexer_;
  std::pmr::polymorphic_allocator<> arena_;
  Token token_;
  bool composites_ = true;
  unsigned depth_ = 0;
};

}  // namespace assay::lang
