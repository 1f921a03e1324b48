// Findings and totals, as the JSON object of docs/fuzzing.md.
#include <nlohmann/json.hpp>

#include "reports/finding.h"

namespace assay {
namespace {

using Json = nlohmann::ordered_json;

Json as_json(const RuleReference& rule) { return {{"file", rule.file}, {"line", rule.line}, {"rule", rule.text}}; }

Json as_json(const Finding& finding) {
  return {{"kind", kind_name(finding.kind)},
          {"target", finding.target},
          {"pass", finding.pass.empty() ? Json() : Json(finding.pass)},
          {"rule", finding.rule ? as_json(*finding.rule) : Json()},
          {"case", finding.case_path},
          {"values", finding.values},
          {"detail", finding.detail},
          {"origin", finding.origin},
          {"replay", finding.replay},
          {"occurrences", finding.occurrences}};
}

}  // namespace

std::string to_json(const CheckReport& report) {
  Json json = {{"functions", report.functions},
               {"checks", report.checks()},
               {"seconds", report.seconds},
               {"targets", report.checks_by_target},
               {"runs",
                {{"total", report.runs.total()},
                 {"compared", report.runs.compared},
                 {"panicked", report.runs.panicked},
                 {"invalid", report.runs.invalid},
                 {"out_of_fuel", report.runs.out_of_fuel}}},
               {"findings", Json::array()}};
  if (report.seed) json["seed"] = *report.seed;
  for (const Finding& finding : report.findings) json["findings"].push_back(as_json(finding));
  for (const auto& [rule, fired] : report.rules) json["rules"].emplace_back(as_json(rule))["fired"] = fired;
  if (const std::optional<CoverageReport>& coverage = report.coverage) {
    json["coverage"] = {{"passes", coverage->passes},
                        {"idle_passes", coverage->idle_passes},
                        {"ops", coverage->ops},
                        {"idle_ops", coverage->idle_ops}};
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace assay
