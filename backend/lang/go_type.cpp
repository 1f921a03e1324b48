// The predeclared types, and how types are spelled.
#include "backend/lang/go_type.h"

#include <fmt/core.h>

#include <charconv>

#include "backend/lang/term.h"

namespace assay::lang {
namespace {

struct PredeclaredTypes {
  PredeclaredTypes() {
    for (size_t i = 0; i < basic.size(); ++i) basic[i].sort = static_cast<Sort>(i);
    const auto name = [this](Sort sort, std::string_view text, uint16_t bits = 0) {
      basic[static_cast<size_t>(sort)] = {sort, text, bits};
    };
    name(Sort::Bool, "bool", 1);
    name(Sort::String, "string", 64);
    name(Sort::Memory, "mem");
    name(Sort::Tuple, "several values");
    name(Sort::Opaque, "an operand of no one width");
    name(Sort::UntypedInteger, "an untyped integer");
    name(Sort::UntypedFloat, "an untyped float");
    name(Sort::Nil, "nil");
    name(Sort::TypeName, "a type");
    name(Sort::Function, "a function");
    for (size_t i = 0; i < integers.size(); ++i) {
      integers[i] = {Sort::Integer, {}, static_cast<uint16_t>(i / 2), i % 2 == 1};
    }
  }

  std::array<GoType, static_cast<size_t>(Sort::Function) + 1> basic;
  std::array<GoType, 2 * (max_term_width + 1)> integers;
  GoType int_{Sort::Integer, "int", 64, true};
  GoType uint{Sort::Integer, "uint", 64};
  GoType uintptr{Sort::Integer, "uintptr", 64};
  GoType float32{Sort::Float, "float32", 32};
  GoType float64{Sort::Float, "float64", 64};
};

const PredeclaredTypes& predeclared() {
  static const PredeclaredTypes types;
  return types;
}

}  // namespace

const GoType* basic_type(Sort sort) { return &predeclared().basic[static_cast<size_t>(sort)]; }
const GoType* integer_type(unsigned bits, bool is_signed) { return &predeclared().integers[2 * bits + is_signed]; }
const GoType* float_type(unsigned bits) { return bits == 32 ? &predeclared().float32 : &predeclared().float64; }
const GoType* int_type() { return &predeclared().int_; }

const GoType* predeclared_type(std::string_view name) {
  const PredeclaredTypes& types = predeclared();
  if (const bool is_signed = name.starts_with("int"); is_signed || name.starts_with("uint")) {
    name.remove_prefix(is_signed ? 3 : 4);
    if (name.empty()) return is_signed ? &types.int_ : &types.uint;
    if (name == "ptr" && !is_signed) return &types.uintptr;
    unsigned bits = 0;
    const char* end = name.data() + name.size();
    const bool sized = std::from_chars(name.data(), end, bits).ptr == end && bits != 0 && bits <= max_term_width;
    return sized ? integer_type(bits, is_signed) : nullptr;
  }
  if (name == "byte") return integer_type(8, false);
  if (name == "rune") return integer_type(32, true);
  for (const GoType* type :
       {basic_type(Sort::Bool), basic_type(Sort::String), basic_type(Sort::Memory), &types.float32, &types.float64}) {
    if (name == type->name) return type;
  }
  return nullptr;
}

std::string to_string(const GoType& type) {
  if (!type.name.empty()) return std::string(type.name);
  if (type.sort == Sort::Integer) return fmt::format("{}int{}", type.is_signed ? "" : "u", type.bits);
  if (type.sort == Sort::Struct) return "struct{...}";
  return (type.sort == Sort::Array ? "[]" : "*") + to_string(*type.element);
}

}  // namespace assay::lang
