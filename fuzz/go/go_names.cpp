// Spells types, symbols, constants and conversions in Go.
#include "fuzz/go/go_names.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "backend/ir/function.h"
#include "oracle/interp/leaves.h"

namespace assay {
namespace {

template <class Float, class Bits>
GoExpression float_constant(Type type, Bits bits) {
  const auto value = std::bit_cast<Float>(bits);
  // Go has no constants for these.
  if (!std::isfinite(value) || (value == 0 && bits != 0))
    return {fmt::format("math.Float{}frombits({:#x})", 8 * sizeof bits, bits), type};
  return {.text = fmt::format("{}({})", type->name, value), .type = type, .untyped = fmt::format("{}", value)};
}

std::string magnitude(uint64_t number) {
  return number < 0xffff ? std::to_string(number) : fmt::format("{:#x}", number);
}

}  // namespace

const std::string& GoNames::type(Type type) {
  if (const auto found = types_.find(type); found != types_.end()) return *found->second;
  std::string& spelling = spellings_.emplace_back();
  types_[type] = &spelling;
  if (!type->is(TypeKind::Struct)) return spelling = spell(type);

  // A declared struct may point to itself, so it has its name before its fields are spelled.
  spelling = fmt::format("T{}", ++struct_count_);
  std::string definition = "struct {\n";
  for (size_t i = 0; i < type->fields.size(); ++i)
    definition += fmt::format("\tF{} {}\n", i, spell(type->fields[i].type));
  definition += "}";
  if (type->fields.size() < 2)
    definition = type->fields.empty() ? "struct{}" : fmt::format("struct{{ F0 {} }}", spell(type->fields[0].type));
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
  constexpr std::string_view first_parameters = "xyzw";
  if (symbol->kind == SymbolKind::Parameter && symbol->index < first_parameters.size())
    return {first_parameters[symbol->index]};
  if (symbol->on_stack()) return fmt::format("{}{}", symbol->kind == SymbolKind::Parameter ? 'p' : 'l', symbol->index);
  const bool is_function = symbol->kind == SymbolKind::Function;
  const auto [entry, is_new] =
      symbols_.try_emplace(symbol, style_ == Style::Brief ? symbol_counts_[is_function] : symbols_.size());
  symbol_counts_[is_function] += is_new;
  if (style_ == Style::Brief)
    return (is_function ? "f" : "g") + (entry->second == 0 ? "" : std::to_string(entry->second));
  std::string name;
  for (const char c : symbol->name) {
    if (name.empty() ? absl::ascii_isalpha(c) : absl::ascii_isalnum(c)) name += c;
  }
  return fmt::format("{}_{}", name, entry->second);
}

GoExpression GoNames::cast(GoExpression expression, Type to) {
  const Type from = expression.type;
  if (from == to || type(from) == type(to)) {
    expression.type = to;
    return expression;
  }
  const std::string& name = type(to);
  if (from->is(TypeKind::Func) || to->is(TypeKind::Func) || to->is_aggregate()) return reinterpret(expression, to);
  if (!from->is_pointer() && !to->is_pointer()) {
    if (!from->is_integer() || !to->is_integer()) return {fmt::format("{}({})", name, expression.text), to};
    // A conversion that only changes the sign makes the one before it needless.
    const bool same_size = from->size.narrow == to->size.narrow && from->size.wide == to->size.wide;
    const std::string& operand = same_size && !expression.converted.empty() ? expression.converted : expression.text;
    return {.text = fmt::format("{}({})", name, operand), .type = to, .converted = operand};
  }
  if (from == types::unsafe_pointer) {
    if (to->is_pointer())
      return {.text = fmt::format("({})({})", name, expression.text), .type = to, .converted = expression.text};
    return cast({"uintptr(" + expression.text + ")", types::uintptr}, to);
  }
  if (from->is_pointer() && !expression.converted.empty())
    return cast({expression.converted, types::unsafe_pointer}, to);
  if (!from->is_pointer()) expression = cast(std::move(expression), types::uintptr);
  return cast({"unsafe.Pointer(" + expression.text + ")", types::unsafe_pointer}, to);
}

GoExpression GoNames::reinterpret(const GoExpression& expression, Type to) {
  const std::string& name = type(to);
  return {fmt::format("*(*{})(unsafe.Pointer(&[1]{}{{{}}}))", name, type(expression.type), expression.text), to,
          GoExpression::unary};
}

GoExpression GoNames::zero(Type type) {
  if (type->is_pointer() || type->is(TypeKind::Slice))
    return {.text = fmt::format("({})(nil)", this->type(type)), .type = type, .untyped = "nil"};
  if (type->is(TypeKind::String)) return {"\"\"", type};
  if (type->is_scalar()) return constant(type, 0);
  if (type->is(TypeKind::Complex)) return {this->type(type) + "(0)", type};
  // As an operand it gets parentheses, without which it could not stand in the head of an `if`.
  return {this->type(type) + "{}", type, GoExpression::unary};
}

GoExpression GoNames::constant(Type type, uint64_t bits) {
  if (type->is_bool()) return {(bits & 1) != 0 ? "true" : "false", type};
  if (type == types::float32) return float_constant<float>(type, static_cast<uint32_t>(bits));
  if (type == types::float64) return float_constant<double>(type, bits);
  const int64_t value = sign_extend(static_cast<int64_t>(bits), type->size.wide);
  // A constant must fit its type on every GOARCH.
  if (value != sign_extend(value, type->size.narrow)) return cast({fmt::format("word({})", value), types::int_}, type);
  if (value < 0 && !type->is_signed() && type->is_word_sized())
    return {fmt::format("^{}({})", type->name, magnitude(~value)), type, GoExpression::unary};
  const std::string digits = value < 0 && type->is_signed() ? "-" + magnitude(-static_cast<uint64_t>(value))
                                                            : magnitude(bits & byte_mask(type->size.wide));
  return {.text = type == types::int_ && value >= 0 ? digits : fmt::format("{}({})", type->name, digits),
          .type = type,
          .untyped = digits};
}

}  // namespace assay
