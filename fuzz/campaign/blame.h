// Finds the pass, and the rule, that first makes a module go wrong.
#pragma once

#include "fuzz/campaign/scrutiny.h"
#include "fuzz/campaign/subject.h"
#include "oracle/interp/interpreter.h"

namespace assay {

struct Culprit {
  // What the interpreter or the verifier makes of the pass's output.
  enum class Symptom : uint8_t { None, WrongOutcome, InvalidRun, EndlessRun, Broken };

  std::optional<size_t> pass;  // Past the last if every pass left the functions right; unset if the run is invalid.
  std::optional<size_t> rule;
  Symptom symptom = Symptom::None;
  std::string broken_invariant;
  std::vector<const Function*> routines;  // If the pass went wrong on the runtime: the routines that the module calls.

  std::string pass_name() const;  // "emit" past the last.
};

// What is left of a fault's message without the labels, sizes and the value that it quotes.
std::string gist(const std::string& message);

// One for each thread and subject.
class Blamer {
 public:
  explicit Blamer(const Subject& subject);

  // Verifies the module's functions after each pass and, if it has a run, interprets the first.
  Culprit blame(const Module& module);
  // Far faster: looks only at whether that pass and rule are at fault in this module too, and in the same way.
  std::optional<Culprit> blame_again(const Module& module, const Culprit& known);
  // The module's text as its first `passes` passes leave it; empty if one of them crashes.
  std::string text_after(const Module& module, size_t passes);
  uint64_t effort() const { return effort_; }  // So far, as the reducer counts it.

 private:
  using Symptom = Culprit::Symptom;

  bool start(const Module& module);
  Culprit blame_suspects();
  bool settle_module();
  void suspect(std::span<const Function* const> functions);
  Symptom judge(size_t last_pass, uint64_t allowance = UINT64_MAX, bool verifies = true);
  Symptom judge_run(std::span<const Function* const> bodies, size_t last_pass);
  std::optional<size_t> find_rule(size_t pass, const Culprit& culprit);
  bool is_cured_without(size_t rule, size_t pass);

  const Subject& subject_;
  Compiler compiler_;
  Scrutiny scrutiny_;
  Interpreter interpreter_;
  std::vector<const Function*> suspects_;  // The module's functions, or else routines of the runtime.
  std::deque<Function> bodies_;            // Those that are settled, then the suspects as far as they have come.
  size_t settled_ = 0;
  const Module* module_ = nullptr;
  Invocation invocation_;
  Outcome reference_;
  std::string fault_;
  uint64_t rewrites_ = 0;  // By the last pass that judge ran.
  size_t last_rule_ = 0;
  uint64_t effort_ = 0;
};

}  // namespace assay
