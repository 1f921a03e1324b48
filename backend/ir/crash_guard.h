// Turns a crash, an endless loop or runaway allocation in one step of the compiler into a CompilerFault.
#pragma once

#include <atomic>
#include <cstddef>
#include <string_view>

namespace assay {

class Function;

// From now on, guarded steps are also watched for signals, CPU time and allocation. This does nothing in a program that
// has a sanitizer, a fuzzing engine or handlers of its own: those want the crash for themselves.
void recover_from_crashes();

// Runs a step on `f`, whose size sets the limits. An exception other than InputError becomes a CompilerFault, and so
// does whatever recover_from_crashes watches for. After a signal the step's destructors have not run, so it must keep
// nothing that the next run does not reset.
void run_guarded(std::string_view step, const Function& f, void (*work)(const void*), const void* argument);

template <class Work>
void run_guarded(std::string_view step, const Function& f, const Work& work) {
  run_guarded(step, f, [](const void* erased) { (*static_cast<const Work*>(erased))(); }, &work);
}

// For a program's operator new. Raises std::bad_alloc once the running step has had more than its share.
void charge_allocation(size_t bytes);

// While one exists, the running step is neither abandoned nor charged. For code that holds a lock, or that builds what
// later steps share.
class Uninterrupted {
 public:
  Uninterrupted() {
    ++depth_;
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    --depth_;
  }

  static bool is_active() { return depth_ != 0; }

 private:
  static constinit inline thread_local int depth_ = 0;
};

}  // namespace assay
