// Where things are in a campaign folder. Every file appears whole or not at all, so the folder is sound at any moment.
#pragma once

#include "fuzz/exec/process.h"
#include "fuzz/folder/folder_files.h"

namespace assay {

struct SavedCampaign {
  std::filesystem::path path;
  SavedSettings settings;
  SavedProgress progress;

  std::vector<RuleReference> read_rules() const;  // Those that progress.fired counts.
};

// The right to write one campaign's files, for as long as it lives.
class CampaignWriter {
 public:
  CampaignWriter(const CampaignWriter&) = delete;
  CampaignWriter& operator=(const CampaignWriter&) = delete;
  explicit CampaignWriter(std::filesystem::path path);  // Raises InputError if another job has it.

  std::optional<SavedProgress> read_progress() const;
  // Drops the earlier counts, which were for other rules.
  void start(const SavedSettings& settings, const std::vector<RuleReference>& rules,
             const SavedProgress& progress) const;
  void save(const SavedProgress& progress) const;

 private:
  std::filesystem::path path_;
  Descriptor lock_;
};

class CampaignFolder {
 public:
  explicit CampaignFolder(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path campaign_path(const std::string& name) const { return path_ / "campaigns" / name; }
  std::vector<SavedCampaign> campaigns() const;  // The one that ran last is first.
  std::vector<SavedFinding> findings() const;
  // Gives the finding its place, asks for its replay command, and then writes it.
  void save(Finding& finding, const SavedSettings& settings, ToolVersions tools,
            const std::function<std::string(const Finding&)>& replay_command) const;
  size_t corpus_room() const;  // How many more files the corpus may take.
  void add_to_corpus(const std::string& source) const;

 private:
  std::filesystem::path path_;
};

// Nothing, if the finding's folder was never finished. One with only a case.ssa has no cause and no target.
std::optional<SavedFinding> load_finding(const std::filesystem::path& finding_folder);

}  // namespace assay
