// Options that several subcommands take.
#pragma once

#include "backend/source/source.h"
#include "cli/options.h"

namespace assay {

class Module;
struct Target;

void declare_jobs(Options& options, std::optional<uint64_t>& jobs);
void declare_rules(Options& options, std::vector<std::string>& paths);
std::vector<SourceFile> read_all(SourceStore& store, const std::vector<std::string>& paths);
std::vector<const Target*> find_targets(const std::vector<std::string>& names);  // All, unless some are named.
// For interpreting the module: its own, or else one with 64-bit words, unless it is well typed only with 32.
const Target& default_target(const Module& module);
// For a command whose standard output is for a program to read. To be called before any thread starts.
void log_matches_to_standard_error();

}  // namespace assay
