// The JSON files of a campaign folder. Each states its format, and a reader raises InputError for one that is damaged
// or of a later format.
#pragma once

#include <filesystem>

#include "fuzz/campaign/campaign.h"

namespace assay {

using ToolVersions = std::map<std::string, std::string>;

// Enough to make a bench again, on another day or another machine.
struct SavedSettings {
  SavedSettings() = default;
  SavedSettings(FuzzSettings fuzz_settings, std::span<const SourceFile> rules);

  // The rule files as they are now, or as they were if they are gone. Makes the paths right for this directory.
  std::vector<SourceFile> load_rules(SourceStore& store);

  FuzzSettings settings;
  std::string directory;  // That the paths are relative to.
  std::vector<std::string> rule_texts;
};

// The same for equal settings, wherever their rule files are.
std::string identity_of(FuzzSettings settings);
std::string short_digest(std::string_view text);

struct SavedProgress {
  std::string subject;  // A digest of the tools and the rules that were under test.
  Progress progress;
};

struct SavedFinding {
  Finding finding;
  SavedSettings settings;
  ToolVersions tools;
};

std::string to_json(const SavedSettings& saved);
std::string to_json(const SavedProgress& saved);
std::string to_json(const SavedFinding& saved);
std::string to_json(const std::vector<RuleReference>& rules);

SavedSettings read_settings(const std::filesystem::path& path);
SavedProgress read_progress(const std::filesystem::path& path);
SavedFinding read_finding(const std::filesystem::path& path);  // Without the texts of its files.
std::vector<RuleReference> read_rule_list(const std::filesystem::path& path);
// From what `--json` printed: the causes of the findings that were not fixed.
std::set<std::string> read_causes(const std::filesystem::path& path);

}  // namespace assay
