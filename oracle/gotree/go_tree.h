// A Go source tree's rewrite rules, read with the tree's own op lists and helpers. docs/go-trees.md has the details.
#pragma once

#include "backend/lang/rule.h"
#include "oracle/gotree/go_machine.h"

namespace assay {

// For one thread. Rules point into the store, and their ops into the tree's tables.
class GoTree {
 public:
  static constexpr int oldest_release = 16, newest_release = 26;  // Of Go 1.

  // Raises InputError unless the folder has the VERSION and src/cmd of a release in that range.
  GoTree(const std::string& goroot, SourceStore& store);
  ~GoTree();

  std::string_view version() const;              // Such as "go1.26.3".
  int release() const;                           // 26 for that.
  const std::vector<std::string>& sets() const;  // The rule files' names without `.rules`, sorted.

  // These raise InputError for a set that the tree does not have.
  bool is_generic(std::string_view set) const;  // Whether its rules name no machine's ops.
  const OpTable& ops(std::string_view set);     // The generic ops, Go's further ones, and then the machine's.
  const GoMachine& machine(std::string_view set);
  const Dialect& dialect(std::string_view set);
  std::vector<Rule> read(std::string_view set);
  std::vector<Rule> read(std::string_view set, const SourceFile& draft);  // As if the draft were in that set.

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace assay
