// What `assay fuzz` and `assay check` report.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace assay {

struct RuleReference {
  std::string file;
  uint32_t line = 0;
  std::string text;
};

struct Finding {
  enum class Kind : uint8_t {
    Miscompile,   // Compiled code and the interpreter disagree.
    Fault,        // Compiled code took a signal, broke the calling convention or killed its guest.
    Hang,         // Compiled code ran far longer than the interpreter needed.
    Crash,        // The compiler broke one of its invariants.
    Expectation,  // A `run` line and the interpreter disagree.
  };

  Kind kind = Kind::Miscompile;
  std::string target;
  std::string pass;  // Empty if unknown.
  std::optional<RuleReference> rule;
  std::string cause;   // The same for all findings of one fault. It has no path, line, seed or time in it.
  std::string origin;  // "seed 1, program 17", or a file and line.
  std::string detail;  // "f(1): expected false, got true"

  std::string case_name = "case.ssa";
  std::string case_text;  // A file that shows it.
  // Saved beside the case, by name: "original.ssa", and "before.ssa" and "after.ssa" from around the guilty pass.
  std::map<std::string, std::string> attachments;
  size_t values = 0;  // In the case.
  size_t original_values = 0;
  std::string case_path;
  std::string replay;  // A shell command.
  uint64_t occurrences = 1;
};

std::string_view kind_name(Finding::Kind kind);

// A run is one input on one target.
struct RunCounts {
  uint64_t compared = 0;
  uint64_t panicked = 0;  // Among those compared.
  uint64_t invalid = 0;
  uint64_t out_of_fuel = 0;

  uint64_t total() const { return compared + invalid + out_of_fuel; }
};

struct RuleCount {
  RuleReference rule;
  uint64_t fired = 0;
};

struct CoverageReport {
  size_t passes = 0;
  size_t ops = 0;
  std::vector<std::string> idle_passes, idle_ops;
};

struct CheckReport {
  std::optional<uint64_t> seed;
  uint64_t functions = 0;
  std::map<std::string, uint64_t> checks_by_target;  // A check is one function compiled and run on one target.
  RunCounts runs;
  double seconds = 0;
  std::vector<Finding> findings;
  std::vector<RuleCount> rules;            // Only if asked for.
  std::optional<CoverageReport> coverage;  // Likewise.

  uint64_t checks() const;
};

std::string to_text(const Finding& finding);
std::string summary(const CheckReport& report);  // One line.
std::string to_text(
    const CheckReport& report);  // The counts that were asked for and the summary, without the findings.
std::string to_json(const CheckReport& report);

}  // namespace assay
