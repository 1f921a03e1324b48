// Orders the values of an unscheduled block: a depth-first walk, then a counting sort by place in the memory chain.
#include "oracle/interp/block_order.h"

namespace assay {

void BlockOrder::start(const Function& f) {
  function_ = &f;
  ranks_.assign(f.value_limit(), unseen);
}

void BlockOrder::visit(const Value* root) {
  if (ranks_[root->id] != unseen || root->op == Op::Phi) return;
  ranks_[root->id] = open;
  stack_.push_back(root);
  while (!stack_.empty()) {
    const Value* v = stack_.back();
    uint32_t rank = first_rank;
    const size_t depth = stack_.size();
    for (const Value* argument : v->args()) {
      if (argument->block != v->block || argument->op == Op::Phi) continue;
      const uint32_t before = ranks_[argument->id];
      if (before == unseen) {
        stack_.push_back(argument);
      } else {
        rank = std::max(rank, (before + 1) & ~1U);
      }
    }
    if (stack_.size() != depth) {
      ranks_[v->id] = open;
      continue;
    }
    stack_.pop_back();
    if (ranks_[v->id] >= first_rank) continue;
    ranks_[v->id] = rank + replaces_memory(*function_, v);
    postorder_.push_back(v);
  }
}

std::span<const Value* const> BlockOrder::of(const Block& block) {
  postorder_.clear();
  for (const Value* v : block.values) {
    if (v->op == Op::NilCheck) visit(v);
  }
  for (const Value* v : block.values) visit(v);

  starts_.assign(2 * postorder_.size() + first_rank + 2, 0);
  for (const Value* v : postorder_) ++starts_[ranks_[v->id] + 1];
  for (size_t i = 1; i < starts_.size(); ++i) starts_[i] += starts_[i - 1];
  order_.resize(postorder_.size());
  for (const Value* v : postorder_) order_[starts_[ranks_[v->id]]++] = v;
  return order_;
}

}  // namespace assay
