// A set of small ids that is cleared in constant time and iterated in time proportional to its size.
#pragma once

#include "backend/ir/arena.h"

namespace assay {

class SparseSet {
 public:
  SparseSet(Arena& arena, size_t id_limit)
      : dense_(arena.array<uint32_t>(id_limit)), sparse_(arena.array<uint32_t>(id_limit)) {}

  bool contains(uint32_t id) const { return sparse_[id] < size_ && dense_[sparse_[id]] == id; }

  // Returns whether the id is new.
  bool insert(uint32_t id) {
    if (contains(id)) return false;
    sparse_[id] = size_;
    dense_[size_++] = id;
    return true;
  }

  void erase(uint32_t id) {
    if (!contains(id)) return;
    const uint32_t last = dense_[--size_];
    dense_[sparse_[id]] = last;
    sparse_[last] = sparse_[id];
  }

  uint32_t pop() { return dense_[--size_]; }
  void clear() { size_ = 0; }
  bool empty() const { return size_ == 0; }
  size_t size() const { return size_; }
  const uint32_t* begin() const { return dense_.data(); }
  const uint32_t* end() const { return dense_.data() + size_; }

 private:
  std::span<uint32_t> dense_;
  std::span<uint32_t> sparse_;
  uint32_t size_ = 0;
};

}  // namespace assay
