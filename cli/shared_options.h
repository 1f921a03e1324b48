// Options that several subcommands take.
#pragma once

#include "backend/source/source.h"
#include "cli/options.h"
#include "fuzz/campaign/settings.h"

namespace assay {

class Module;
struct Target;

void declare_jobs(Options& options, std::optional<uint64_t>& jobs);
void declare_rules(Options& options, std::vector<std::string>& paths);
void declare_targets(Options& options, std::vector<std::string>& names);
std::vector<std::string> read_targets(const std::vector<std::string>& names);  // None for `all`.
void declare_shard(Options& options, std::string& text, const std::string& of_what);
Shard read_shard(const std::string& text);
// For interpreting the module: its own, or else one with 64-bit words, unless it is well typed only with 32.
const Target& default_target(const Module& module);
// For a command whose standard output is for a program to read. To be called before any thread starts.
void log_matches_to_standard_error();

}  // namespace assay
