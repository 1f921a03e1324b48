// Starts and joins threads.
#include "backend/source/threads.h"

#include <sched.h>

#include <thread>
#include <vector>

namespace assay {

unsigned default_jobs() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void run_threads(unsigned count, const std::function<void(unsigned)>& work, const std::function<void()>& stop) {
  std::vector<std::exception_ptr> errors(count);
  const auto guarded = [&](unsigned index) {
    try {
      work(index);
    } catch (...) {
      errors[index] = std::current_exception();
      if (stop) stop();
    }
  };
  {
    std::vector<std::jthread> threads;
    for (unsigned index = 1; index < count; ++index) threads.emplace_back(guarded, index);
    if (count != 0) guarded(0);
  }
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace assay
