// What a query may spend. Time is the CPU time of the thread that made the budget, so that a loaded machine changes no
// verdict.
#pragma once

#include <cstddef>
#include <ctime>

namespace assay {

class Budget {
 public:
  static constexpr size_t default_megabytes = 2048;

  explicit Budget(double seconds, size_t megabytes = default_megabytes);

  // Any thread may ask.
  double seconds_left() const;
  bool spent() const { return seconds_left() <= 0; }
  size_t megabytes() const { return megabytes_; }

  // A budget that ends `seconds` from now, or when this one does if that is sooner.
  Budget part(double seconds) const;
  Budget share(double fraction) const { return part(fraction * seconds_left()); }

 private:
  clockid_t clock_{};
  double deadline_;
  size_t megabytes_;
};

// The CPU time that the calling thread has used.
double thread_seconds();

}  // namespace assay
