// Traces each read back to the writes that reach it.
#include "oracle/validate/allocation_flow.h"

#include <fmt/core.h>

namespace assay {
namespace {

[[noreturn]] void fail(const Value* reader, size_t operand, const Block* where) {
  throw CompilerFault(fmt::format("the location of v{} does not hold its value: b{} leaves something else there",
                                  reader->arg(operand)->label, where->label),
                      reader);
}

}  // namespace

ContentFlow::ContentFlow(const Function& f, size_t place_count)
    : f_(f), places_(f.scratch.array<Place>(place_count)), at_end_(f.block_table<Fact>()), work_(&f.scratch) {}

void ContentFlow::write(uint32_t place, Content content) {
  Write*& last = places_[place].last_write;
  if (last == nullptr || last->block != block_) last = f_.scratch.make<Write>(Write{block_, {}, last});
  last->content = content;
}

void ContentFlow::read(uint32_t place, Content content, const Value* reader, size_t operand) {
  auto& [last_write, last_read] = places_[place];
  if (last_write == nullptr || last_write->block != block_) {
    last_read = f_.scratch.make<Read>(Read{block_, false, content, reader, operand, last_read});
  } else if (last_write->content != content) {
    fail(reader, operand, block_);
  }
}

void ContentFlow::read_at_end(const Block* b, uint32_t place, Content content, const Value* reader, size_t operand) {
  const Read*& last = places_[place].last_read;
  last = f_.scratch.make<Read>(Read{b, true, content, reader, operand, last});
}

void ContentFlow::finish() {
  for (const Place& place : places_) {
    if (place.last_read == nullptr) continue;
    for (const Write* w = place.last_write; w != nullptr; w = w->earlier) at_end_[w->block->id] = {&place, w->content};
    for (const Read* r = place.last_read; r != nullptr; r = r->earlier) trace(place, *r);
  }
}

void ContentFlow::trace(const Place& place, const Read& read) {
  const auto require_at_end = [&](const Block* b) {
    Fact& fact = at_end_[b->id];
    if (fact.place != &place) {
      fact = {&place, read.content};
      work_.push_back(b);
    } else if (fact.content != read.content) {
      fail(read.reader, read.operand, b);
    }
  };
  if (read.at_end) {
    require_at_end(read.block);
  } else {
    work_.push_back(read.block);
  }
  while (!work_.empty()) {
    const Block* b = work_.back();
    work_.pop_back();
    if (b == f_.entry()) fail(read.reader, read.operand, b);
    for (const Edge& edge : b->predecessors) require_at_end(edge.block);
  }
}

}  // namespace assay
