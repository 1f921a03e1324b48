// Validations, as the JSON object of docs/validation.md.
#include "reports/validation_json.h"

#include <nlohmann/json.hpp>

namespace assay {

void to_json(Json& json, const StepCounts& counts) {
  json = {{"functions", counts.functions},
          {"counts", Json::object()},
          {"changed", {{"steps", counts.changed}, {"proved", counts.changed_and_proved}}}};
  for (size_t i = 0; i < counts.by_verdict.size(); ++i) {
    if (counts.by_verdict[i] != 0) json["counts"][std::string(step_verdict_names[i])] = counts.by_verdict[i];
  }
}

void from_json(const Json& json, StepCounts& counts) {
  json.at("functions").get_to(counts.functions);
  for (size_t i = 0; i < counts.by_verdict.size(); ++i) {
    counts.by_verdict[i] = json.at("counts").value(std::string(step_verdict_names[i]), uint64_t{0});
  }
  json.at("changed").at("steps").get_to(counts.changed);
  json.at("changed").at("proved").get_to(counts.changed_and_proved);
}

std::string to_json(const ValidationReport& report) {
  Json json = report.counts;
  if (!report.idle_rules.empty()) json["idle_rules"] = report.idle_rules;
  Json& steps = json["steps"] = Json::array();
  for (const StepRecord& step : report.steps) {
    Json& entry = steps.emplace_back(Json{{"file", step.file},
                                          {"function", step.function},
                                          {"target", step.target},
                                          {"pass", step.pass.empty() ? Json() : Json(step.pass)},
                                          {"verdict", step_verdict_names[static_cast<size_t>(step.verdict)]},
                                          {"changed", step.is_changed},
                                          {"seconds", step.seconds}});
    for (const auto& [name, text] : {std::pair("reason", &step.reason),
                                     {"counterexample", &step.counterexample},
                                     {"case", &step.case_path},
                                     {"replay", &step.replay}}) {
      if (!text->empty()) entry[name] = *text;
    }
  }
  return to_text(json, 2);
}

}  // namespace assay
