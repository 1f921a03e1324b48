// Options that several subcommands take.
#pragma once

#include "backend/source/source.h"
#include "cli/options.h"

namespace assay {

void declare_jobs(Options& options, std::optional<uint64_t>& jobs);
void declare_rules(Options& options, std::vector<std::string>& paths);
std::vector<SourceFile> read_all(SourceStore& store, const std::vector<std::string>& paths);

}  // namespace assay
