// Findings and totals, for a terminal.
#include <fmt/core.h>

#include <algorithm>

#include "reports/finding.h"

namespace assay {
namespace {

constexpr size_t max_quoted_lines = 80;

std::string count_of(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string quoted(std::string_view text, size_t max_lines) {
  std::string quotation;
  for (size_t lines = 0; !text.empty(); ++lines) {
    if (lines == max_lines) return quotation + "    ...\n";
    const std::string_view line = text.substr(0, text.find('\n'));
    if (!line.empty()) quotation += fmt::format("    {}\n", line);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return quotation;
}

std::string seen_at_work(std::string_view what, size_t total, const std::vector<std::string>& idle) {
  std::string text = fmt::format("{} of {} {} seen at work", total - idle.size(), total, what);
  for (const std::string& name : idle) text += (&name == idle.data() ? "; not " : ", ") + name;
  return text + "\n";
}

}  // namespace

std::string headline(const Finding& finding) {
  const bool unmet = finding.kind == Finding::Kind::Expectation;
  std::string text(unmet ? "unmet expectation" : kind_name(finding.kind));
  if (!finding.target.empty()) text += " on " + finding.target;
  if (!finding.pass.empty()) text += fmt::format(", in pass \"{}\"", finding.pass);
  if (finding.rule) text += fmt::format(", by rule {}:{}", finding.rule->file, finding.rule->line);
  return text;
}

std::string to_text(const Finding& finding) {
  std::string text = headline(finding);
  if (finding.status != Finding::Status::New) text = fmt::format("{}: {}", status_name(finding.status), text);
  if (finding.rule) text += "\n    " + finding.rule->text;
  text += fmt::format("\n  {}\n  from {}\n", finding.detail, finding.origin);
  if (finding.values < finding.original_values)
    text += fmt::format("  reduced from {} values to {}\n", finding.original_values, finding.values);
  if (finding.case_path.empty()) return text + "  its case is not saved:\n" + quoted(finding.case_text, SIZE_MAX);
  text += fmt::format("  replay: {}\n", finding.replay);
  // A log may outlive the folder.
  return finding.status == Finding::Status::New ? text + quoted(finding.case_text, max_quoted_lines) : text;
}

std::string summary(const CheckReport& report) {
  const auto compared = static_cast<double>(report.runs.compared);
  const auto total = static_cast<double>(std::max<uint64_t>(report.runs.total(), 1));
  std::string engine;
  if (report.engine) {
    engine = fmt::format("{} ran {} of {} and keeps {}; ", report.engine->name,
                         count_of(report.engine->executions, "input"), report.engine->target, report.engine->corpus);
  }
  std::string settled;
  for (const Finding::Status status : {Finding::Status::Known, Finding::Status::Fixed}) {
    if (const auto count = std::ranges::count(report.findings, status, &Finding::status); count != 0)
      settled += fmt::format(", {} {}", count, status_name(status));
  }
  return engine + fmt::format("{}, {} in {:.1f} s ({:.0f}/s), {:.1f}% of {} compared, {}{}",
                              count_of(report.functions, "function"), count_of(report.checks(), "check"),
                              report.seconds, static_cast<double>(report.checks()) / std::max(report.seconds, 1e-3),
                              100 * compared / total, count_of(report.runs.total(), "run"),
                              count_of(report.findings.size(), "finding"), settled);
}

std::string to_text(const CheckReport& report, bool with_rule_counts) {
  std::string text;
  if (with_rule_counts) {
    for (const auto& [rule, fired] : report.rules)
      text += fmt::format("{}\t{}:{}\t{}\n", fired, rule.file, rule.line, rule.text);
  }
  if (const std::optional<CoverageReport>& coverage = report.coverage) {
    text += seen_at_work("passes", coverage->passes, coverage->idle_passes) +
            seen_at_work("ops", coverage->ops, coverage->idle_ops);
  }
  if (const StepCounts& steps = report.validation; steps.functions != 0)
    text += fmt::format("{} validated: {}\n", count_of(steps.functions, "check"), summary(steps));
  if (!report.rules.empty()) {
    const size_t idle = std::ranges::count(report.rules, 0, &RuleCount::fired);
    text += fmt::format("{} of {} rules fired{}\n", report.rules.size() - idle, report.rules.size(),
                        idle == 0 || with_rule_counts ? "" : "; --rule-counts lists them");
  }
  return text + summary(report) + "\n";
}

}  // namespace assay
