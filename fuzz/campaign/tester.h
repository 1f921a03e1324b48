// What a campaign drives: a means of checking numbered programs. Assay's backend has one, and so has a Go toolchain.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "reports/finding.h"

namespace assay {

// A failure that has been blamed, but not yet grouped or reduced.
struct Suspect {
  uint64_t program = 0;
  Finding finding;
  // Called only if no earlier finding has the same cause. It may sharpen the cause, which is then looked up again.
  std::function<void(Finding&)> reduce;
};

struct BatchResult {
  CheckReport counts;  // Of this batch alone, with no findings.
  // In order of program. Blame is costly, so each is worked out only when it is called.
  std::vector<std::function<Suspect()>> failures;
  std::vector<uint64_t> fired;  // For each of the bench's rules.
  // A rule and a program, for each rule that this tester had not seen fire before.
  std::vector<std::pair<size_t, uint64_t>> first_firings;
};

// One for each thread. What it finds in a program depends on the campaign's settings and the program's number alone.
class Tester {
 public:
  virtual ~Tester() = default;
  // The result's functions may be called on this thread until the next call.
  virtual BatchResult test(std::span<const uint64_t> programs) = 0;
  // Whether a saved finding's case still fails.
  virtual bool still_fails(const Finding& finding) = 0;
  // As .ssa text. Only a tester that reports first firings is asked.
  virtual std::string source_of(uint64_t /*program*/) { return {}; }
};

// Threads share it.
class TestBench {
 public:
  virtual ~TestBench() = default;
  virtual uint64_t batch_size() const = 0;  // How many programs a tester does best to take at once.
  virtual std::unique_ptr<Tester> make_tester() = 0;
  // A shell command that shows the finding again, now that its case is saved at `case_path`.
  virtual std::string replay_command(const Finding& finding) const = 0;
  virtual std::map<std::string, std::string> tool_versions() const = 0;  // "go": "1.26.3"
  // Of an earlier run in the same folder, so that a bench that works out causes by likeness can know this one again.
  virtual void remember(const Finding& /*finding*/) {}
  virtual std::vector<RuleReference> rules() const { return {}; }  // Those whose firings are counted.
  virtual std::optional<CoverageReport> coverage() const { return {}; }
};

}  // namespace assay
