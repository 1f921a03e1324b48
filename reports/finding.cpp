// Names and sums for the records of finding.h.
#include "reports/finding.h"

#include <algorithm>

namespace assay {

std::string_view kind_name(Finding::Kind kind) { return finding_kind_names[static_cast<size_t>(kind)]; }

std::string_view status_name(Finding::Status status) {
  constexpr std::string_view names[] = {"new", "known", "fixed"};
  return names[static_cast<size_t>(status)];
}

uint64_t CheckReport::checks() const {
  uint64_t total = 0;
  for (const auto& [target, count] : checks_by_target) total += count;
  return total;
}

void CheckReport::add_counts(const CheckReport& other) {
  functions += other.functions;
  for (const auto& [target, count] : other.checks_by_target) checks_by_target[target] += count;
  runs.compared += other.runs.compared;
  runs.panicked += other.runs.panicked;
  runs.invalid += other.runs.invalid;
  runs.out_of_fuel += other.runs.out_of_fuel;
  validation.add(other.validation);
  seconds += other.seconds;
  if (!other.coverage) return;
  if (!coverage) coverage = other.coverage;
  for (const auto idle : {&CoverageReport::idle_passes, &CoverageReport::idle_ops}) {
    std::erase_if((*coverage).*idle,
                  [&](const std::string& name) { return std::ranges::count((*other.coverage).*idle, name) == 0; });
  }
}

std::vector<RuleCount> count_rules(const std::vector<RuleReference>& rules, const std::vector<uint64_t>& fired) {
  std::vector<RuleCount> counts;
  for (const RuleReference& rule : rules)
    counts.push_back({rule, counts.size() < fired.size() ? fired[counts.size()] : 0});
  return counts;
}

}  // namespace assay
