// assay check
#include <fmt/core.h>

#include "cli/checking.h"
#include "cli/shared_options.h"
#include "fuzz/campaign/campaign.h"

namespace assay {
namespace {

std::vector<std::string> expand_folders(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    if (!std::filesystem::is_directory(path)) {
      files.push_back(path);
      continue;
    }
    const auto first = std::ssize(files);
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path)) {
      if (entry.path().extension() == ".ssa" && !entry.is_directory()) files.push_back(entry.path());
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
    const FileCheckOptions options{checking_.targets(), checking_.read_rules(), checking_.jobs(),
                                   checking_.count_rules(),
                                   [](const std::string& warning) { fmt::print(stderr, "warning: {}\n", warning); }};
    Triage triage(checking_.triage_options());
    return checking_.finish(check_files(read_all(checking_.store, expand_folders(paths_)), options, triage));
  }

 private:
  Checking checking_;
  std::vector<std::string> paths_;
};

}  // namespace

std::unique_ptr<Command> make_check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace assay
