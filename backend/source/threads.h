// Runs one piece of work on several threads.
#pragma once

#include <functional>

namespace assay {

unsigned default_jobs();  // The processors that this process may use.

// Calls work(0) to work(count - 1), each on its own thread, and waits. If one raises, `stop` is called, and the
// exception is raised again here once all have ended.
void run_threads(unsigned count, const std::function<void(unsigned)>& work, const std::function<void()>& stop = {});

}  // namespace assay
