// What is under test on one target: its rules, with the user's, and its compiled runtime. Threads share it.
#pragma once

#include "backend/ir/module.h"
#include "backend/passes/compiler.h"
#include "backend/target/target.h"
#include "reports/finding.h"

namespace assay {

struct Subject {
  Subject(const Target& subject_target, std::span<const SourceFile> user_rules);

  RuleReference reference_to(size_t rule_number) const;

  const Target& target;
  RuleBook rules;
  std::vector<size_t> user_rule_numbers;
  std::vector<std::string_view> edited_passes;  // Those in which a file of the user's is added, or replaces one.
  std::vector<MachineCode> runtime;  // Compiled without the user's rules, so that a finding is in the user's function.

  // A routine of the runtime that the compiler fails on. Nothing can then be run.
  struct BrokenRoutine {
    std::unique_ptr<Module> module;  // The runtime under other names, as a user could have written it.
    const Function* function;
    PassFault fault;
  };
  std::optional<BrokenRoutine> broken_routine;
};

using Subjects = std::deque<Subject>;

}  // namespace assay
