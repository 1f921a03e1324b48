// Spells types, symbols and conversions in Go.
#include "fuzz/go/go_names.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

namespace assay {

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

const std::string& GoNames::type(Type type) {
  if (const auto found = types_.find(type); found != types_.end()) return *found->second;
  std::string& spelling = spellings_.emplace_back();
  types_[type] = &spelling;
  if (!type->is(TypeKind::Struct)) return spelling = spell(type);

  // A declared struct may point to itself, so it has its name before its fields are spelled.
  spelling = fmt::format("T{}", spellings_.size());
  std::string definition = "struct {";
  for (size_t i = 0; i < type->fields.size(); ++i) {
    definition += fmt::format("{} F{} {}", i == 0 ? "" : ";", i, spell(type->fields[i].type));
  }
  definition += " }";
  if (type->name.empty()) {
    const auto [entry, is_new] = structs_.try_emplace(definition, spelling);
    if (!is_new) return spelling = entry->second;
  }
  declarations_ += fmt::format("type {} {}\n", spelling, definition);
  return spelling;
}

std::string GoNames::spell(Type type) {
  switch (type->kind) {
    case TypeKind::Pointer: return type == types::unsafe_pointer ? "unsafe.Pointer" : "*" + spell(type->element);
    case TypeKind::Slice: return "[]" + spell(type->element);
    case TypeKind::Array: return fmt::format("[{}]{}", type->length, spell(type->element));
    case TypeKind::Struct: return this->type(type);
    case TypeKind::Interface: return "iface";
    case TypeKind::Func: {
      const std::string parameters = list(type->fields);
      return fmt::format("func({}) ({})", parameters, list(type->results));
    }
    default: return std::string(type->name);
  }
}

std::string GoNames::list(std::span<const Field> fields) {
  std::string text;
  for (const Field& field : fields) text += (text.empty() ? "" : ", ") + spell(field.type);
  return text;
}

std::string GoNames::symbol(const Symbol* symbol) {
  if (symbol->on_stack()) return fmt::format("{}{}", symbol->kind == SymbolKind::Parameter ? 'p' : 'l', symbol->index);
  std::string name;
  for (const char c : symbol->name) {
    if (name.empty() ? absl::ascii_isalpha(c) : absl::ascii_isalnum(c)) name += c;
  }
  return fmt::format("{}_{}", name, symbols_.try_emplace(symbol, symbols_.size()).first->second);
}

std::string GoNames::cast(const std::string& expression, Type from, Type to) {
  const std::string& name = type(to);
  if (from == to || type(from) == name) return expression;
  if (from->is(TypeKind::Func) || to->is(TypeKind::Func) || to->is_aggregate()) {
    return reinterpret(expression, from, name);
  }
  if (!from->is_pointer() && !to->is_pointer()) return fmt::format("{}({})", name, expression);
  if (from == types::unsafe_pointer) {
    if (to->is_pointer()) return fmt::format("({})({})", name, expression);
    return cast("uintptr(" + expression + ")", types::uintptr, to);
  }
  const std::string operand = from->is_pointer() ? expression : cast(expression, from, types::uintptr);
  return cast("unsafe.Pointer(" + operand + ")", types::unsafe_pointer, to);
}

std::string GoNames::reinterpret(const std::string& expression, Type from, std::string_view to) {
  return fmt::format("(*(*{})(unsafe.Pointer(&[1]{}{{{}}})))", to, type(from), expression);
}

std::string GoNames::zero(Type type) {
  if (type->is_pointer() || type->is(TypeKind::Slice)) return fmt::format("({})(nil)", this->type(type));
  if (type->is(TypeKind::String)) return "\"\"";
  if (type->is_bool()) return "false";
  return this->type(type) + (type->is_scalar() || type->is(TypeKind::Complex) ? "(0)" : "{}");
}

}  // namespace assay
