// Declares and reads the options that several subcommands take.
#include "cli/shared_options.h"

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

}  // namespace assay
