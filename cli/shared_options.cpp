// Declares and reads the options that several subcommands take.
#include "cli/shared_options.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "backend/ir/module.h"
#include "backend/ir/verifier.h"
#include "backend/target/target.h"

namespace assay {

void declare_jobs(Options& options, std::optional<uint64_t>& jobs) {
  options.number("-j,--jobs", jobs, 1, 1024, "Threads (default: one for each processor)");
}

void declare_rules(Options& options, std::vector<std::string>& paths) {
  options.texts("--rules", paths, "A file of generic rules to try first, or an edited copy of a built-in file");
}

void declare_targets(Options& options, std::vector<std::string>& names) {
  options.list("--targets,--target", names, "Targets to check (default: all)");
}

std::vector<std::string> read_targets(const std::vector<std::string>& names) {
  return names == std::vector<std::string>{"all"} ? std::vector<std::string>() : names;
}

void declare_shard(Options& options, std::string& text, const std::string& of_what) {
  options.text("--shard", text, "I/N: take the Ith of N equal parts of the " + of_what + ", counting from 1");
}

Shard read_shard(const std::string& text) {
  if (text.empty()) return {};
  const std::vector<std::string> sides = absl::StrSplit(text, '/');
  uint32_t part = 0;
  uint32_t parts = 0;
  const bool whole = sides.size() == 2 && absl::SimpleAtoi(sides[0], &part) && absl::SimpleAtoi(sides[1], &parts);
  if (!whole || parts == 0 || part > parts) throw InputError("--shard: `" + text + "` is not I/N, with I from 1 to N");
  // Job arrays count from 0 or from 1; either way the N shards are all different.
  return {part % parts, parts};
}

const Target& default_target(const Module& module) {
  if (module.target != nullptr) return *module.target;
  const bool narrow =
      std::ranges::any_of(module.functions(), [](const Function* f) { return find_fault(*f, 8).has_value(); });
  return find_target(narrow ? "mips" : "amd64");
}

void log_matches_to_standard_error() { setenv("ASSAYLOG", "stderr", 1); }

}  // namespace assay
