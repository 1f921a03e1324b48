// Starts and joins threads.
#include "backend/source/threads.h"

#include <sched.h>

#include <atomic>
#include <map>
#include <mutex>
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

void share_out(size_t count, size_t batch, unsigned jobs, const std::function<void(size_t, unsigned)>& work) {
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  std::map<size_t, std::exception_ptr> errors;
  run_threads(std::min<size_t>(jobs, (count + batch - 1) / batch), [&](unsigned thread) {
    size_t item = 0;
    try {
      while ((item = next.fetch_add(batch)) < count) {
        for (const size_t end = std::min(item + batch, count); item < end; ++item) work(item, thread);
      }
    } catch (...) {
      next = count;
      const std::scoped_lock lock(mutex);
      errors[item] = std::current_exception();
    }
  });
  if (!errors.empty()) std::rethrow_exception(errors.begin()->second);
}

}  // namespace assay
