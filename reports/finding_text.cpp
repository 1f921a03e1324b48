// Findings and totals, for a terminal.
#include <fmt/core.h>

#include "reports/finding.h"

namespace assay {
namespace {

std::string count_of(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string seen_at_work(std::string_view what, size_t total, const std::vector<std::string>& idle) {
  std::string text = fmt::format("{} of {} {} seen at work", total - idle.size(), total, what);
  for (const std::string& name : idle) text += (&name == idle.data() ? "; not " : ", ") + name;
  return text + "\n";
}

}  // namespace

std::string_view kind_name(Finding::Kind kind) {
  constexpr std::string_view names[] = {"miscompile", "fault", "hang", "crash", "expectation"};
  return names[static_cast<size_t>(kind)];
}

uint64_t CheckReport::checks() const {
  uint64_t total = 0;
  for (const auto& [target, count] : checks_by_target) total += count;
  return total;
}

std::string to_text(const Finding& finding) {
  const bool unmet = finding.kind == Finding::Kind::Expectation;
  std::string text = fmt::format("{} on {}", unmet ? "unmet expectation" : kind_name(finding.kind), finding.target);
  if (!finding.pass.empty()) text += fmt::format(", in pass \"{}\"", finding.pass);
  if (finding.rule)
    text += fmt::format(", by rule {}:{}\n    {}", finding.rule->file, finding.rule->line, finding.rule->text);
  text += fmt::format("\n  {}\n  from {}\n", finding.detail, finding.origin);
  if (finding.values < finding.original_values)
    text += fmt::format("  reduced from {} values to {}\n", finding.original_values, finding.values);
  return text + fmt::format("  replay: {}\n", finding.replay);
}

std::string summary(const CheckReport& report) {
  const auto compared = static_cast<double>(report.runs.compared);
  const auto total = static_cast<double>(std::max<uint64_t>(report.runs.total(), 1));
  return fmt::format("{}, {} in {:.1f} s ({:.0f}/s), {:.1f}% of {} compared, {}",
                     count_of(report.functions, "function"), count_of(report.checks(), "check"), report.seconds,
                     static_cast<double>(report.checks()) / std::max(report.seconds, 1e-3), 100 * compared / total,
                     count_of(report.runs.total(), "run"), count_of(report.findings.size(), "finding"));
}

std::string to_text(const CheckReport& report) {
  std::string text;
  for (const auto& [rule, fired] : report.rules)
    text += fmt::format("{}\t{}:{}\t{}\n", fired, rule.file, rule.line, rule.text);
  if (const std::optional<CoverageReport>& coverage = report.coverage) {
    text += seen_at_work("passes", coverage->passes, coverage->idle_passes) +
            seen_at_work("ops", coverage->ops, coverage->idle_ops);
  }
  return text + summary(report) + "\n";
}

}  // namespace assay
