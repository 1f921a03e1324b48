// Walks the tree of processes in /proc, and reads each one's clock.
#include "fuzz/mutate/cpu_meter.h"

#include <ctime>
#include <fstream>

#include "backend/source/source.h"
#include "oracle/smt/budget.h"

namespace assay {
namespace {

constexpr std::string_view this_thread = "/proc/thread-self";

}  // namespace

CpuMeter::CpuMeter() : start_(thread_seconds()) {
  if (!std::ifstream(std::filesystem::path(this_thread) / "children"))
    throw InputError("cannot measure the CPU time of guests: the kernel has no /proc/thread-self/children");
}

double CpuMeter::seconds() {
  read_children_of(this_thread);
  double total = thread_seconds() - start_;
  for (const auto& [process, used] : processes_) total += used;
  return total;
}

// Any of them may end meanwhile.
void CpuMeter::read_children_of(const std::filesystem::path& thread) {
  std::ifstream children(thread / "children");
  for (pid_t child = 0; children >> child;) {
    clockid_t clock{};
    timespec used{};
    if (clock_getcpuclockid(child, &clock) != 0 || clock_gettime(clock, &used) != 0) continue;
    processes_[child] = static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) * 1e-9;
    std::error_code gone;
    for (std::filesystem::directory_iterator task("/proc/" + std::to_string(child) + "/task", gone), end;
         !gone && task != end; task.increment(gone)) {
      read_children_of(task->path());
    }
  }
}

}  // namespace assay
