// The types of the Go subset.
#pragma once

#include <vector>

#include "backend/lang/syntax.h"

namespace assay::lang {

enum class Sort : uint8_t {
  // One term.
  Bool,
  Integer,
  Float,
  String,
  Handle,  // A pointer to a Host.
  Memory,
  // Several.
  Struct,
  Array,  // Slices too: the length is part of the value, and always known.
  Tuple,
  // None.
  Pointer,  // To a cell of the executor's, or nil.
  Host,     // A struct of the compiler's, whose fields are queries.
  Opaque,   // An operand that a meaning cannot look into.
  UntypedInteger,
  UntypedFloat,
  Nil,
  TypeName,
  Function,
};

struct GoType;

struct GoField {
  std::string_view name;
  const GoType* type;
  bool operator==(const GoField&) const = default;
};

// Identical types are the same object.
struct GoType {
  Sort sort;
  std::string_view name;  // Empty if the type is not a named one.
  uint16_t bits = 0;
  bool is_signed = false;
  bool sole = false;                // A Host of which there is just one, so that queries need no operand for it.
  const GoType* element = nullptr;  // Of a Handle, Pointer or Array.
  int64_t length = -1;              // Of an Array whose type gives it.
  std::vector<GoField> fields;
  const Node* host_fields = nullptr;

  bool is_term() const { return sort <= Sort::Memory; }
  bool is_untyped() const { return sort == Sort::UntypedInteger || sort == Sort::UntypedFloat; }
  bool is_number() const { return sort == Sort::Integer || sort == Sort::Float; }
  bool operator==(const GoType&) const = default;
};

std::string to_string(const GoType& type);
const GoType* basic_type(Sort sort);  // Bool, String, Memory, and the sorts that have no other type.
const GoType* integer_type(unsigned bits, bool is_signed);
const GoType* float_type(unsigned bits);
const GoType* int_type();
const GoType* predeclared_type(std::string_view name);  // Or null. There is an intN and a uintN for each term width.

}  // namespace assay::lang
