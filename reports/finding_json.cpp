// Findings and totals, as the JSON object of docs/fuzzing.md.
#include "reports/finding_json.h"

#include <nlohmann/json.hpp>

#include "reports/validation_json.h"

namespace assay {

void to_json(Json& json, const RuleReference& rule) {
  json = {{"file", rule.file}, {"line", rule.line}, {"rule", rule.text}};
}

void from_json(const Json& json, RuleReference& rule) { rule = {json.at("file"), json.at("line"), json.at("rule")}; }

void to_json(Json& json, const Finding& finding) {
  json = {{"kind", kind_name(finding.kind)},
          {"status", status_name(finding.status)},
          {"cause", finding.cause},
          {"target", finding.target},
          {"pass", finding.pass.empty() ? Json() : Json(finding.pass)},
          {"rule", finding.rule ? Json(*finding.rule) : Json()},
          {"case", finding.case_path},
          {"values", finding.values},
          {"original_values", finding.original_values},
          {"detail", finding.detail},
          {"origin", finding.origin},
          {"replay", finding.replay},
          {"occurrences", finding.occurrences}};
}

void from_json(const Json& json, Finding& finding) {
  const auto* kind = std::ranges::find(finding_kind_names, json.at("kind").get<std::string>());
  if (kind == std::end(finding_kind_names)) throw Json::other_error::create(501, "there is no such kind", &json);
  finding.kind = static_cast<Finding::Kind>(kind - finding_kind_names);
  json.at("cause").get_to(finding.cause);
  json.at("target").get_to(finding.target);
  if (!json.at("pass").is_null()) json.at("pass").get_to(finding.pass);
  if (!json.at("rule").is_null()) json.at("rule").get_to(finding.rule.emplace());
  json.at("case").get_to(finding.case_path);
  json.at("values").get_to(finding.values);
  json.at("original_values").get_to(finding.original_values);
  json.at("detail").get_to(finding.detail);
  json.at("origin").get_to(finding.origin);
  json.at("replay").get_to(finding.replay);
}

void to_json(Json& json, const CheckReport& report) {
  json = {{"functions", report.functions},
          {"checks", report.checks()},
          {"seconds", report.seconds},
          {"targets", report.checks_by_target},
          {"runs",
           {{"total", report.runs.total()},
            {"compared", report.runs.compared},
            {"panicked", report.runs.panicked},
            {"invalid", report.runs.invalid},
            {"out_of_fuel", report.runs.out_of_fuel}}},
          {"findings", report.findings}};
  if (report.seed) json["seed"] = *report.seed;
  if (report.validation.functions != 0) json["validation"] = report.validation;
  if (const std::optional<EngineReport>& engine = report.engine) {
    json["engine"] = {{"name", engine->name},
                      {"target", engine->target},
                      {"executions", engine->executions},
                      {"corpus", engine->corpus}};
  }
  if (const std::optional<CoverageReport>& coverage = report.coverage) {
    json["coverage"] = {{"passes", coverage->passes},
                        {"idle_passes", coverage->idle_passes},
                        {"ops", coverage->ops},
                        {"idle_ops", coverage->idle_ops}};
  }
}

void from_json(const Json& json, CheckReport& report) {
  json.at("functions").get_to(report.functions);
  json.at("seconds").get_to(report.seconds);
  json.at("targets").get_to(report.checks_by_target);
  const Json& runs = json.at("runs");
  report.runs = {runs.at("compared"), runs.at("panicked"), runs.at("invalid"), runs.at("out_of_fuel")};
  report.validation = json.value("validation", StepCounts());
  if (const auto coverage = json.find("coverage"); coverage != json.end()) {
    report.coverage = {coverage->at("passes"), coverage->at("ops"), coverage->at("idle_passes"),
                       coverage->at("idle_ops")};
  }
}

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string to_json(const CheckReport& report, bool with_rule_counts) {
  Json json = report;
  if (with_rule_counts) {
    for (const auto& [rule, fired] : report.rules) json["rules"].emplace_back(rule)["fired"] = fired;
  }
  return to_text(json, 2);
}

}  // namespace assay
