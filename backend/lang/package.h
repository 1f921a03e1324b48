// The declarations that rules and meanings can name.
#pragma once

#include "backend/lang/go_type.h"
#include "backend/ops/op_table.h"

namespace assay::lang {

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
  void add_library();                     // `math`, `bits` and `big`, and host.go.
  void add_built_in(const OpTable& ops);  // The library, backend/rules/*.go, and the table's declarations.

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
