// Runs one piece of work on several threads.
#pragma once

#include <functional>

namespace assay {

unsigned default_jobs();  // The processors that this process may use.

// Calls work(0) to work(count - 1), each on its own thread, and waits. If one raises, `stop` is called, and the
// exception is raised again here once all have ended.
void run_threads(unsigned count, const std::function<void(unsigned)>& work, const std::function<void()>& stop = {});

// Calls work(item, thread) for each item below `count`, on at most `jobs` threads, which take `batch` items at a time
// in rising order. If some raise, the earliest's exception is raised again here, and every item before it is done.
void share_out(size_t count, size_t batch, unsigned jobs, const std::function<void(size_t, unsigned)>& work);

}  // namespace assay
