// Takes the arena's next chunk, or makes one.
#include "backend/ir/arena.h"

namespace assay {

void Arena::grow(size_t size) {
  // Chunks double up to a bound, so that a small function touches little memory and a large one allocates rarely.
  size = std::max(size, size_t{16384} << std::min<size_t>(used_chunks_, 8));
  if (used_chunks_ == chunks_.size()) chunks_.push_back({nullptr, 0});
  Chunk& chunk = chunks_[used_chunks_++];
  if (chunk.size < size) chunk = {std::make_unique_for_overwrite<std::byte[]>(size), size};
  next_ = chunk.bytes.get();
  end_ = next_ + chunk.size;
}

}  // namespace assay
