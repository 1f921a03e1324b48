// Wraps memfd_create and posix_spawn.
#include "backend/source/child_process.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "backend/source/source.h"

namespace assay {
namespace {

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::vector<std::string>& variables) {
  std::vector<std::string> all = variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
    if (std::ranges::none_of(variables, [&](const std::string& v) { return v.starts_with(name); }))
      all.emplace_back(*entry);
  }
  return all;
}

// If a standard stream is closed, a new file would take its number, and be lost when the child's streams are set.
int above_standard_streams(int descriptor) {
  if (descriptor < 0 || descriptor > STDERR_FILENO) return descriptor;
  const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(descriptor);
  return moved;
}

}  // namespace

MemoryFile::MemoryFile(std::string_view contents)
    : descriptor_(above_standard_streams(memfd_create("assay", MFD_CLOEXEC))) {
  if (pwrite(descriptor_, contents.data(), contents.size(), 0) == std::ssize(contents) &&
      fcntl(descriptor_, F_SETFL, O_APPEND) == 0) {
    return;
  }
  close(descriptor_);
  throw InputError("cannot make a file in memory for another program");
}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::string MemoryFile::text() const {
  return std::string(SourceStore().read(fmt::format("/proc/self/fd/{}", descriptor_)).text);
}

std::string find_program(std::string_view name) {
  const char* folders = std::getenv("PATH");
  for (const absl::string_view folder : absl::StrSplit(folders != nullptr ? folders : "/usr/local/bin:/usr/bin", ':')) {
    std::string path = fmt::format("{}/{}", std::string(folder), name);
    if (access(path.c_str(), X_OK) == 0) return path;
  }
  return {};
}

std::optional<pid_t> start_child(const ChildSetUp& set_up) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (!set_up.input) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  int stream = STDIN_FILENO;
  for (const std::optional<int> descriptor : {set_up.input, set_up.output, set_up.errors}) {
    if (descriptor) posix_spawn_file_actions_adddup2(&actions, *descriptor, stream);
    ++stream;
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (set_up.own_group_mask != nullptr) {
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, set_up.own_group_mask);
  }
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, set_up.words[0].c_str(), &actions, &attributes, pointers_to(set_up.words).data(),
                   pointers_to(environment_with(set_up.variables)).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  return error == 0 ? std::optional(child) : std::nullopt;
}

bool child_succeeds(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return false;
  }
  return status == 0;
}

}  // namespace assay
