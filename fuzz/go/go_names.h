// How types, symbols, strings, constants and conversions are written in an exported program.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>

#include "backend/ir/symbol.h"
#include "fuzz/go/expression.h"

namespace assay {

// A user's name never becomes Go code as it stands: structs and fields are numbered, and so are symbols.
class GoNames {
 public:
  enum class Style : uint8_t {
    Traceable,  // A symbol keeps its letters and digits before its number: sum_3.
    Brief,      // For a program of a few lines: f, g, g1.
  };
  explicit GoNames(Style style = Style::Traceable) : style_(style) {}

  const std::string& type(Type type);
  std::string symbol(const Symbol* symbol);
  // As another type that may stand for its own; or an integer as any other.
  GoExpression cast(GoExpression expression, Type to);
  // Its bits as another type that is no larger.
  GoExpression reinterpret(const GoExpression& expression, Type to);
  GoExpression zero(Type type);
  GoExpression constant(Type type, uint64_t bits);  // Of a bool, an integer or a float.

  const std::string& declarations() const { return declarations_; }  // Of the structs named so far.

 private:
  std::string spell(Type type);
  std::string list(std::span<const Field> fields);

  Style style_;
  std::deque<std::string> spellings_;
  absl::flat_hash_map<Type, const std::string*> types_;
  absl::flat_hash_map<std::string, std::string> structs_;  // Names, by definition: modules repeat each other's types.
  absl::flat_hash_map<const Symbol*, size_t> symbols_;
  std::array<size_t, 2> symbol_counts_{};  // Of variables, and of functions.
  size_t struct_count_ = 0;
  std::string declarations_;
};

}  // namespace assay
