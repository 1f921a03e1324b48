// A watchdog for Z3, whose own time limit counts wall time.
#include "oracle/smt/z3_check.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace assay {

Z3_lbool check_within(Z3_context context, Z3_solver solver, const Budget& budget) {
  if (budget.spent()) return Z3_L_UNDEF;
  const uint64_t most_bytes = Z3_get_estimated_alloc_size() + (uint64_t{budget.megabytes()} << 20);
  const std::jthread watchdog([&](const std::stop_token& finished) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    while (
        !sleeper.wait_for(lock, finished, std::chrono::milliseconds(10), [&] { return finished.stop_requested(); })) {
      if (budget.spent() || Z3_get_estimated_alloc_size() > most_bytes) Z3_solver_interrupt(context, solver);
    }
  });
  return Z3_solver_check(context, solver);
}

}  // namespace assay
