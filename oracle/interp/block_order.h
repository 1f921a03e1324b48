// The order in which the interpreter runs the values of a block that is not yet scheduled.
#pragma once

#include "backend/ir/function.h"

namespace assay {

// Whether the value is a link in the chain of memory, and does not merely pass a memory on.
inline bool replaces_memory(const Function& f, const Value* v) {
  const Structure structure = f.info(v).structure;
  return v->type->gives_memory() && v->memory_arg() != nullptr && structure != Structure::Copy &&
         structure != Structure::Make;
}

// Every value runs as early in the chain of memory as its arguments allow, so a load comes before the store that
// replaces its memory, and whatever a scheduler may put before a call is run before it. Between two stores, nil checks
// come first. It only reads the function, which threads may share.
class BlockOrder {
 public:
  void start(const Function& f);
  std::span<const Value* const> of(const Block& block);  // Without phis. Valid until the next call.

 private:
  static constexpr uint32_t unseen = 0, open = 1, first_rank = 2;

  void visit(const Value* root);

  const Function* function_ = nullptr;
  // By value id: a state, or twice the number of stores that it follows, plus one if it is a store, plus first_rank.
  std::vector<uint32_t> ranks_;
  std::vector<const Value*> stack_, postorder_, order_;
  std::vector<uint32_t> starts_;
};

}  // namespace assay
