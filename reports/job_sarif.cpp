// A job as a SARIF 2.1.0 log: a result for each item that did not pass.
#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "reports/finding_json.h"
#include "reports/job.h"

namespace assay {
namespace {

using Outcome = JobItem::Outcome;

// Relative to the directory that the job ran in, where it can be: that is how code hosts find the file.
std::string uri_of(const std::filesystem::path& file) {
  const std::filesystem::path relative =
      file.is_absolute() ? file.lexically_relative(std::filesystem::current_path()) : file;
  const bool is_outside = file.is_absolute() && *relative.begin() == "..";
  std::string uri = is_outside ? "file://" : "";
  for (const unsigned char c : (is_outside ? file : relative).lexically_normal().string()) {
    const bool is_plain = std::isalnum(c) != 0 || std::string_view("/._-~").find(c) != std::string_view::npos;
    uri += is_plain ? std::string(1, c) : fmt::format("%{:02X}", c);
  }
  return uri;
}

Json result_of(const JobItem& item) {
  Json result = {{"ruleId", item.verdict},
                 {"level", item.outcome == Outcome::Undecided ? "warning" : "error"},
                 {"message", {{"text", item.detail.empty() ? item.headline : item.detail}}},
                 {"partialFingerprints", {{"assay/v1", item.identity}}}};
  if (item.outcome == Outcome::Known) {
    result["baselineState"] = "unchanged";
    result["suppressions"] = Json::array({{{"kind", "external"}, {"justification", "It is in the baseline."}}});
  }
  if (item.file.empty()) return result;
  const Json place = {{"artifactLocation", {{"uri", uri_of(item.file)}}},
                      {"region", {{"startLine", std::max(item.line, 1U)}}}};
  result["locations"] = Json::array({{{"physicalLocation", place}}});
  return result;
}

}  // namespace

std::string to_sarif(const JobReport& job, const std::string& version) {
  Json results = Json::array();
  Json rules = Json::array();
  for (const JobItem& item : job.items) {
    if (item.outcome == Outcome::Passed) continue;
    results.push_back(result_of(item));
    const Json rule = {{"id", item.verdict}, {"shortDescription", {{"text", job.command + ": " + item.verdict}}}};
    if (std::find(rules.begin(), rules.end(), rule) == rules.end()) rules.push_back(rule);
  }
  const Json run = {{"tool", {{"driver", {{"name", "Assay"}, {"version", version}, {"rules", rules}}}}},
                    {"results", results},
                    {"properties", {{"command", job.command}, {"summary", job.summary}}}};
  return to_text({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                  {"version", "2.1.0"},
                  {"runs", Json::array({run})}},
                 2);
}

}  // namespace assay
