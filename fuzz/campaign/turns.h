// Makes threads that finish numbered pieces of work in any order report them in order.
#pragma once

#include <condition_variable>
#include <mutex>
#include <set>

namespace assay {

// Pieces are numbered from 0, with no gaps. Only one that has something to report needs to wait.
class Turns {
 public:
  // Returns once every earlier piece is finished, or the work is abandoned.
  void wait_for(uint64_t piece) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return abandoned_ || next_ == piece; });
  }

  void finish(uint64_t piece) {
    const std::scoped_lock lock(mutex_);
    finished_.insert(piece);
    while (finished_.erase(next_) != 0) ++next_;
    changed_.notify_all();
  }

  void abandon() {
    const std::scoped_lock lock(mutex_);
    abandoned_ = true;
    changed_.notify_all();
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::set<uint64_t> finished_;  // Past next_.
  uint64_t next_ = 0;
  bool abandoned_ = false;
};

}  // namespace assay
