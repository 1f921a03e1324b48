// Interprets a module as a pass leaves it. A rule or a pass may break a precondition, or read outside an object, in a
// way that the machine code happens to survive; only the interpreter sees that.
#pragma once

#include "fuzz/campaign/subject.h"
#include "oracle/interp/interpreter.h"

namespace assay {

// A collector must never see a pointer a little past nil, though no run can observe one. Makes the run on an
// interpreter that has `bodies` loaded, and returns a value that makes such a pointer, if the run returns and the
// module as it was written makes none.
const Value* run_for_stray_pointer(Interpreter& interpreter, const Module& module,
                                   std::span<const Function* const> bodies, const Invocation& invocation,
                                   Outcome& outcome, uint64_t fuel);

class RewrittenRuns {
 public:
  RewrittenRuns(const Subject& subject, std::string_view pass)
      : pass_(find_pass(pass)), compiler_(subject.target, subject.rules), interpreter_(subject.target) {
    compiler_.gates().silent = true;
  }

  void forget() { module_ = nullptr; }  // The last module may have changed.
  // How the run differs from `reference`. Empty if it does not.
  std::string difference(const Module& module, const Invocation& invocation, const Outcome& reference);

 private:
  size_t pass_;
  Compiler compiler_;
  Interpreter interpreter_;
  const Module* module_ = nullptr;
  std::deque<Function> bodies_;
  std::vector<const Function*> loaded_;
  Outcome outcome_;
};

}  // namespace assay
