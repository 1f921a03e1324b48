// The declarations that rules and meanings can name, and the types of the Go subset.
#pragma once

#include <vector>

#include "backend/lang/syntax.h"
#include "backend/ops/op_table.h"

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

enum class Origin : uint8_t {
  Host,     // Structs and functions without bodies are the compiler's, and become queries.
  Own,      // Assay's: a variable keeps its first value.
  Foreign,  // A Go tree's: its variables may change, and it cannot hide a builtin from Assay's own code.
};

struct Declaration {
  std::string_view name;  // A method's is `Type.Method`.
  std::string_view text;  // Of the whole declaration, which may be a group.
  Origin origin;
  uint32_t layer;
  std::string_view import;  // The imported package that it is in, with which its name starts; or empty.
  bool ambiguous = false;
  const Node* syntax = nullptr;  // Its own part of the group, once it is parsed.
  const GoType* type = nullptr;  // What a type definition defines, once it is resolved.

  std::string_view own_name() const { return name.substr(import.empty() ? 0 : import.size() + 1); }
};

// Only finds where declarations start and end; each is parsed on first use. Not safe to share between threads.
class Package {
 public:
  Package();
  ~Package();

  // Each call is a layer, whose declarations hide earlier ones of the same name. The text must outlive the package.
  // A Foreign file in another folder than the first is of an imported package, which has that folder's name.
  void add(std::span<const SourceFile> files, Origin origin);
  void add(const OpTable& ops);
  void add_library();  // `math`, `bits` and `big`, and host.go.

  Declaration* find(std::string_view name);  // Parsed, or null.
  Declaration* find(std::string_view owner, std::string_view member);

  const GoType* intern(GoType type);  // An unnamed type.
  GoType* define(GoType type);        // A new type, unlike every other.

  std::optional<SourcePosition> locate(const char* at) const;

 private:
  struct Storage;
  std::unique_ptr<Storage> storage_;
};

inline bool contains(std::string_view text, const char* at) {
  return std::less_equal()(text.data(), at) && std::less_equal()(at, text.data() + text.size());
}

}  // namespace assay::lang
