// Makes the items, tables and plots of a job.
#include "reports/job.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/finding.h"

namespace assay {
namespace {

JobItem item_of(const Finding& finding) {
  using Outcome = JobItem::Outcome;
  const auto listing = [&](const std::string& when) -> JobItem::Listing {
    const auto file = finding.attachments.find(when + ".ssa");
    if (file == finding.attachments.end()) return {};
    return {fmt::format("{} \"{}\"", when, finding.pass), file->second};
  };
  const bool is_fixed = finding.status == Finding::Status::Fixed;
  return {.group = "findings",
          .name = finding.cause,
          .outcome = is_fixed                                   ? Outcome::Passed
                     : finding.status == Finding::Status::Known ? Outcome::Known
                                                                : Outcome::Failed,
          .verdict = std::string(is_fixed ? status_name(finding.status) : kind_name(finding.kind)),
          .headline = headline(finding),
          .detail = to_text(finding),
          .identity = finding.cause,
          .file = finding.rule ? finding.rule->file : finding.case_path,
          .line = finding.rule ? finding.rule->line : 1,
          .before = listing("before"),
          .after = listing("after")};
}

void add_rule_coverage(const std::vector<RuleCount>& rules, JobReport& job) {
  std::map<std::string, std::pair<size_t, size_t>> by_file;
  JobTable idle{"Rules that never fired", {"Place", "Rule"}, {}, true};
  for (const auto& [rule, fired] : rules) {
    ++by_file[rule.file].first;
    by_file[rule.file].second += fired != 0;
    if (fired == 0) idle.rows.push_back({fmt::format("{}:{}", rule.file, rule.line), rule.text});
  }
  JobTable& coverage =
      job.tables.emplace_back("Rule coverage", std::vector<std::string>{"File", "Rules", "Fired", "Share"});
  for (const auto& [file, counts] : by_file) {
    const auto [all, fired] = counts;
    coverage.rows.push_back({file, std::to_string(all), std::to_string(fired), fmt::format("{}%", 100 * fired / all)});
  }
  if (!idle.rows.empty()) job.tables.push_back(std::move(idle));
}

// A rate is taken over a twentieth of the campaign, since single batches come in bursts.
void add_plots(const CheckReport& report, JobReport& job) {
  JobPlot throughput{"Checks a second"};
  JobPlot coverage{"Rules fired"};
  for (const auto& [label, history] : report.histories) {
    if (history.empty()) continue;
    auto& rates = throughput.series.emplace_back(label).points;
    auto& fired = coverage.series.emplace_back(label).points;
    Moment since;
    fired.emplace_back(0, 0);
    for (const Moment& moment : history) {
      fired.emplace_back(moment.seconds, moment.rules_fired);
      if (moment.seconds - since.seconds <= history.back().seconds / 20) continue;
      const double rate = static_cast<double>(moment.checks - since.checks) / (moment.seconds - since.seconds);
      if (rates.empty()) rates.emplace_back(0, rate);
      rates.emplace_back(moment.seconds, rate);
      since = moment;
    }
  }
  if (throughput.series.empty()) return;
  job.plots.push_back(std::move(throughput));
  if (!report.rules.empty()) job.plots.push_back(std::move(coverage));
}

}  // namespace

JobReport to_job(const CheckReport& report, const std::string& command) {
  JobReport job{command, summary(report)};
  for (const Finding& finding : report.findings) job.items.push_back(item_of(finding));
  if (report.engine && report.engine->executions != 0)
    job.items.push_back({.group = report.engine->name, .name = report.engine->target, .verdict = "fuzzed"});
  JobTable targets{"Checks", {"Target", "Checks"}};
  for (const auto& [target, checks] : report.checks_by_target) {
    if (checks != 0) job.items.push_back({.group = "targets", .name = target, .verdict = "checked"});
    targets.rows.push_back({target, std::to_string(checks)});
  }
  job.tables.push_back(std::move(targets));
  if (const StepCounts& steps = report.validation; steps.functions != 0)
    job.tables.push_back({"Validation", {"Checks", "Steps"}, {{std::to_string(steps.functions), summary(steps)}}});
  if (!report.rules.empty()) add_rule_coverage(report.rules, job);
  add_plots(report, job);
  return job;
}

JobTable verdicts_by_group(const std::vector<JobItem>& items) {
  std::map<std::string, std::map<std::string, size_t>> counts;
  std::map<std::pair<JobItem::Outcome, std::string>, size_t> verdicts;
  for (const JobItem& item : items) {
    ++counts[item.group][item.verdict];
    ++verdicts[{item.outcome, item.verdict}];
  }
  JobTable table{"Verdicts", {"File"}};
  for (const auto& [verdict, count] : verdicts) {
    if (std::ranges::count(table.columns, verdict.second) == 0) table.columns.push_back(verdict.second);
  }
  for (auto& [group, by_verdict] : counts) {
    std::vector<std::string>& row = table.rows.emplace_back(1, group);
    while (row.size() < table.columns.size()) row.push_back(std::to_string(by_verdict[table.columns[row.size()]]));
  }
  return table;
}

}  // namespace assay
