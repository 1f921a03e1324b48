// Builds many modules into one Go program, runs it, and compares each with the interpreter.
#pragma once

#include <functional>

#include "fuzz/go/platform.h"
#include "oracle/interp/interpreter.h"
#include "reports/finding.h"

namespace assay {

// A module, and the line that each of its runs must give.
struct Specimen {
  std::unique_ptr<Module> module;
  std::vector<std::string> lines;
  uint64_t most_fuel = 0;  // Of one run.
};

// One for each thread and platform.
class SpecimenMaker {
 public:
  explicit SpecimenMaker(const Target& target) : target_(target), interpreter_(target, {.confines_pointers = true}) {}
  explicit SpecimenMaker(const GoPlatform& platform) : SpecimenMaker(platform.target) {
    may_fault_ = platform.survives_faults();
  }

  // Drops the runs that do not finish in the interpreter, break the rules of package unsafe, or need more than the
  // platform can do.
  Specimen make(std::unique_ptr<Module> module, RunCounts* counts = nullptr);
  Specimen parse(const std::string& text);

 private:
  const Target& target_;
  bool may_fault_ = true;
  Interpreter interpreter_;
  Invocation invocation_;
  Outcome outcome_;
};

struct Trial {
  const Specimen* specimen;
  GoFlags flags;
};

struct GoFailure {
  Finding::Kind kind;
  size_t run = 0;           // Unless it is a crash.
  std::string message;      // The line that it gave instead, or what the tool or the dying program said.
  bool is_linkers = false;  // Such a crash may depend on where the rest of the batch puts things.
};

struct TrialOptions {
  bool only_compile = false;
  // Once a failure is enough, what is not yet known of other trials is left out.
  std::function<bool(const GoFailure&)> is_enough;
};

// The first failure of each trial. One that crashes the compiler or the program hides none of the others.
std::vector<std::optional<GoFailure>> run_trials(const GoPlatform& platform, std::span<const Trial> trials,
                                                 const TrialOptions& options = {});

// What a crash's message has in common with others of its cause: no position, name or number is left in it.
std::string crash_signature(std::string_view message);

}  // namespace assay
