// A recursive descent parser for Go's expressions, statements and declarations.
#include <fmt/core.h>

#include <utility>

#include "backend/lang/syntax.h"

namespace assay::lang {
namespace {

using enum TokenKind;

int precedence(TokenKind kind) {
  if (kind < OrOr || kind > AndNot) return 0;
  return kind == OrOr ? 1 : kind == AndAnd ? 2 : kind < Plus ? 3 : kind < Star ? 4 : 5;
}

struct List {
  void add(Node* nodes) {
    for (*end = nodes; *end != nullptr;) end = &(*end)->next;
  }
  Node* first = nullptr;
  Node** end = &first;
};

class Parser {
 public:
  Parser(std::string_view text, std::pmr::memory_resource& arena, bool lines_end_statements)
      : lexer_(text, lines_end_statements), arena_(arena), token_(lexer_.next()) {}

  Node* finish(Node* result) {
    accept(Semicolon);
    expect(End, "an operator or the end");
    return result;
  }

  Node* expressions() {
    List list;
    do list.add(expression());
    while (accept(Comma));
    return list.first;
  }

  Node* block() {
    const Level level(*this, true);
    Node* node = make(NodeKind::Block);
    expect(OpenBrace, "`{`");
    node->a = statements();
    expect(CloseBrace, "`}`");
    return node;
  }

  Node* declaration() {
    if (!accept("func")) return specifications();
    Node* receiver = token_.kind == OpenParen ? parameters(CloseParen) : nullptr;
    Node* node = make(NodeKind::Function);
    node->text = declared_name();
    if (token_.kind == OpenBracket) node->d = parameters(CloseBracket);
    function(node, true);
    if (receiver != nullptr) receiver->next = std::exchange(node->a, receiver);
    node->flag = receiver != nullptr;
    return node;
  }

 private:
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

  void deepen() {
    if (++depth_ > max_nesting)
      fail(start_of(token_.text), fmt::format("nested deeper than the limit of {}", max_nesting));
  }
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
    return new (arena_.allocate(sizeof(Node), alignof(Node)))
        Node{.kind = kind, .operation = token_.kind, .at = start_of(token_.text), .text = token_.text, .a = a};
  }
  Node* unknown(std::string_view what) {
    Node* node = make(NodeKind::Unknown);
    node->text = what;
    return node;
  }

  Node* expression(int loosest = 1) {
    const Level level(*this, composites_);
    Node* left = unary();
    for (int found = 0; (found = precedence(token_.kind)) >= loosest; deepen()) {
      left = make(NodeKind::Binary, left);
      take();
      left->b = expression(found + 1);
    }
    return left;
  }

  Node* unary() {
    const TokenKind kind = token_.kind;
    if (kind != Plus && kind != Minus && kind != Not && kind != Xor && kind != Star && kind != And && kind != Tilde) {
      return suffixes(operand());
    }
    const Level level(*this, composites_);
    Node* node = make(NodeKind::Unary);
    take();
    node->a = unary();
    return node;
  }

  Node* operand() {
    if (token_.kind == OpenBracket || starts_type_literal()) return type(true);
    if (token_.kind == End || token_.kind > String) {
      expect(OpenParen, "an expression");
      const Level level(*this, true);
      Node* inner = expression();
      expect(CloseParen, "`)`");
      return inner;
    }
    Node* node = make(token_.kind == Name ? NodeKind::Name : NodeKind::Literal);
    take();
    return node;
  }

  Node* suffixes(Node* node) {
    for (;; deepen()) {
      if (accept(Dot)) {
        node = selector(node);
      } else if (token_.kind == OpenParen) {
        node = bracketed(NodeKind::Call, node, CloseParen);
      } else if (token_.kind == OpenBracket) {
        node = index(node);
      } else if (token_.kind == OpenBrace && may_have_composite(*node)) {
        node = bracketed(NodeKind::Composite, node, CloseBrace);
      } else {
        return node;
      }
    }
  }

  bool may_have_composite(const Node& node) const {
    if (node.kind == NodeKind::Name || node.kind == NodeKind::Selector) return composites_;
    return node.kind == NodeKind::ArrayType || node.kind == NodeKind::StructType ||
           (node.kind == NodeKind::Unknown && node.text == "a map");
  }

  Node* selector(Node* operand) {
    Node* node = make(token_.kind == OpenParen ? NodeKind::Assertion : NodeKind::Selector, operand);
    if (accept(OpenParen)) {
      node->b = type();
      expect(CloseParen, "`)`");
    } else {
      expect(Name, "a name");
    }
    return node;
  }

  Node* index(Node* operand) {
    const Level level(*this, true);
    Node* node = make(NodeKind::Index, operand);
    take();
    if (token_.kind != Colon) node->b = expressions();
    while (accept(Colon)) {
      node = unknown("a slice expression");
      if (token_.kind != CloseBracket) expression();
    }
    expect(CloseBracket, "`]`");
    return node;
  }

