// The syntax of one expansion of a rule.
#pragma once

#include "backend/lang/syntax.h"

namespace assay::lang {

// `name:(Op <type> [aux_int] {aux} args...)`, or with no op a name, `_`, `___`, `...` or Go code.
struct Pattern {
  const char* at;
  std::string_view name;
  std::string_view op;
  const Node* code = nullptr;
  const Node* type = nullptr;
  const Node* aux_int = nullptr;
  const Node* aux = nullptr;
  const Pattern* args = nullptr;
  size_t arg_count = 0;
  const Pattern* next = nullptr;

  bool is_ellipsis() const { return arg_count == 1 && args->name == "..."; }
};

struct RuleSyntax {
  const Pattern* match = nullptr;
  const Node* condition = nullptr;
  const Node* block = nullptr;  // `@block`
  const Pattern* result = nullptr;
};

RuleSyntax parse_rule(std::string_view expansion, std::pmr::memory_resource& arena);

}  // namespace assay::lang
