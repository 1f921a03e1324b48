// The differential check: interpret each run, compile, run the code in a guest, and compare.
#pragma once

#include "fuzz/campaign/subject.h"
#include "oracle/interp/interpreter.h"

namespace assay {

constexpr uint64_t run_line_fuel = 1'000'000'000;

struct Job {
  const Module* module;
  std::span<const Run> runs;
  bool verify = false;                        // After every pass.
  uint64_t fuel = Interpreter::default_fuel;  // For each run that is not a run line.
  // One of the runs, to be interpreted after each pass too: a later pass may hide what validation has found in one.
  const Run* traced = nullptr;
};

struct Failure {
  size_t job;
  const Subject* subject;
  Finding::Kind kind;
  const Function* function;  // Of the job's module, unless it is the subject's broken routine.
  const Run* run;            // Null for a crash.
  std::string pass;          // Known only for a crash.
  std::string detail;
};

struct Tally {
  // A function of a job that was compiled, and had at least one run compared, on a subject.
  struct Check {
    const Subject* subject;
    const Symbol* function;
  };
  // A run that the interpreter did not finish.
  struct Skip {
    const Run* run;
    const Subject* subject;
    std::string cause;
  };

  std::vector<Check> checks;
  std::vector<Skip> skips;
  std::vector<Failure> failures;  // In order of job. Compiled code fails at most once for each function and subject.
  RunCounts runs;
};

// One for each thread. Its guests start when they are first needed.
class Checker {
 public:
  explicit Checker(const Subjects& subjects);
  explicit Checker(
      const Subject& subject);  // For a second look: it logs no hash matches, and reports no broken runtime.
  ~Checker();

  std::function<void(const Function&)> on_encoded;  // May be empty.

  Tally check(std::span<const Job> jobs);
  void for_each_rewriter(const std::function<void(const Subject&, const Rewriter&)>& visit) const;

 private:
  struct Lane;
  struct Slot;

  void compile(Lane& lane, std::span<const Job> jobs, Tally& tally);
  size_t interpret(Lane& lane, std::span<const Job> jobs, size_t& job, size_t& run);
  void execute(Lane& lane, std::span<const Job> jobs, std::span<Slot> slots, Tally& tally);
  void judge(Lane& lane, const Job& job, Slot& slot, Tally& tally);

  std::vector<std::unique_ptr<Lane>> lanes_;  // Those whose machines the interpreter cannot tell apart are adjacent.
  std::vector<Slot> slots_;
  bool is_second_look_ = false;
};

}  // namespace assay