  Node* bracketed(NodeKind kind, Node* head, TokenKind close) {
    const Level level(*this, true);
    Node* node = make(kind, head);
    if (head != nullptr) node->at = head->at;
    take();
    List list;
    while (token_.kind != close) {
      list.add(kind == NodeKind::Composite ? element() : expression());
      node->flag = accept(Ellipsis);
      if (!accept(Comma)) break;
    }
    expect(close, close == CloseParen ? "`,` or `)`" : "`,` or `}`");
    node->b = list.first;
    return node;
  }

  Node* element() {
    const auto value = [this] {
      return token_.kind == OpenBrace ? bracketed(NodeKind::Composite, nullptr, CloseBrace) : expression();
    };
    Node* node = value();
    if (!accept(Colon)) return node;
    node = make(NodeKind::KeyValue, node);
    node->b = value();
    return node;
  }

  bool starts_type_literal() const {
    const std::string_view word = token_.text;
    return word == "struct" || word == "func" || word == "map" || word == "interface";
  }
  bool starts_type() const {
    return token_.kind == Name || token_.kind == Star || token_.kind == OpenBracket || token_.kind == Tilde;
  }

  Node* type(bool may_have_body = false) {
    const Level level(*this, composites_);
    Node* node = make(NodeKind::Name);
    if (accept(Star) || accept(Tilde)) {
      node->kind = NodeKind::Unary;
      node->a = type();
    } else if (accept(OpenBracket)) {
      node->kind = NodeKind::ArrayType;
      if (token_.kind != CloseBracket && !accept(Ellipsis)) node->a = expression();
      expect(CloseBracket, "`]`");
      node->b = type();
    } else if (accept("struct")) {
      node->kind = NodeKind::StructType;
      node->a = fields();
    } else if (accept("func")) {
      node->kind = NodeKind::Function;
      function(node, may_have_body);
    } else if (token_.text == "map" || token_.text == "interface") {
      const bool is_map = token_.text == "map";
      node = unknown(is_map ? "a map" : "an interface");
      take();
      if (token_.kind != (is_map ? OpenBracket : OpenBrace)) expected("a bracket");
      lexer_.skip_brackets();
      take();
      if (is_map) type();
    } else {
      expect(Name, "a type");
      if (accept(Dot)) node = selector(node);
    }
    return node;
  }

  // A type, or the union that constrains a type parameter.
  Node* types() {
    const Level level(*this, composites_);
    Node* node = type();
    if (token_.kind != Or) return node;
    node = make(NodeKind::Binary, node);
    take();
    node->b = types();
    return node;
  }

  Node* fields() {
    expect(OpenBrace, "`{`");
    List list;
    while (!accept(CloseBrace)) {
      list.add(field_list());
      accept(String);
      if (token_.kind != CloseBrace) expect(Semicolon, "the end of the field");
    }
    return list.first;
  }

  Node* parameters(TokenKind close) {
    take();
    Node* list = token_.kind == close ? nullptr : field_list();
    expect(close, "the end of the parameters");
    return list;
  }

  // `a, b T, c U`, or types alone. Only what follows a word tells a name from a type.
  Node* field_list() {
    List list;
    Node** untyped = list.end;
    do {
      if (token_.kind == CloseParen) break;
      Node* field = make(NodeKind::Field);
      field->text = {};
      field->flag = accept(Ellipsis);
      field->a = types();
      list.add(field);
      if (field->a->kind != NodeKind::Name || (!starts_type() && token_.kind != Ellipsis)) continue;
      field->flag = accept(Ellipsis);
      Node* shared = types();
      for (Node* named = *untyped; named != nullptr; named = named->next) {
        named->text = std::exchange(named->a, shared)->text;
      }
      untyped = list.end;
    } while (accept(Comma));
    return list.first;
  }

  void function(Node* node, bool may_have_body) {
    if (token_.kind != OpenParen) expected("`(`");
    node->a = parameters(CloseParen);
    if (token_.kind == OpenParen) {
      node->b = parameters(CloseParen);
    } else if (starts_type()) {
      node->b = make(NodeKind::Field);
      node->b->text = {};
      node->b->a = type();
    }
    if (may_have_body && token_.kind == OpenBrace) node->c = block();
  }

  std::string_view declared_name() {
    const std::string_view first = expect(Name, "a name");
    return accept(Dot) ? std::string_view(first.begin(), expect(Name, "a name").end()) : first;
  }

  Node* specifications() {
    const std::string_view keyword = token_.text;
    if (!accept("var") && !accept("const") && !accept("type")) expected("a declaration");
    const auto one = [&](const Node* previous) {
      return keyword == "type" ? type_definition() : values(keyword == "const", previous);
    };
    if (!accept(OpenParen)) return one(nullptr);
    List list;
    for (Node* last = nullptr; !accept(CloseParen);) {
      list.add(last = one(last));
      if (token_.kind != CloseParen) expect(Semicolon, "the end of the line");
    }
    return list.first;
  }

