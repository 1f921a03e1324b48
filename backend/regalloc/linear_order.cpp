// Numbers the points, and finds the regions and the cold blocks.
#include "backend/regalloc/linear_order.h"

namespace assay {

LinearOrder::LinearOrder(const Function& f) : places_(f.block_table<BlockPlace>()) {
  for (const Block* b : f.blocks) {
    BlockPlace& place = places_[b->id];
    place.start = point_limit_;
    place.end = place.start + b->values.size() + 1;
    point_limit_ = place.end + 1;
  }
  find_regions(f);
  if (region_count_ != 0) nest_regions(f);
  for (const Block* b : f.blocks) places_[b->id].cold = is_cold(b);
}

// Going backward, each new region takes in those that start inside it.
void LinearOrder::find_regions(const Function& f) {
  ArenaVector<Region*> outermost(&f.scratch);
  for (size_t i = f.blocks.size(); i-- > 0;) {
    BlockPlace& place = places_[f.blocks[i]->id];
    Point end = 0;
    for (const Edge& edge : f.blocks[i]->predecessors) end = std::max(end, places_[edge.block->id].end);
    if (end < place.start) continue;

    Region* region = f.scratch.make<Region>(
        Region{.start = place.start, .end = end, .first_block = static_cast<uint32_t>(i), .index = region_count_++});
    for (; !outermost.empty() && outermost.back()->start <= region->end; outermost.pop_back()) {
      Region* inner = outermost.back();
      inner->outer = region;
      region->end = std::max(region->end, inner->end);
      region->height = std::max(region->height, inner->height + 1);
    }
    outermost.push_back(region);
    place.region = region;
  }
}

void LinearOrder::nest_regions(const Function& f) {
  Region* current = nullptr;
  for (const Block* b : f.blocks) {
    BlockPlace& place = places_[b->id];
    while (current != nullptr && current->end < place.start) current = current->outer;
    if (Region* region = place.region) {
      region->jump = region;
      if (current != nullptr) {
        const Region* far = current->jump;
        region->depth = current->depth + 1;
        region->jump = current->depth - far->depth == far->depth - far->jump->depth ? far->jump : current;
      }
      current = region;
    }
    place.region = current;
  }
}

bool LinearOrder::is_cold(const Block* b) const {
  if (b->predecessors.empty() || starts_region(b)) return false;
  return b->kind() == Op::Exit || std::ranges::all_of(b->predecessors, [&](const Edge& edge) {
           const BlockPlace& from = places_[edge.block->id];
           // A loop's exit is unlikely in each iteration, but is taken in the end.
           const bool exits = from.region != nullptr && !from.region->contains(places_[b->id].start);
           const Likelihood against = edge.index == 0 ? Likelihood::Unlikely : Likelihood::Likely;
           return from.cold || (edge.block->likelihood == against && !exits);
         });
}

// A path from beyond `last` back to a read takes a backward edge, whose target the write dominates. So it stays inside
// the outermost region that holds `last` and starts after `first`.
Point LinearOrder::last_needed(Point first, Point last, const Block* reader) const {
  const Region* region = (*this)[reader].region;
  if (region == nullptr || region->start <= first) return last;
  while (region->outer != nullptr && region->outer->start > first) {
    region = region->jump->start > first ? region->jump : region->outer;
  }
  return region->end;
}

}  // namespace assay
