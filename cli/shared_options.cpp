// Declares and reads the options that several subcommands take.
#include "cli/shared_options.h"

#include "backend/ir/module.h"
#include "backend/ir/verifier.h"
#include "backend/target/target.h"

namespace assay {

void declare_jobs(Options& options, std::optional<uint64_t>& jobs) {
  options.number("-j,--jobs", jobs, 1, 1024, "Threads (default: one for each processor)");
}

void declare_rules(Options& options, std::vector<std::string>& paths) {
  options.texts("--rules", paths, "A file of generic rules, tried before the built-in ones");
}

std::vector<SourceFile> read_all(SourceStore& store, const std::vector<std::string>& paths) {
  std::vector<SourceFile> files;
  for (const std::string& path : paths) files.push_back(store.read(path));
  return files;
}

std::vector<const Target*> find_targets(const std::vector<std::string>& names) {
  std::vector<std::string_view> wanted(names.begin(), names.end());
  if (wanted.empty()) wanted.assign(target_names().begin(), target_names().end());
  std::vector<const Target*> targets;
  for (const std::string_view name : wanted) {
    if (std::ranges::count(targets, &find_target(name)) == 0) targets.push_back(&find_target(name));
  }
  return targets;
}

const Target& default_target(const Module& module) {
  if (module.target != nullptr) return *module.target;
  const bool narrow =
      std::ranges::any_of(module.functions(), [](const Function* f) { return find_fault(*f, 8).has_value(); });
  return find_target(narrow ? "mips" : "amd64");
}

void log_matches_to_standard_error() { setenv("ASSAYLOG", "stderr", 1); }

}  // namespace assay
