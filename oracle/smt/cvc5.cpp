// Starts cvc5 with limits on its CPU time and memory.
#include "oracle/smt/cvc5.h"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <sstream>

namespace assay {
namespace {

class MemoryFile {
 public:
  MemoryFile() : descriptor(memfd_create("cvc5", MFD_CLOEXEC)) {}
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor); }

  const int descriptor;
};

}  // namespace

std::string find_cvc5() {
  const char* path = std::getenv("PATH");
  std::istringstream folders(path == nullptr ? "" : path);
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (std::string program = folder + "/cvc5"; access(program.c_str(), X_OK) == 0) return program;
  }
  return {};
}

bool cvc5_refutes(const std::string& program, std::string_view smtlib, bool as_integers, const Budget& budget) {
  const double seconds = std::round(budget.seconds_left());
  if (seconds < 1) return false;
  const MemoryFile input, output;
  if (pwrite(input.descriptor, smtlib.data(), smtlib.size(), 0) != std::ssize(smtlib)) return false;

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input.descriptor, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output.descriptor, STDERR_FILENO);
  const std::array<const char*, 5> arguments{program.c_str(), "--lang=smt2", "--quiet",
                                             as_integers ? "--solve-bv-as-int=sum" : nullptr, nullptr};
  pid_t child = 0;
  const int error =
      posix_spawn(&child, program.c_str(), &actions, nullptr, const_cast<char**>(arguments.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return false;

  const auto limit = [&](auto resource, rlim_t most) {
    const rlimit both{most, most};
    prlimit(child, resource, &both, nullptr);
  };
  limit(RLIMIT_CORE, 0);
  limit(RLIMIT_CPU, static_cast<rlim_t>(seconds));
  limit(RLIMIT_DATA, rlim_t{budget.megabytes()} << 20);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;

  std::array<char, 16> answer{};
  const ssize_t length = pread(output.descriptor, answer.data(), answer.size(), 0);
  return status == 0 && length > 0 && std::string_view(answer.data(), length) == "unsat\n";
}

}  // namespace assay
