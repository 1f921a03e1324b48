// The CPU time of one thread together with the processes that it starts, such as guests and engines.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>

namespace assay {

// For the thread that made it. A process is charged as of the last reading that saw it alive, so read it often.
class CpuMeter {
 public:
  CpuMeter();  // Raises InputError if the kernel does not list a thread's children.

  double seconds();

 private:
  void read_children_of(const std::filesystem::path& thread);

  double start_;
  std::map<pid_t, double> processes_;
};

}  // namespace assay
