// Findings that only an engine's own program can show: a death, a hang, a sanitizer's report, or a parser's failure.
#pragma once

#include "fuzz/campaign/tester.h"
#include "fuzz/engines/driver/engine_job.h"
#include "fuzz/folder/folder_files.h"

namespace assay {

// Runs the input alone, in another process. Nothing, if it neither fails nor is known to have killed the target.
std::optional<Suspect> examine_alone(const Death& death, bool has_died, const EngineSettings& settings);

bool is_engine_only(const Finding& finding);
// What must be saved with such a finding, and the command that shows it.
ToolVersions engine_tools(FuzzTarget target);
std::string engine_replay_command(const Finding& finding, const ToolVersions& tools,
                                  const std::vector<std::string>& rule_paths);
bool still_fails_in_engine(const Finding& finding, const ToolVersions& tools,
                           const std::vector<std::string>& rule_paths);  // Raises InputError if it cannot tell.

}  // namespace assay
