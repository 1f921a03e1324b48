// Parses Go's statements and declarations.
#include "backend/lang/parser.h"

namespace assay::lang {

Node* Parser::block() {
  const Level level(*this, true);
  Node* node = make(NodeKind::Block);
  expect(OpenBrace, "`{`");
  node->a = statements();
  expect(CloseBrace, "`}`");
  return node;
}

Node* Parser::declaration() {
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

std::string_view Parser::declared_name() {
  const std::string_view first = expect(Name, "a name");
  return accept(Dot) ? std::string_view(first.begin(), expect(Name, "a name").end()) : first;
}

Node* Parser::specifications() {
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

Node* Parser::type_definition() {
  Node* node = make(NodeKind::TypeDefinition);
  node->text = declared_name();
  node->flag = accept(Assign);
  node->a = type();
  return node;
}

Node* Parser::values(bool constant, const Node* previous) {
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

Node* Parser::statements() {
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

Node* Parser::statement() {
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

Node* Parser::simple_statement() {
  Node* node = token_.text == "range" ? nullptr : expressions();
  if (node != nullptr) {
    if (token_.kind < Assign || token_.kind > Increment) return node->next == nullptr ? node : (expected("`=`"), node);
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
Node* Parser::header(NodeKind kind) {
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

Node* Parser::if_statement() {
  const Level level(*this, true);
  Node* node = header(NodeKind::If);
  if (node->b == nullptr) expected("a condition");
  node->c = block();
  if (accept("else")) node->d = token_.text == "if" ? if_statement() : block();
  return node;
}

Node* Parser::switch_statement() {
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

Node* Parser::for_statement() {
  Node* node = header(NodeKind::For);
  if (node->b != nullptr && node->b->kind == NodeKind::Range) node = node->b;
  node->d = block();
  return node;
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
