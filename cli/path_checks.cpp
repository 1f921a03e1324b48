// Foresees what writing to each output would do, since a job may run for hours before it tries.
#include "cli/path_checks.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "backend/source/source.h"

namespace assay {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const GivenPath& given, std::string_view cause) {
  throw InputError({given.path}, fmt::format("{} (given to {})", cause, given.option));
}

fs::file_status status_of(const fs::path& path) {
  std::error_code absent;
  return fs::status(path, absent);
}

// The folders that are missing will be made inside the nearest one that is there.
void check_folder(const GivenPath& given, fs::path folder) {
  while (!fs::exists(status_of(folder)) && folder.has_relative_path()) folder = folder.parent_path();
  if (!fs::is_directory(status_of(folder))) refuse(given, std::strerror(ENOTDIR));
  if (access(folder.c_str(), W_OK | X_OK) != 0) refuse(given, std::strerror(errno));
}

void check_file(const GivenPath& given) {
  const fs::path path = fs::absolute(given.path);
  const fs::file_status status = status_of(path);
  if (fs::is_directory(status) || !path.has_filename()) refuse(given, std::strerror(EISDIR));
  if (!fs::exists(status)) return check_folder(given, path.parent_path());
  // A device or a pipe is written through, but a file is replaced, which its own permissions would not stop.
  if (!fs::is_regular_file(status)) return;
  if ((status.permissions() & fs::perms::owner_write) == fs::perms::none) refuse(given, "the file is read-only");
  if (!fs::is_symlink(path)) check_folder(given, path.parent_path());
}

// Any number of streams may go to one device.
bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  if (fs::exists(status_of(a))) return fs::is_regular_file(status_of(a)) && fs::equivalent(a, b, absent);
  return fs::weakly_canonical(fs::absolute(a), absent) == fs::weakly_canonical(fs::absolute(b), absent) && !absent;
}

void check_losses(const GivenPath& output, std::span<const GivenPath> paths) {
  for (const GivenPath& other : paths) {
    if (&other == &output || other.use == PathUse::Folder || !is_same_file(output.path, other.path)) continue;
    if (other.use != PathUse::Input) refuse(output, fmt::format("{} writes this file too", other.option));
    const bool is_in_place = output.use == PathUse::Case && !other.option.starts_with('-');
    if (!is_in_place) refuse(output, "this would overwrite the input");
  }
  // As in `assay check --html *.ssa`, where the option takes the first of the inputs for its own.
  const fs::path extension = fs::path(output.path).extension();
  const bool is_source =
      extension == ".rules" || extension == ".go" || (extension == ".ssa" && output.use != PathUse::Case);
  if (is_source && fs::is_regular_file(status_of(output.path))) refuse(output, "this would overwrite a source file");
}

}  // namespace

void check_paths(std::span<const GivenPath> paths) {
  for (const GivenPath& given : paths) {
    if (given.use == PathUse::Input) continue;
    if (given.use == PathUse::Folder) {
      check_folder(given, fs::absolute(given.path));
      continue;
    }
    if (given.path == "-") refuse(given, "standard output is called /dev/stdout");
    check_file(given);
    check_losses(given, paths);
  }
}

}  // namespace assay
