// Writes a temporary file beside the destination, then renames it.
#include "backend/source/output.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "backend/source/source.h"

namespace assay {

void write_file(const std::string& path, std::string_view bytes) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (const fs::path folder = fs::path(path).parent_path(); !folder.empty()) fs::create_directories(folder, error);
  if (error) throw InputError({path}, error.message());
  // A device, a pipe or a link is written through, not replaced.
  const fs::file_status status = fs::symlink_status(path, error);
  const bool in_place = fs::exists(status) && !fs::is_regular_file(status);
  const std::string written = in_place ? path : fmt::format("{}.{}.tmp", path, gettid());
  FILE* file = std::fopen(written.c_str(), "wb");
  if (file == nullptr) throw InputError({path}, std::strerror(errno));
  const bool whole = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  if (std::fclose(file) == 0 && whole && (in_place || std::rename(written.c_str(), path.c_str()) == 0)) return;
  const std::string cause = std::strerror(errno);
  if (!in_place) fs::remove(written, error);
  throw InputError({path}, cause);
}

}  // namespace assay
