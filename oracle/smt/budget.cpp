// Budgets, measured on a thread's CPU clock.
#include "oracle/smt/budget.h"

#include <pthread.h>

#include <algorithm>

namespace assay {
namespace {

double seconds_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

}  // namespace

double thread_seconds() { return seconds_on(CLOCK_THREAD_CPUTIME_ID); }

Budget::Budget(double seconds, size_t megabytes) : deadline_(thread_seconds() + seconds), megabytes_(megabytes) {
  pthread_getcpuclockid(pthread_self(), &clock_);
}

double Budget::seconds_left() const { return deadline_ - seconds_on(clock_); }

Budget Budget::part(double seconds) const {
  Budget part = *this;
  part.deadline_ = std::min(deadline_, seconds_on(clock_) + seconds);
  return part;
}

}  // namespace assay
