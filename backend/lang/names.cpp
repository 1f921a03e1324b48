// Finds what a name stands for: a local, a variable of the setting, a declaration, or something predeclared.
#include <fmt/core.h>

#include "backend/lang/executor.h"

namespace assay::lang {

void Executor::declare(std::string_view name, const Datum& value) { locals_.push_back({name, value}); }

Executor::Local* Executor::find_local(std::string_view name) {
  for (size_t i = locals_.size(); i-- > frame_.locals;) {
    if (locals_[i].name == name) return &locals_[i];
  }
  return nullptr;
}

Declaration* Executor::find_declaration(std::string_view name) {
  if (!frame_.import.empty()) return package_.find(frame_.import, name);
  Declaration* declaration = package_.find(name);
  return declaration != nullptr && frame_.is_own && declaration->origin == Origin::Foreign ? nullptr : declaration;
}

std::optional<Datum> Executor::lookup(std::string_view name, const char* at) {
  if (name == "_") fail(at, "_ is not a value");
  if (const Local* local = find_local(name)) return local->value;
  if (!frame_.is_call) {
    if (const std::optional<Datum> found = setting_.variable(name)) return found;
  }
  if (Declaration* declaration = find_declaration(name)) return declared(*declaration);
  if (const GoType* type = predeclared_type(name)) return type_name(type);
  if (name == "true" || name == "false") return boolean(graph_->boolean(name == "true"));
  if (name == "nil") return Datum{basic_type(Sort::Nil)};
  if (const std::optional<Datum> found = setting_.predeclared(name)) return found;
  return find_builtin(name);
}

Datum Executor::declared(Declaration& declaration) {
  const Node& node = *declaration.syntax;
  if (node.kind == NodeKind::Function) return {.type = basic_type(Sort::Function), .referent = &declaration};
  if (declaration.type != nullptr) return type_name(declaration.type);
  if (node.kind == NodeKind::Variables && declaration.origin == Origin::Foreign) {
    fail_unsupported(node.at, fmt::format("the variable {}", declaration.name));
  }
  const Frame caller = enter();
  frame_.import = declaration.import;
  Datum result;
  if (node.kind == NodeKind::TypeDefinition) {
    result = type_name(define_type(node, &declaration));
  } else {
    size_t position = 0;
    for (const Node* name = node.a; name->text != declaration.own_name(); name = name->next) ++position;
    result = specified_values(node)[position];
  }
  leave(caller);
  return result;
}

// The declaration that `package.Name` names. Null if the left side is not a package.
Declaration* Executor::qualified(const Node& selector) {
  const Node& owner = *selector.a;
  if (owner.kind != NodeKind::Name || find_local(owner.text) != nullptr) return nullptr;
  if (!frame_.is_call && setting_.variable(owner.text)) return nullptr;
  if (Declaration* declaration = package_.find(owner.text, selector.text)) return declaration;
  if (lookup(owner.text, owner.at)) return nullptr;
  fail_unsupported(owner.at, fmt::format("the name {}.{}", owner.text, selector.text));
}

}  // namespace assay::lang
