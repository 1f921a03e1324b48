// Parses Go's expressions and types.
#include "backend/lang/parser.h"

namespace assay::lang {
namespace {

int precedence(TokenKind kind) {
  using enum TokenKind;
  if (kind < OrOr || kind > AndNot) return 0;
  return kind == OrOr ? 1 : kind == AndAnd ? 2 : kind < Plus ? 3 : kind < Star ? 4 : 5;
}

}  // namespace

Node* Parser::expressions() {
  List list;
  do list.add(expression());
  while (accept(Comma));
  return list.first;
}

Node* Parser::expression(int loosest) {
  const Level level(*this, composites_);
  Node* left = unary();
  for (int found = 0; (found = precedence(token_.kind)) >= loosest; deepen()) {
    left = make(NodeKind::Binary, left);
    take();
    left->b = expression(found + 1);
  }
  return left;
}

Node* Parser::unary() {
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

Node* Parser::operand() {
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

Node* Parser::suffixes(Node* node) {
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

bool Parser::may_have_composite(const Node& node) const {
  if (node.kind == NodeKind::Name || node.kind == NodeKind::Selector) return composites_;
  return node.kind == NodeKind::ArrayType || node.kind == NodeKind::StructType ||
         (node.kind == NodeKind::Unknown && node.text == "a map");
}

Node* Parser::selector(Node* operand) {
  Node* node = make(token_.kind == OpenParen ? NodeKind::Assertion : NodeKind::Selector, operand);
  if (accept(OpenParen)) {
    node->b = type();
    expect(CloseParen, "`)`");
  } else {
    expect(Name, "a name");
  }
  return node;
}

Node* Parser::index(Node* operand) {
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

Node* Parser::bracketed(NodeKind kind, Node* head, TokenKind close) {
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

Node* Parser::element() {
  const auto value = [this] {
    return token_.kind == OpenBrace ? bracketed(NodeKind::Composite, nullptr, CloseBrace) : expression();
  };
  Node* node = value();
  if (!accept(Colon)) return node;
  node = make(NodeKind::KeyValue, node);
  node->b = value();
  return node;
}

bool Parser::starts_type_literal() const {
  const std::string_view word = token_.text;
  return word == "struct" || word == "func" || word == "map" || word == "interface";
}
bool Parser::starts_type() const {
  return token_.kind == Name || token_.kind == Star || token_.kind == OpenBracket || token_.kind == Tilde;
}

Node* Parser::type(bool may_have_body) {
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
Node* Parser::types() {
  const Level level(*this, composites_);
  Node* node = type();
  if (token_.kind != Or) return node;
  node = make(NodeKind::Binary, node);
  take();
  node->b = types();
  return node;
}

Node* Parser::fields() {
  expect(OpenBrace, "`{`");
  List list;
  while (!accept(CloseBrace)) {
    list.add(field_list());
    accept(String);
    if (token_.kind != CloseBrace) expect(Semicolon, "the end of the field");
  }
  return list.first;
}

Node* Parser::parameters(TokenKind close) {
  take();
  Node* list = token_.kind == close ? nullptr : field_list();
  expect(close, "the end of the parameters");
  return list;
}

// `a, b T, c U`, or types alone. Only what follows a word tells a name from a type.
Node* Parser::field_list() {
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

void Parser::function(Node* node, bool may_have_body) {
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

Node* parse_expressions(std::string_view text, std::pmr::memory_resource& arena) {
  Parser parser(text, arena, false);
  return parser.finish(parser.expressions());
}

}  // namespace assay::lang
