// Bump allocation whose storage is reused after a reset.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <span>
#include <vector>

namespace assay {

// Nothing allocated here is destroyed: it must own no memory from elsewhere.
class Arena final : public std::pmr::memory_resource {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() override { reset(); }

  void* allocate_bytes(size_t size) {
    size = (size + 15) & ~size_t{15};
    if (size > static_cast<size_t>(end_ - next_)) grow(size);
    void* result = next_;
    next_ += size;
    return result;
  }

  template <class T, class... Arguments>
  T* make(Arguments&&... arguments) {
    return new (allocate_bytes(sizeof(T))) T(std::forward<Arguments>(arguments)...);
  }

  template <class T>
  std::span<T> array(size_t size, const T& fill = T()) {
    T* data = static_cast<T*>(allocate_bytes(size * sizeof(T)));
    std::uninitialized_fill_n(data, size, fill);
    return {data, size};
  }

  void reset() {
    used_chunks_ = 0;
    next_ = end_ = nullptr;
  }

  void release() {  // Also gives the storage back.
    reset();
    chunks_.clear();
  }

 private:
  struct Chunk {
    std::unique_ptr<std::byte[]> bytes;
    size_t size;
  };

  void grow(size_t size);
  void* do_allocate(size_t size, size_t /*alignment*/) override { return allocate_bytes(std::max<size_t>(size, 1)); }
  void do_deallocate(void*, size_t, size_t) override {}
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::vector<Chunk> chunks_;
  size_t used_chunks_ = 0;
  std::byte* next_ = nullptr;
  std::byte* end_ = nullptr;
};

// Construct it with an arena: ArenaVector<Value*> work(&f.scratch);
template <class T>
using ArenaVector = std::pmr::vector<T>;

}  // namespace assay
