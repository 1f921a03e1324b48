// Decides whether places (registers, stack slots, the flags) hold what is claimed of them, on every path.
#pragma once

#include "backend/ir/function.h"

namespace assay {

// What a place holds. Equal contents are equal bits.
struct Content {
  uint64_t identity = 0;  // 0 for junk.
  int64_t bytes = 0;      // As stored in a slot; 0 in a register.

  bool operator==(const Content&) const = default;
};

// Reads and writes are given block by block, in order. A read of a place that its block has not written is traced back
// through the predecessors, one place at a time, so the cost is that of the live ranges and not blocks times places.
//
// An earlier instance of a value defined in a loop cannot pass for the latest: tracing it would cross the definition,
// and then reach the entry along the path of the first iteration.
class ContentFlow {
 public:
  ContentFlow(const Function& f, size_t place_count);

  void enter(const Block* b) { block_ = b; }
  void write(uint32_t place, Content content);
  // Operand `operand` of `reader` is in the place. These and finish() raise CompilerFault.
  void read(uint32_t place, Content content, const Value* reader, size_t operand);
  // The same, at the end of a block that may not have been entered yet.
  void read_at_end(const Block* b, uint32_t place, Content content, const Value* reader, size_t operand);
  void finish();

 private:
  struct Write {
    const Block* block;
    Content content;
    const Write* earlier;
  };
  struct Read {
    const Block* block;
    bool at_end;  // Otherwise at the start.
    Content content;
    const Value* reader;
    size_t operand;
    const Read* earlier;
  };
  struct Place {
    Write* last_write = nullptr;  // One for each block that writes it.
    const Read* last_read = nullptr;
  };
  // What a place is known to hold at the end of a block, or has been required to.
  struct Fact {
    const Place* place = nullptr;
    Content content;
  };

  void trace(const Place& place, const Read& read);

  const Function& f_;
  const Block* block_ = nullptr;
  std::span<Place> places_;
  std::span<Fact> at_end_;
  ArenaVector<const Block*> work_;
};

}  // namespace assay
