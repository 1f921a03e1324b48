// Finds the pass, and the rule, that first makes a module go wrong.
#pragma once

#include "fuzz/campaign/scrutiny.h"
#include "fuzz/campaign/subject.h"
#include "oracle/interp/interpreter.h"

namespace assay {

struct Culprit {
  std::string pass;  // "emit" if every pass left the functions right.
  std::optional<size_t> rule;
  std::string broken_invariant;  // If that is how the pass went wrong.
};

// One for each thread and subject.
class Blamer {
 public:
  explicit Blamer(const Subject& subject);

  // Verifies the module's functions after each pass and, if there is a run, interprets it.
  Culprit blame(const Module& module, const Run* run);

 private:
  enum class Verdict : uint8_t { Right, Wrong, Broken };

  Verdict judge(size_t last_pass, uint64_t allowance = UINT64_MAX);
  std::optional<size_t> find_rule(size_t pass);

  const Subject& subject_;
  Compiler compiler_;
  Scrutiny scrutiny_;
  Interpreter interpreter_;
  std::deque<Function> bodies_;
  const Module* module_ = nullptr;
  const Run* run_ = nullptr;
  Invocation invocation_;
  Outcome reference_;
  std::string fault_;
  uint64_t rewrites_ = 0;  // By the last pass that judge ran.
  size_t last_rule_ = 0;
};

}  // namespace assay
