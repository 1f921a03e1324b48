// Makes the folder, and a shell that removes it once the far end of its input is closed.
#include "fuzz/exec/temporary_folder.h"

#include <filesystem>

#include "backend/source/source.h"

namespace assay {

TemporaryFolder::TemporaryFolder(const std::string& name) {
  std::error_code error;
  const std::filesystem::path parent = std::filesystem::temp_directory_path(error);
  if (error) throw InputError("there is no folder for temporary files: " + error.message());
  path_ = std::filesystem::absolute(parent) / (name + "-XXXXXX");
  if (mkdtemp(path_.data()) == nullptr) throw InputError({path_}, "cannot make this folder");
  // The path is data on its input, and never part of the command.
  sweeper_ = popen(R"sh(trap '' HUP INT TERM; exec >/dev/null 2>&1; rm -rf -- "$(cat)")sh", "we");
  if (sweeper_ == nullptr) return;
  std::fputs(path_.c_str(), sweeper_);
  std::fflush(sweeper_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
  if (sweeper_ != nullptr) pclose(sweeper_);
}

}  // namespace assay
