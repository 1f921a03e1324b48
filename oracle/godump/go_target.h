// One GOARCH of one Go tree, in the forms that the validator and the interpreter take.
#pragma once

#include "backend/lang/meaning.h"
#include "backend/target/target.h"
#include "oracle/godump/convention.h"
#include "oracle/godump/register_rules.h"
#include "oracle/gotree/go_tree.h"

namespace assay::godump {

// Threads may share one.
class GoTarget {
 public:
  // `machine` is as in NAMEOps.go. Raises InputError if Assay cannot read the tree, or has no meanings for the machine.
  GoTarget(const std::string& goroot, std::string_view machine, std::string_view goarch);

 private:
  SourceStore store_;
  GoTree tree_;

 public:
  const int release;  // The N of Go 1.N.
  const GoMachine& description;
  const Dialect& dialect;
  const OpTable ops;  // The tree's, then those of dump.ops.
  const Target target;
  const Meanings meanings;
  const RegisterRules registers;
  const Convention convention;
};

}  // namespace assay::godump
