// Writes the values of a function as Go expressions and statements.
#pragma once

#include <map>

#include "fuzz/go/go_names.h"
#include "fuzz/go/statement_tree.h"
#include "fuzz/go/value_plan.h"

namespace assay {

// A value that is not inlined has a variable, and a tuple has one for each member that is not memory.
class ValueWriter {
 public:
  ValueWriter(const Function& f, const ValuePlan& plan, GoNames& names) : f_(f), plan_(plan), names_(names) {}

  void write(const Value* v, GoStatements& statements);  // What must run at its place in its block, if anything.
  GoExpression read(const Value* v, Type as);
  // Likewise, but never a constant. Go refuses a constant that overflows or divides by zero, and has no -0.0.
  GoExpression operand(const Value* v, Type as) { return names_.cast(operand(v), as); }
  GoExpression element(const ValuePlan::Element& element);
  std::string variable(const Value* v, size_t member = 0);

  // Once all is written: the variables, and the assignments of those that stand for constants.
  absl::flat_hash_map<std::string, GoVariable>& variables() { return variables_; }
  GoStatements constant_assignments();

 private:
  // value_writer.cpp
  const Value* source(const Value* v) const;
  std::vector<Type> variable_types(const Value* v) const;
  GoExpression operand(const Value* v);
  GoExpression expression(const Value* v);
  GoExpression constant(const Value* v, Type as);
  GoExpression binary(const Value* v, std::string_view pattern);
  GoExpression pattern_operand(const Value* v, std::string_view& pattern);
  GoExpression from_pattern(const Value* v);
  GoExpression aggregate(const Value* v);
  GoExpression part(const Value* v);
  void call(const Value* v, GoStatements& statements);
  void define(const Value* v, std::vector<GoExpression> values, GoStatements& statements);
  [[noreturn]] void unsupported(const Value* v) const;

  // memory_writer.cpp
  GoExpression address(const Value* v, bool is_accessed = false);  // If it is, it cannot be nil.
  GoExpression address_of(const std::string& place, Type type);
  GoExpression offset_from(const Value* v, char sign, const std::string& bytes);
  GoExpression at(const Value* pointer, Type type);
  void write_memory(const Value* v, GoStatements& statements);

  const Function& f_;
  const ValuePlan& plan_;
  GoNames& names_;
  absl::flat_hash_map<std::string, GoVariable> variables_;
  std::map<uint32_t, const Value*> named_constants_;  // By id.
};

Type with_sign(Type integer, bool is_signed);

}  // namespace assay
