// Writes out what was proved, and reads it back as a baseline.
#pragma once

#include <set>

#include "oracle/prove/batch.h"
#include "reports/job.h"

namespace assay {

bool is_undecided(Verdict verdict);

// The faults that an earlier run's JSON records. A rule is known by its text and its file's name, not by its line.
class Baseline {
 public:
  Baseline() = default;
  explicit Baseline(const SourceFile& json);  // Raises InputError.

  // Whether the rule is refuted or can crash the compiler, and was not already.
  bool has_new_fault(const RuleReport& report) const;

 private:
  std::set<std::pair<std::string, std::string>> refuted_, crashing_;
};

// Writes each counterexample's .ssa file, and the rule beside it. Gives the .ssa file's path for each report, or "".
std::vector<std::string> write_cases(std::span<const RuleReport> reports, const std::filesystem::path& folder);

// Every rule that is not simply proved, or with `everything` every rule, and then the counts.
std::string reports_to_text(std::span<const RuleReport> reports, std::span<const std::string> cases,
                            const Baseline& baseline, bool everything);
JobReport reports_to_job(std::span<const RuleReport> reports, std::span<const std::string> cases,
                         const Baseline& baseline);
std::string reports_to_json(std::span<const RuleReport> reports, std::span<const std::string> cases);

}  // namespace assay
