// An object that is made on first use, and then read by any thread at the cost of one load.
#pragma once

#include <atomic>
#include <memory>

#include "backend/ir/crash_guard.h"

namespace assay {

template <class T>
class Once {
 public:
  Once() = default;
  ~Once() { delete made_.load(); }

  // `make` returns a unique_ptr. Threads that race may each call it; one result is kept.
  template <class Make>
  const T& get(Make&& make) const {
    const T* made = made_.load(std::memory_order_acquire);
    return made != nullptr ? *made : publish(make);
  }

 private:
  template <class Make>
  [[gnu::noinline]] const T& publish(Make& make) const {
    const Uninterrupted shared_work;  // It may take locks, and is not the work of the pass that happens to ask first.
    std::unique_ptr<T> fresh = make();
    const T* earlier = nullptr;
    return made_.compare_exchange_strong(earlier, fresh.get()) ? *fresh.release() : *earlier;
  }

  mutable std::atomic<const T*> made_ = nullptr;
};

}  // namespace assay
