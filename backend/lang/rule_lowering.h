// Resolves one parsed rule against an op table, and lowers the Go in it to terms.
#pragma once

#include "backend/lang/executor.h"
#include "backend/lang/rule.h"
#include "backend/lang/rule_syntax.h"

namespace assay::lang {

// Keeps its storage from one rule to the next.
class RuleLowering final : Setting {
 public:
  static constexpr size_t max_nodes = 1000;  // Of a match, and of a result.

  RuleLowering(const OpTable& ops, std::string_view arch, const Dialect* dialect, Package& package);

  // Raises a Failure. `arena` is for more syntax.
  void lower(const RuleSyntax& syntax, Rule& rule, std::pmr::memory_resource& arena);
  const char* outermost_call() const { return executor_.outermost_call(); }

 private:
  struct Binding {
    std::string_view name;
    uint16_t node;
    MatchField field;
  };
  struct Test {
    const Node* expected;
    uint16_t node;
    MatchField field;
  };

  std::optional<Datum> variable(std::string_view name) override;
  std::optional<Datum> predeclared(std::string_view name) override;
  std::optional<Datum> field(const Datum& owner, std::string_view name, Term index) override;

  // Go's Last: a copy of its last argument, whose other arguments only give names to values.
  static bool is_binding_form(const OpInfo& op) { return op.variadic && op.structure == Structure::Copy; }

  Dialect::Found resolve(const Pattern& pattern, size_t argument_count) const;
  void check_attributes(const Pattern& pattern, const Dialect::Found& found);
  const Binding* find_binding(std::string_view name) const;
  const GoType* aux_int_type(const Dialect::Found& op, const char* at);
  const GoType* aux_type(Op op) const;
  const GoType* joint_aux_type(const Dialect::Found& op, const char* at);
  Datum read(uint16_t node, MatchField field);
  std::optional<uint16_t> matched_node(Term handle) const;

  uint16_t match(const Pattern& pattern, bool is_root);
  uint16_t match_node(std::string_view name, const char* at);
  void match_attribute(const Node* attribute, uint16_t node, MatchField field);
  void require(Term condition);
  void conditions(const Node& condition);

  void rename(const RuleSyntax& syntax);
  void place(const Node& block);
  uint16_t result(const Pattern& pattern, bool is_root);
  ResultNode existing_value(const Pattern& pattern);
  ResultNode new_value(const Pattern& pattern, bool is_root);
  Term stored_aux_int(const Datum& value, const char* at);
  Term stored_joint_aux(const Pattern& pattern, const GoType* type);
  void reorder_successors(const Pattern* successors, const char* at);

  const OpTable& ops_;
  std::string arch_;
  const Dialect* dialect_;
  Executor executor_;
  const GoType *value_handle_, *type_handle_, *symbol_handle_, *op_type_;

  Rule* rule_ = nullptr;
  std::pmr::memory_resource* arena_ = nullptr;
  bool moves_ = false;
  std::vector<Binding> bindings_;
  std::vector<Test> tests_;
  std::vector<Dialect::Found> found_;  // By match node.
  std::vector<uint16_t> ancestors_;
  const Pattern* successors_ = nullptr;
  const Pattern* whole_result_ = nullptr;
  std::vector<const Pattern*> made_early_;
  std::vector<std::pair<std::string_view, uint16_t>> result_names_;
  std::vector<MatchNode> match_;
  std::vector<ResultNode> result_;
};

}  // namespace assay::lang
