// Makes room for control flow in the middle of a block's memory chain.
#pragma once

#include "backend/passes/builder.h"

namespace assay {

// Each of `cuts` is a value that takes memory and gives memory. It gets a new block, whose one predecessor is a Plain
// block. What depends on it goes into or after that block, and everything else stays before. Linear time.
void cut_blocks(Function& f, std::span<Value* const> cuts);

// A loop, still to be given its body, that counts bytes from 0 in equal steps.
class CountedLoop {
 public:
  // `before` is a Plain block, and the loop goes on its edge. `limit` is a positive multiple of `step`.
  CountedLoop(const Builder& before, Value* memory, int64_t step, int64_t limit);

  // A Plain block, whose edge may be given more control flow in turn.
  const Builder& body() const { return body_; }
  Value* memory() const { return memory_; }  // At the top of the body.
  // `pointer` plus the count.
  Value* advance(Value* pointer) const { return body_.add(Op::AddPtr, types::unsafe_pointer, {pointer, count_}); }
  // Takes the memory at the bottom of the body, which is also that after the loop. Gives the Plain block that follows.
  Builder finish(Value* memory) const;

 private:
  Builder body_;
  Block* exit_;
  Value* memory_;
  Value* count_;
};

}  // namespace assay
