// Runs a user's own command, for a search that asks it the same question many times.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace assay {

struct CommandResult {
  bool succeeded = false;  // It exited with status 0.
  bool timed_out = false;
  std::string output;  // Standard output and standard error together.
};

// words[0] is looked up on the PATH. `variables`, each NAME=value, are added to the environment. The command gets no
// input, and a process group of its own, which is killed when it ends, when its time is up, or when this process is
// interrupted. Raises InputError if it cannot be started. `should_stop` is asked every 20 ms; once it says so, the
// command is sent SIGTERM, and has a few seconds left.
CommandResult run_command(const std::vector<std::string>& words, const std::vector<std::string>& variables,
                          double seconds, const std::function<bool()>& should_stop = {});

inline std::string last_bytes(const std::string& output, size_t count) {
  return output.size() > count ? output.substr(output.size() - count) : output;
}

}  // namespace assay