  Node* type_definition() {
    Node* node = make(NodeKind::TypeDefinition);
    node->text = declared_name();
    node->flag = accept(Assign);
    node->a = type();
    return node;
  }

  Node* values(bool constant, const Node* previous) {
    Node* node = make(constant ? NodeKind::Constants : NodeKind::Variables);
    List names;
    do {
      Node* name = make(NodeKind::Name);
      name->text = declared_name();
      names.add(name);
    } while (accept(Comma));
    node->a = names.first;
    if (starts_type()) node->b = type();
    if (accept(Assign)) {
      node->c = expressions();
    } else if (constant && previous != nullptr) {
      node->b = previous->b;
      node->c = previous->c;
    } else if (constant || node->b == nullptr) {
      expected("`=`");
    }
    node->number = previous == nullptr ? 0 : previous->number + 1;
    return node;
  }

  Node* statements() {
    List list;
    const auto ended = [this] {
      return token_.kind == CloseBrace || token_.kind == End || token_.text == "case" || token_.text == "default";
    };
    while (!ended() && token_.text != "fallthrough") {
      if (token_.kind != Semicolon) list.add(statement());
      if (!ended()) expect(Semicolon, "the end of the statement");
    }
    return list.first;
  }

  Node* statement() {
    const std::string_view word = token_.text;
    if (token_.kind == OpenBrace) return block();
    if (word == "var" || word == "const" || word == "type") return specifications();
    if (word == "if") return if_statement();
    if (word == "switch") return switch_statement();
    if (word == "for") return for_statement();
    if (word == "goto" || word == "defer" || word == "go" || word == "select") {
      fail_unsupported(start_of(word), fmt::format("the statement `{}`", word));
    }
    Node* node = nullptr;
    if (word == "return" || word == "break" || word == "continue") {
      node = make(word == "return" ? NodeKind::Return : word == "break" ? NodeKind::Break : NodeKind::Continue);
      take();
      if (word == "return" && token_.kind != Semicolon && token_.kind != CloseBrace) node->a = expressions();
    } else {
      node = simple_statement();
    }
    if (token_.kind == Colon && node->kind == NodeKind::Name) fail_unsupported(start_of(word), "a label");
    return node;
  }

  Node* simple_statement() {
    Node* node = token_.text == "range" ? nullptr : expressions();
    if (node != nullptr) {
      if (token_.kind < Assign || token_.kind > Increment)
        return node->next == nullptr ? node : (expected("`=`"), node);
      node = make(NodeKind::Assignment, node);
      const Token sign = take();
      if (sign.operation != End) node->operation = sign.operation;
      if (sign.kind == Increment) return node;
    } else {
      node = make(NodeKind::Range);
    }
    if (accept("range")) node->kind = NodeKind::Range;
    node->b = expressions();
    return node;
  }

  // `a; b` or `b`, where either may be missing.
  Node* header(NodeKind kind) {
    const Level level(*this, false);
    Node* node = make(kind);
    take();
    const auto part = [this] {
      return token_.kind == Semicolon || token_.kind == OpenBrace ? nullptr : simple_statement();
    };
    node->b = part();
    if (accept(Semicolon)) node->a = std::exchange(node->b, part());
    if (kind == NodeKind::For && accept(Semicolon)) node->c = part();
    return node;
  }

  Node* if_statement() {
    const Level level(*this, true);
    Node* node = header(NodeKind::If);
    if (node->b == nullptr) expected("a condition");
    node->c = block();
    if (accept("else")) node->d = token_.text == "if" ? if_statement() : block();
    return node;
  }

  Node* switch_statement() {
    const Level level(*this, true);
    Node* node = header(NodeKind::Switch);
    expect(OpenBrace, "`{`");
    List cases;
    while (!accept(CloseBrace)) {
      Node* clause = make(NodeKind::Case);
      if (accept("case")) {
        clause->a = expressions();
      } else if (!accept("default")) {
        expected("`case`");
      }
      expect(Colon, "`:`");
      clause->b = statements();
      clause->flag = accept("fallthrough");
      accept(Semicolon);
      cases.add(clause);
    }
    node->c = cases.first;
    return node;
  }

  Node* for_statement() {
    Node* node = header(NodeKind::For);
    if (node->b != nullptr && node->b->kind == NodeKind::Range) node = node->b;
    node->d = block();
    return node;
  }

  Lexer lexer_;
  std::pmr::memory_resource& arena_;
  Token token_;
  bool composites_ = true;
  unsigned depth_ = 0;
};

}  // namespace

Node* parse_expressions(std::string_view text, std::pmr::memory_resource& arena) {
  Parser parser(text, arena, false);
  return parser.finish(parser.expressions());
}

Node* parse_block(std::string_view text, std::pmr::memory_resource& arena) {
  Parser parser(text, arena, true);
  return parser.finish(parser.block());
}

Node* parse_declaration(std::string_view text, std::pmr::memory_resource& arena) {
  Parser parser(text, arena, true);
  return parser.finish(parser.declaration());
}

}  // namespace assay::lang
