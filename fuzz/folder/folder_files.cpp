// Writes and reads format 1. A field that is added later must have a default, so that older files still open.
#include "fuzz/folder/folder_files.h"

#include <absl/strings/escaping.h>
#include <fmt/core.h>
#include <openssl/sha.h>

#include <nlohmann/json.hpp>

#include "reports/finding_json.h"
#include "reports/json_reader.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

constexpr int format = 1;

Json as_json(const FuzzSettings& settings) {
  return {{"seed", settings.seed},
          {"size", settings.size},
          {"targets", settings.targets},
          {"rules", settings.rule_paths},
          {"shard", settings.shard.part},
          {"shards", settings.shard.parts},
          {"rule_direction", settings.directed},
          {"coverage", settings.measure_coverage},
          {"go", settings.goroot},
          {"validate_one_in", settings.validate_one_in ? Json(*settings.validate_one_in) : Json()}};
}

FuzzSettings fuzz_settings_from(const Json& json) {
  const Json one_in = json.value("validate_one_in", Json());
  return {.seed = json.at("seed"),
          .size = json.at("size"),
          .targets = json.at("targets"),
          .rule_paths = json.at("rules"),
          .shard = {json.at("shard"), json.at("shards")},
          .directed = json.at("rule_direction"),
          .measure_coverage = json.at("coverage"),
          .goroot = json.value("go", ""),
          .validate_one_in = one_in.is_null() ? std::nullopt : std::optional(one_in.get<uint32_t>())};
}

Json as_json(const SavedSettings& saved) {
  Json json = as_json(saved.settings);
  json["directory"] = saved.directory;
  json["rule_texts"] = saved.rule_texts;
  return json;
}

SavedSettings settings_from(const Json& json) {
  SavedSettings saved;
  saved.settings = fuzz_settings_from(json);
  json.at("directory").get_to(saved.directory);
  json.at("rule_texts").get_to(saved.rule_texts);
  const FuzzSettings& settings = saved.settings;
  if (saved.rule_texts.size() != settings.rule_paths.size() || settings.shard.part >= settings.shard.parts ||
      settings.size == 0)
    throw Json::other_error::create(501, "the settings contradict each other", &json);
  return saved;
}

std::string file_of(const Json& fields, int indent) {
  Json json = {{"format", format}};
  json.update(fields);
  return to_text(json, indent);
}

template <typename Reader>
auto read_file(const fs::path& path, std::string_view what, Reader read) {
  SourceStore store;
  const SourceFile file = store.read(path);
  return read_json(file, what, [&](const Json& json) {
    if (json.value("format", format) > format)
      throw InputError({file.name, 1, 1}, fmt::format("a later Assay wrote this; this one reads format {}", format));
    return read(json);
  });
}

}  // namespace

SavedSettings::SavedSettings(FuzzSettings fuzz_settings, std::span<const SourceFile> rules)
    : settings(std::move(fuzz_settings)), directory(rules.empty() ? fs::path() : fs::current_path()) {
  for (const SourceFile& file : rules) rule_texts.emplace_back(file.text);
}

std::vector<SourceFile> SavedSettings::load_rules(SourceStore& store) {
  std::vector<SourceFile> files;
  for (std::string& path : settings.rule_paths) {
    if (const fs::path there = fs::path(directory) / path; directory != fs::current_path() && fs::exists(there))
      path = there;
    files.push_back(fs::is_regular_file(path) ? store.read(path) : store.add(path, rule_texts[files.size()]));
  }
  return files;
}

std::string short_digest(std::string_view text) {
  unsigned char digest[SHA_DIGEST_LENGTH];
  SHA1(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest);
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest), 5});
}

std::string identity_of(FuzzSettings settings) {
  for (std::string& path : settings.rule_paths) path = fs::path(path).filename();
  std::ranges::sort(settings.targets);
  return short_digest(to_text(as_json(settings), -1));
}

std::string to_json(const SavedSettings& saved) { return file_of(as_json(saved), 2); }

SavedSettings read_settings(const fs::path& path) { return read_file(path, "a campaign's settings", settings_from); }

std::string to_json(const SavedProgress& saved) {
  const Progress& progress = saved.progress;
  Json history = Json::array();
  for (const Moment& moment : progress.history) history.push_back({moment.seconds, moment.checks, moment.rules_fired});
  return file_of({{"subject", saved.subject},
                  {"first", progress.first},
                  {"next", progress.next},
                  {"counts", progress.counts},
                  {"occurrences", progress.occurrences},
                  {"history", history},
                  {"fired", progress.fired}},
                 -1);
}

SavedProgress read_progress(const fs::path& path) {
  return read_file(path, "a campaign's progress", [](const Json& json) {
    SavedProgress saved{
        json.at("subject"),
        {json.at("first"), json.at("next"), json.at("counts"), json.at("fired"), json.at("occurrences")}};
    for (const Json& moment : json.at("history"))
      saved.progress.history.push_back({moment.at(0), moment.at(1), moment.at(2)});
    return saved;
  });
}

// Where the folder is, and what has become of the finding, are for the reader to say.
std::string to_json(const SavedFinding& saved) {
  Json json = saved.finding;
  json.erase("status");
  json.erase("occurrences");
  json["case"] = saved.finding.case_name;
  json["program"] = saved.finding.order;
  json["tools"] = saved.tools;
  json["settings"] = as_json(saved.settings);
  return file_of(json, 2);
}

SavedFinding read_finding(const fs::path& path) {
  return read_file(path, "a finding", [](const Json& json) {
    SavedFinding saved{json, settings_from(json.at("settings")), json.at("tools")};
    saved.finding.case_name = fs::path(saved.finding.case_path).filename();
    json.at("program").get_to(saved.finding.order);
    return saved;
  });
}

std::string to_json(const std::vector<RuleReference>& rules) { return file_of({{"rules", rules}}, -1); }

std::vector<RuleReference> read_rule_list(const fs::path& path) {
  return read_file(path, "a list of rules",
                   [](const Json& json) -> std::vector<RuleReference> { return json.at("rules"); });
}

std::set<std::string> read_causes(const fs::path& path) {
  return read_file(path, "the output of `assay report --json` or `assay fuzz --json`", [](const Json& json) {
    std::set<std::string> causes;
    for (const Json& finding : json.at("findings").get_ref<const Json::array_t&>()) {
      if (finding.value("status", "") != "fixed") causes.insert(finding.at("cause").get<std::string>());
    }
    return causes;
  });
}

}  // namespace assay
