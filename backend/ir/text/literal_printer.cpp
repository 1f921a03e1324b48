// Prints literals and runs as LiteralReader reads them.
#include <absl/strings/escaping.h>
#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "backend/ir/text.h"
#include "backend/ir/text/number_reader.h"

namespace assay {
namespace {

using Kind = Literal::Kind;

template <class Float, class Bits>
std::string float_to_string(Bits bits) {
  const auto value = std::bit_cast<Float>(bits);
  if (std::isnan(value)) return bits == plain_nan(8 * sizeof bits) ? "NaN" : fmt::format("NaN({:#x})", bits);
  if (std::isinf(value)) return value < 0 ? "-Inf" : "+Inf";
  return value == 0 && std::signbit(value) ? "-0.0" : fmt::format("{}", value);
}

std::string scalar_to_string(uint64_t bits, Type type) {
  const int64_t size = type->size.wide;
  if (type->is_bool()) return bits != 0 ? "true" : "false";
  if (type->is_float())
    return size == 4 ? float_to_string<float>(static_cast<uint32_t>(bits)) : float_to_string<double>(bits);
  if (type->is_signed()) return std::to_string(sign_extend(static_cast<int64_t>(bits), size));
  return std::to_string(bits & ~uint64_t{0} >> (64 - 8 * size));
}

std::string address_to_string(const Literal& literal) {
  std::string text = "&" + literal.global->name;
  Type type = literal.global->type;
  for (const Literal& step : literal.items) {
    const bool indexed = type->is(TypeKind::Array);
    text += indexed ? fmt::format("[{}]", step.bits) : fmt::format(".{}", type->fields[step.bits].name);
    type = indexed ? type->element : type->fields[step.bits].type;
  }
  return text;
}

std::string composite_to_string(const Literal& literal, Type type) {
  const bool has_elements = type->is(TypeKind::Array) || type->is(TypeKind::Slice);
  const bool complex = type->is(TypeKind::Complex);
  std::string text = complex ? "complex(" : to_string(type) + "{";
  for (size_t i = 0; i < (complex ? 2 : literal.items.size()); ++i) {
    if (i != 0) text += ", ";
    const Type item_type = has_elements ? type->element : type->fields[i].type;
    text += i < literal.items.size() ? to_string(literal.items[i], item_type) : "0";
  }
  return text + (complex ? ")" : "}");
}

}  // namespace

bool is_string_constant(const Symbol* symbol) {
  return symbol->kind == SymbolKind::ReadOnly && symbol->type->is(TypeKind::Array) &&
         symbol->initial.kind == Literal::Kind::String;
}

std::string quote(const std::string& bytes) { return '"' + absl::CEscape(bytes) + '"'; }

std::string to_string(const Literal& literal, Type type) {
  if (literal.kind == Kind::Address) return address_to_string(literal);
  if (literal.kind == Kind::New) {
    const bool braced = type->element->is(TypeKind::Struct) || type->element->is(TypeKind::Array);
    std::string items = to_string(literal.items.empty() ? Literal() : literal.items[0], type->element);
    for (size_t i = 1; i < literal.items.size(); ++i) items += ", " + to_string(literal.items[i], type->element);
    return braced && literal.items.size() <= 1 ? "&" + items : "new(" + items + ")";
  }
  if (literal.kind == Kind::String || type->is(TypeKind::String)) return quote(literal.text);
  const bool nilable = type->is_pointer() || type->is(TypeKind::Slice) || type->is(TypeKind::Interface);
  if (nilable && literal.kind == Kind::Zero) return "nil";
  return type->is_scalar() ? scalar_to_string(literal.bits, type) : composite_to_string(literal, type);
}

std::string call_to_string(const Run& run) {
  std::string text = run.function->name + "(";
  for (size_t i = 0; i < run.arguments.size(); ++i) {
    const Literal& argument = run.arguments[i];
    if (i != 0) text += ", ";
    text += argument.kind == Kind::Alias ? run.function->body->stack_symbol(argument.bits)->name
                                         : to_string(argument, run.function->type->fields[i].type);
  }
  return text + ")";
}

std::string to_string(const Run& run) {
  std::string text = "run " + call_to_string(run);
  if (run.panic) text += fmt::format(" == panic({})", panic_names[static_cast<size_t>(*run.panic)]);
  if (!run.results) return text;
  text += run.results->empty() ? " == ()" : " == ";
  for (size_t i = 0; i < run.results->size(); ++i) {
    text += (i == 0 ? "" : ", ") + to_string((*run.results)[i], run.function->type->results[i].type);
  }
  return text;
}

}  // namespace assay
