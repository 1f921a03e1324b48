// Interprets a module as a pass leaves it. A rule or a pass may break a precondition, or read outside an object, in a
// way that the machine code happens to survive; only the interpreter sees that.
#pragma once

#include "fuzz/campaign/subject.h"
#include "oracle/interp/interpreter.h"

namespace assay {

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
  Outcome outcome_;
};

}  // namespace assay
