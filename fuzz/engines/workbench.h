// One target's compiler and interpreter, set up for the fuzz targets.
#pragma once

#include "fuzz/campaign/scrutiny.h"
#include "fuzz/campaign/subject.h"
#include "oracle/interp/interpreter.h"

namespace assay {

// Each step raises PassFault for a broken invariant, and feeds the rule counters.
class Workbench {
 public:
  Workbench(const Subject& subject, size_t first_rule_counter);

  const Subject& subject() const { return subject_; }

  // Compiles the program as far as that pass, verifying the result, or with `closely` each pass's.
  void compile(const Module& program, size_t last_pass, bool closely = false);
  // Takes what compile() left through the remaining passes, verifying each, and checks the allocation.
  void finish_closely();
  // How what compile() left runs differently from the program. Empty if it does not.
  std::string difference(const Module& program);
  // Compiles the program, naming each pass on standard error first. It raises nothing.
  void trace(const Module& program);

 private:
  void note_rules();

  const Subject& subject_;
  size_t first_rule_counter_;
  Compiler compiler_;
  Scrutiny scrutiny_;
  Interpreter before_, after_;
  std::deque<Function> storage_;
  std::vector<const Function*> bodies_;
  MachineCode code_;
  Invocation invocation_;
  Outcome expected_, actual_;
};

}  // namespace assay
