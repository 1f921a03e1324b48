// assay check
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/checking.h"
#include "cli/shared_options.h"
#include "fuzz/campaign/file_check.h"

namespace assay {
namespace {

// What a guilty pass took and left is there to be read, and need not be a valid program.
bool is_exhibit(const std::filesystem::path& file) {
  return (file.filename() == "before.ssa" || file.filename() == "after.ssa") &&
         std::filesystem::exists(file.parent_path() / "finding.json");
}

std::vector<std::string> expand_folders(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (!std::filesystem::is_directory(path)) {
      files.push_back(path);
      continue;
    }
    const auto first = std::ssize(files);
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
      if (entry.path().extension() == ".ssa" && !entry.is_directory() && !is_exhibit(entry.path()))
        files.push_back(entry.path());
    }
    if (std::ssize(files) == first) throw InputError({path}, "the folder has no .ssa files");
    std::sort(files.begin() + first, files.end());
  }
  return files;
}

class CheckCommand : public Command {
 public:
  void declare(Options& options) override {
    options.texts("FILE", paths_, ".ssa files, or folders of them", true);
    checking_.declare(options);
  }

  Status run() override {
    SourceStore store;
    const FileCheckOptions options{find_targets(checking_.targets()), read_all(store, checking_.rule_paths),
                                   checking_.jobs(), checking_.reporting.count_rules() || !checking_.rule_paths.empty(),
                                   [](const std::string& warning) { fmt::print(stderr, "warning: {}\n", warning); }};
    Triage triage(checking_.triage_options(options.user_rules));
    CheckReport report = check_files(read_all(store, expand_folders(paths_)), options, triage);
    checking_.warn_of_idle_rules(report);
    if (!checking_.reporting.count_rules()) report.rules.clear();
    return checking_.reporting.finish(report);
  }

 private:
  Checking checking_{"assay check"};
  std::vector<std::string> paths_;
};

}  // namespace

std::unique_ptr<Command> make_check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace assay
