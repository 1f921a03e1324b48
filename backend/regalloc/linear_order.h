// A function's blocks as one line of numbered points, and the stretches of that line that repeat.
#pragma once

#include <limits>

#include "backend/ir/function.h"

namespace assay {

// Each block has a point for its start, one for each value, and one for its terminator. The first is 1.
using Point = uint32_t;
inline constexpr Point no_point = std::numeric_limits<Point>::max();

// From the target of a backward edge to its source. Regions that would overlap are stretched until they nest. Where
// blocks are well laid out a region is a loop, but what is said of regions holds for any order and any graph.
struct Region {
  Point start = 0;
  Point end = 0;
  uint32_t first_block = 0;  // An index into Function::blocks.
  uint32_t index = 0;
  uint32_t depth = 1;
  uint32_t height = 1;  // 1 if there is no region inside it.
  Region* outer = nullptr;
  Region* jump = nullptr;  // A region around it, chosen so that any is a logarithmic number of steps away.

  bool contains(Point point) const { return start <= point && point <= end; }
};

struct BlockPlace {
  Point start = 0;
  Point end = 0;             // The terminator's.
  Region* region = nullptr;  // The innermost, or null.
  bool cold = false;         // It panics, or only unlikely branches lead to it.

  uint32_t depth() const { return region != nullptr ? region->depth : 0; }
};

class LinearOrder {
 public:
  explicit LinearOrder(const Function& f);

  const BlockPlace& operator[](const Block* b) const { return places_[b->id]; }
  bool starts_region(const Block* b) const {
    return (*this)[b].region != nullptr && (*this)[b].region->start == (*this)[b].start;
  }
  Point point_limit() const { return point_limit_; }
  uint32_t region_count() const { return region_count_; }

  // The last point at which something that is written at `first`, and last read at `last` in block `reader`, may still
  // be needed. The write must dominate the reads, and dominators must come first in the order.
  Point last_needed(Point first, Point last, const Block* reader) const;

 private:
  void find_regions(const Function& f);
  void nest_regions(const Function& f);
  bool is_cold(const Block* b) const;

  std::span<BlockPlace> places_;
  Point point_limit_ = 1;
  uint32_t region_count_ = 0;
};

}  // namespace assay
