// Finds and starts other programs, and makes files in memory for their input and output.
#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

class MemoryFile {
 public:
  explicit MemoryFile(std::string_view contents = {});  // Raises InputError.
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile();

  int descriptor() const { return descriptor_; }
  std::string text() const;

 private:
  int descriptor_;
};

std::string find_program(std::string_view name);  // Its path, or empty if it is not on the PATH.

struct ChildSetUp {
  std::vector<std::string> words;      // The first is looked up on the PATH.
  std::vector<std::string> variables;  // Each NAME=value is added to the environment.
  // Descriptors. With none, the input is empty, and the other streams are this process's own.
  std::optional<int> input, output, errors;
  const sigset_t* own_group_mask = nullptr;  // If set, the child leads a process group, and blocks these signals.
};

std::optional<pid_t> start_child(const ChildSetUp& set_up);  // If there is none, errno says why.
bool child_succeeds(pid_t child);                            // Waits for it.

}  // namespace assay
