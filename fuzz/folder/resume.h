// Runs a campaign in a folder, going on from where an earlier run left it.
#pragma once

#include "fuzz/folder/review.h"

namespace assay {

struct FolderRun {
  std::filesystem::path folder;
  // Otherwise the run starts afresh, replaces the last such run's progress, and answers for its own findings alone.
  bool resumes = false;
  FuzzSettings settings;
  bool has_seed = false;  // Otherwise it is that of the folder's last campaign with these settings, or a random one.
  CampaignOptions campaign;
  TriageOptions triage;  // Saving is seen to.
  std::function<void(const std::string&)> note;
};

// With no seed and default settings, it resumes the folder's last campaign, whatever its settings. Findings that are
// fixed are left out of the report.
CheckReport run_in_folder(FolderRun run);
// Replays the folder's findings. Those that still fail then stand for their causes.
void adopt_findings(const CampaignFolder& folder, Triage& triage, const std::function<void(const std::string&)>& note);

}  // namespace assay
