// Starts a command with its output in memory, and waits for it, a signal or a deadline.
#include "fuzz/exec/user_command.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <cstring>

#include "backend/source/child_process.h"
#include "backend/source/source.h"

namespace assay {
namespace {

constexpr double seconds_to_stop = 5;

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
  const MemoryFile output;
  HeldSignals signals;
  const std::optional<pid_t> child = start_child({.words = words,
                                                  .variables = variables,
                                                  .output = output.descriptor(),
                                                  .errors = output.descriptor(),
                                                  .own_group_mask = &signals.before});
  if (!child) throw InputError(fmt::format("cannot run {}: {}", words[0], std::strerror(errno)));

  const bool ended = signals.wait_for(*child, seconds, should_stop);
  kill(-*child, SIGKILL);
  return {child_succeeds(*child), !ended, output.text()};
}

}  // namespace assay
