// Takes the arena's next chunk, or makes one.
#include "backend/ir/arena.h"

#include <sys/mman.h>

namespace assay {
namespace {

// A pass over a very large function otherwise spends much of its time on page faults and address translation.
void prefer_huge_pages(void* bytes, size_t size) {
  constexpr size_t huge_page = size_t{2} << 20;
  if (std::align(huge_page, huge_page, bytes, size) != nullptr) madvise(bytes, size & -huge_page, MADV_HUGEPAGE);
}

}  // namespace

void Arena::grow(size_t size) {
  // Chunks double up to a bound, so that a small function touches little memory and a large one allocates rarely.
  size = std::max(size, size_t{16384} << std::min<size_t>(used_chunks_, 10));
  if (used_chunks_ == chunks_.size()) chunks_.push_back({nullptr, 0});
  Chunk& chunk = chunks_[used_chunks_++];
  if (chunk.size < size) {
    chunk = {std::make_unique_for_overwrite<std::byte[]>(size), size};
    prefer_huge_pages(chunk.bytes.get(), size);
  }
  next_ = chunk.bytes.get();
  end_ = next_ + chunk.size;
}

}  // namespace assay
