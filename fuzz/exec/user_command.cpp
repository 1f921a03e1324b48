// Starts a command with its output in memory, and waits for it, a signal or a deadline.
#include "fuzz/exec/user_command.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <memory>

#include "backend/source/source.h"

namespace assay {
namespace {

constexpr double seconds_to_stop = 5;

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

// While it lives, the end of a child and an interruption are waited for instead of delivered.
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held_);
    for (const int signal : {SIGCHLD, SIGINT, SIGTERM}) sigaddset(&held_, signal);
    pthread_sigmask(SIG_BLOCK, &held_, &before);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() {
    if (interruption_ != 0) raise(interruption_);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  // Returns whether the child ended first. It is left to be reaped, so its group's id cannot be reused meanwhile.
  bool wait_for(pid_t child, double seconds, std::function<bool()> should_stop) {
    const auto start = std::chrono::steady_clock::now();
    while (interruption_ == 0) {
      siginfo_t ended{};
      if (waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0) return true;
      const double elapsed = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      if (elapsed >= seconds) break;
      if (should_stop && should_stop()) {
        kill(child, SIGTERM);
        should_stop = nullptr;
        seconds = std::min(seconds, elapsed + seconds_to_stop);
      }
      const timespec pause{0, 20'000'000};
      const int signal = sigtimedwait(&held_, nullptr, &pause);
      if (signal == SIGINT || signal == SIGTERM) interruption_ = signal;
    }
    return false;
  }

  sigset_t before;

 private:
  sigset_t held_;
  int interruption_ = 0;
};

}  // namespace

CommandResult run_command(const std::vector<std::string>& words, const std::vector<std::string>& variables,
                          double seconds, const std::function<bool()>& should_stop) {
  const std::unique_ptr<FILE, int (*)(FILE*)> output(fdopen(memfd_create("output", MFD_CLOEXEC), "a+"), std::fclose);
  if (!output) throw InputError("cannot make a file in memory for the command's output");
  const int descriptor = fileno(output.get());
  HeldSignals signals;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_adddup2(&actions, descriptor, stream);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &signals.before);
  pid_t child = 0;
  const int error = posix_spawnp(&child, words[0].c_str(), &actions, &attributes, pointers_to(words).data(),
                                 pointers_to(environment_with(variables)).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw InputError(fmt::format("cannot run {}: {}", words[0], std::strerror(error)));

  const bool ended = signals.wait_for(child, seconds, should_stop);
  kill(-child, SIGKILL);
  int status = 0;
  const bool succeeded = waitpid(child, &status, 0) == child && status == 0;
  return {succeeded, !ended, std::string(SourceStore().read(fmt::format("/proc/self/fd/{}", descriptor)).text)};
}

}  // namespace assay
