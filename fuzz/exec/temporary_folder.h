// A folder for scratch files, which goes when its owner does, even if the process is killed.
#pragma once

#include <cstdio>
#include <string>

namespace assay {

class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::string& name);  // The start of its name. Raises InputError.
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }  // Absolute.

 private:
  std::string path_;
  FILE* sweeper_ = nullptr;
};

}  // namespace assay
