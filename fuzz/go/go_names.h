// How types, symbols, strings and conversions are written in an exported program.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>

#include "backend/ir/symbol.h"

namespace assay {

// A Go string literal, in ASCII.
std::string go_quote(std::string_view bytes);

// A user's name never becomes Go code as it stands: a symbol keeps only its letters and digits and gains a number, and
// structs and fields are numbered.
class GoNames {
 public:
  const std::string& type(Type type);
  std::string symbol(const Symbol* symbol);
  // The expression as another type that may stand for its own. It needs no parentheses if the original did not.
  std::string cast(const std::string& expression, Type from, Type to);
  // Its bits as another type of the same size.
  std::string reinterpret(const std::string& expression, Type from, std::string_view to);
  std::string zero(Type type);

  const std::string& declarations() const { return declarations_; }  // Of the structs named so far.

 private:
  std::string spell(Type type);
  std::string list(std::span<const Field> fields);

  std::deque<std::string> spellings_;
  absl::flat_hash_map<Type, const std::string*> types_;
  absl::flat_hash_map<std::string, std::string> structs_;  // Names, by definition: modules repeat each other's types.
  absl::flat_hash_map<const Symbol*, size_t> symbols_;
  std::string declarations_;
};

}  // namespace assay
