// Writes the values of a function as Go statements.
#pragma once

#include <absl/container/flat_hash_set.h>

#include "backend/ir/function.h"
#include "fuzz/go/go_names.h"

namespace assay {

struct GoStatement {
  const Value* defines = nullptr;  // If set, `text` is what its variables are assigned.
  std::string text;
};

// A value that holds data has a variable, and a tuple has one for each member that is not memory.
class ValueWriter {
 public:
  ValueWriter(const Function& f, GoNames& names) : f_(f), names_(names), shared_(f.value_limit()) {}

  void enter(const Block* block) { block_ = block; }
  void write(const Value* v, std::vector<GoStatement>& statements);
  std::string read(const Value* v, Type as);  // An operand of that type.

  // Go rejects a variable that is never read.
  bool is_read(const std::string& variable) const { return read_.contains(variable); }
  bool is_read_in_other_blocks(const Value* v) const { return shared_[v->id]; }
  static std::string variable(const Value* v, size_t member = 0);
  // The types of its variables, in order of member.
  static std::vector<Type> variable_types(const Value* v);

 private:
  std::string read(const Value* v) { return read(v, v->type); }
  std::string read_member(const Value* v, size_t member);
  std::string expression(const Value* v);
  std::string constant(const Value* v);
  std::string from_pattern(const Value* v);
  std::string aggregate(const Value* v);
  std::string part(const Value* v);
  std::string address(const Value* v);
  std::string offset_from(const Value* v, char sign, const std::string& bytes);
  std::string at(const Value* pointer, Type type);
  std::string bulk(const Value* v);
  std::string call(const Value* v, std::vector<GoStatement>& statements);
  [[noreturn]] void unsupported(const Value* v) const;

  const Function& f_;
  GoNames& names_;
  const Block* block_ = nullptr;
  absl::flat_hash_set<std::string> read_;
  std::vector<bool> shared_;  // By value id.
};

}  // namespace assay
