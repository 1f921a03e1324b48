// Values in a block are in no order, so each is placed by the number of cuts that it depends on.
#include "backend/passes/cut_blocks.h"

namespace assay {
namespace {

class BlockCutter {
 public:
  BlockCutter(Function& f, std::span<Value* const> cuts) : f_(f) {
    for (const Value* cut : cuts) is_cut_[cut->id] = true;
  }

  void cut(Block* block) {
    uint32_t last = 0;
    for (Value* v : block->values) last = std::max(last, section_of(v));
    const std::span<Block*> sections = f_.scratch.array<Block*>(last + 1, block);
    for (Block*& section : sections.subspan(1)) section = f_.add_block();

    Block* end = sections.back();
    std::swap(block->terminator, end->terminator);
    block->terminator->block = block;
    end->terminator->block = end;
    std::swap(block->likelihood, end->likelihood);
    block->successors.swap(end->successors);
    for (const Edge& edge : end->successors) edge.block->predecessors[edge.index].block = end;
    for (uint32_t i = 0; i < last; ++i) sections[i]->add_edge_to(sections[i + 1]);

    std::erase_if(block->values, [&](Value* v) {
      v->block = sections[section_[v->id]];
      if (v->block != block) v->block->values.push_back(v);
      return v->block != block;
    });
  }

 private:
  static constexpr uint32_t unknown = 0xffffffff;

  uint32_t section_of(Value* root) {
    stack_.push_back(root);
    while (!stack_.empty()) {
      const Value* v = stack_.back();
      const size_t depth = stack_.size();
      uint32_t section = 0;
      if (v->op != Op::Phi && section_[v->id] == unknown) {
        for (Value* arg : v->args()) {
          if (arg->block != v->block) continue;
          if (section_[arg->id] == unknown) stack_.push_back(arg);
          section = std::max(section, section_[arg->id]);
        }
      }
      if (stack_.size() != depth) continue;
      stack_.pop_back();
      if (section_[v->id] == unknown) section_[v->id] = section + is_cut_[v->id];
    }
    return section_[root->id];
  }

  Function& f_;
  std::span<bool> is_cut_ = f_.value_table<bool>();
  std::span<uint32_t> section_ = f_.value_table(unknown);
  ArenaVector<Value*> stack_{&f_.scratch};
};

}  // namespace

void cut_blocks(Function& f, std::span<Value* const> cuts) {
  BlockCutter cutter(f, cuts);
  const std::span<Block*> to_cut = f.block_table<Block*>();
  for (const Value* cut : cuts) to_cut[cut->block->id] = cut->block;
  for (Block* block : to_cut) {
    if (block != nullptr) cutter.cut(block);
  }
}

CountedLoop::CountedLoop(const Builder& before, Value* memory, int64_t step, int64_t limit)
    : body_(before.in(before.block()->split_edge(0))) {
  Function& f = before.function();
  const Builder test = before.in(body_.block()->split_edge(0));
  exit_ = test.block()->split_edge(0);
  const bool wide = f.word_size() == 8;
  const Type word = types::integer(f.word_size(), true);
  memory_ = body_.add(Op::Phi, types::mem, {memory});
  count_ = body_.add(Op::Phi, word, {f.integer_constant(word, 0)});
  Value* next = test.add(wide ? Op::Add64 : Op::Add32, word, {count_, f.integer_constant(word, step)});
  count_->add_arg(next);
  Value* done = test.add(wide ? Op::Eq64 : Op::Eq32, types::bool_, {next, f.integer_constant(word, limit)});
  test.block()->terminator->reset(Op::If, {done});
  test.block()->likelihood = Likelihood::Unlikely;
  test.block()->add_edge_to(body_.block());
}

Builder CountedLoop::finish(Value* memory) const {
  memory_->add_arg(memory);
  return body_.in(exit_);
}

}  // namespace assay
