// What `assay fuzz` and `assay check` report.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/step_counts.h"

namespace assay {

struct RuleReference {
  std::string file;
  uint32_t line = 0;
  std::string text;

  auto operator<=>(const RuleReference&) const = default;
};

struct Finding {
  enum class Kind : uint8_t {
    Miscompile,   // Compiled code and the interpreter disagree.
    Fault,        // Compiled code took a signal, broke the calling convention or killed its guest.
    Hang,         // Compiled code ran far longer than the interpreter needed.
    Crash,        // The compiler broke one of its invariants.
    Expectation,  // A `run` line and the interpreter disagree.
  };

  enum class Status : uint8_t {
    New,
    Known,  // The baseline has its cause.
    Fixed,  // Its case no longer fails.
  };

  Kind kind = Kind::Miscompile;
  Status status = Status::New;
  std::string target;
  std::string pass;  // Empty if unknown.
  std::optional<RuleReference> rule;
  std::string cause;   // The same for all findings of one fault. It has no path, line, seed or time in it.
  std::string origin;  // "seed 1, program 17", or a file and line.
  uint64_t order = 0;  // The number of its program, or its place among the files.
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

inline constexpr std::string_view finding_kind_names[] = {"miscompile", "fault", "hang", "crash", "expectation"};
std::string_view kind_name(Finding::Kind kind);
std::string_view status_name(Finding::Status status);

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

std::vector<RuleCount> count_rules(const std::vector<RuleReference>& rules, const std::vector<uint64_t>& fired);

struct CoverageReport {
  size_t passes = 0;
  size_t ops = 0;
  std::vector<std::string> idle_passes, idle_ops;
};

// A campaign's totals at one moment.
struct Moment {
  double seconds = 0;
  uint64_t checks = 0;
  uint64_t rules_fired = 0;
};

// What a coverage-guided engine did.
struct EngineReport {
  std::string name, target;
  uint64_t executions = 0;
  uint64_t corpus = 0;  // How many inputs it keeps.
};

struct CheckReport {
  std::optional<uint64_t> seed;
  uint64_t functions = 0;
  std::map<std::string, uint64_t> checks_by_target;  // A check is one function compiled and run on one target.
  RunCounts runs;
  StepCounts validation;  // Of the checks that were validated too.
  double seconds = 0;
  std::vector<Finding> findings;
  std::vector<RuleCount> rules;
  std::optional<CoverageReport> coverage;                // Only if asked for.
  std::map<std::string, std::vector<Moment>> histories;  // By campaign.
  std::optional<EngineReport> engine;

  uint64_t checks() const;
  void add_counts(const CheckReport& other);  // All but the seed, the findings, the rules and the histories.
};

std::string headline(const Finding& finding);  // One line: the kind, the target, the pass and the rule's place.
std::string to_text(const Finding& finding);
std::string summary(const CheckReport& report);  // One line.
// The counts that were asked for and the summary, without the findings.
std::string to_text(const CheckReport& report, bool with_rule_counts);
std::string to_json(const CheckReport& report, bool with_rule_counts);

}  // namespace assay
