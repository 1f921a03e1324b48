// Moves values down the dominator tree toward their uses, so that they hold a register for less time and run only on
// the paths that need them. A value is placed once all its users are, so one visit each is enough.
#include "backend/passes/pass.h"
#include "backend/passes/value_kinds.h"

namespace assay {
namespace {

class Tightener {
 public:
  Tightener(Function& f, Shuffle& shuffle)
      : f_(f),
        shuffle_(shuffle),
        dominators_(f.dominators()),
        loops_(f.loops()),
        values_(f.value_table<Placement>()),
        blocks_(f.block_table<BlockMemory>()),
        placed_(&f.scratch),
        moved_(&f.scratch) {}

  void run() {
    find_stores();
    placed_.reserve(f_.value_limit());
    f_.for_each_value([&](Value* v) {
      if (v != v->block->terminator && can_move(v)) {
        values_[v->id].unplaced_uses = v->uses;
      } else {
        placed_.push_back(v);
      }
    });
    while (!placed_.empty()) {
      const Value* v = placed_.back();
      placed_.pop_back();
      for (size_t i = 0; i < v->arg_count(); ++i) {
        note_use(v->arg(i), v->op == Op::Phi ? v->block->predecessor(i) : v->block);
      }
    }
    if (moved_.empty()) return;
    for (Block* b : f_.blocks) std::erase_if(b->values, [&](const Value* v) { return v->block != b; });
    for (auto v = moved_.rbegin(); v != moved_.rend(); ++v) (*v)->block->values.push_back(*v);
  }

 private:
  // A value that would have to be lifted out of more loops than this stays where it is.
  static constexpr int max_loops_left = 8;

  struct Placement {
    Block* uses_dominator = nullptr;
    int32_t unplaced_uses = 0;  // 0 for a value that stays.
    bool replaced_in_own_block = false;
  };
  struct BlockMemory {
    bool has_store = false;
    // Up to this depth in the dominator tree, the block is reached by one path that stores nothing after its start.
    uint32_t quiet_depth = 0;
  };

  void find_stores() {
    for (const Block* b : dominators_.preorder()) {
      BlockMemory& memory = blocks_[b->id];
      memory.quiet_depth = dominators_.depth(b);
      if (b->predecessors.size() == 1) {
        const BlockMemory& before = blocks_[b->predecessor()->id];
        memory.quiet_depth = before.has_store ? memory.quiet_depth - 1 : before.quiet_depth;
      }
      for (const Value* v : b->values) {
        // A phi gives the memory a new name, even in a block that has lost all its predecessors but one.
        if (v->op == Op::Phi && v->type->is_memory()) memory.quiet_depth = dominators_.depth(b);
        if (!replaces_memory(v)) continue;
        memory.has_store = true;
        if (v->memory_arg()->block == b) values_[v->memory_arg()->id].replaced_in_own_block = true;
      }
    }
  }

  bool is_last_memory_of(const Value* memory, const Block* b) const {
    return !blocks_[b->id].has_store || (memory->block == b && !values_[memory->id].replaced_in_own_block);
  }

  bool can_move(const Value* v) const {
    const OpInfo& info = f_.info(v);
    if (v->uses == 0 || info.pseudo || info.has_effect) return false;
    if (v->memory_arg() != nullptr && !is_last_memory_of(v->memory_arg(), v->block)) return false;
    if (v->type->is_flags()) return true;  // It would be computed again at its users anyway.
    if (!needs_register(v)) return false;
    // Without a true loop nest, only what costs nothing to repeat may move.
    if (loops_.irreducible()) return can_rematerialize(info, v);
    return (count_held_arguments(f_, v) < 2) != shuffle_.overrules();
  }

  void note_use(Value* v, Block* user) {
    Placement& placement = values_[v->id];
    if (placement.unplaced_uses == 0) return;
    Block*& dominator = placement.uses_dominator;
    dominator = dominator == nullptr || dominator == user ? user : dominators_.common_dominator(dominator, user);
    if (--placement.unplaced_uses != 0) return;
    if (Block* target = choose_block(v, dominator); target != v->block) {
      v->block = target;
      moved_.push_back(v);
    }
    placed_.push_back(v);
  }

  Block* choose_block(const Value* v, Block* target) const {
    // A constant or a symbol's address may also rise: ahead of the loop, it can get a register for every iteration.
    const bool is_constant = can_rematerialize(f_.info(v), v);
    const Loop* home = is_constant ? nullptr : loops_.loop_of(v->block);
    for (int left = 0; !v->type->is_flags(); ++left) {
      const Loop* loop = loops_.loop_of(target);
      if (loop == nullptr || loop->contains(home)) break;
      if (left == max_loops_left) return v->block;
      target = dominators_.parent(loop->header);
    }
    if (v->memory_arg() != nullptr && blocks_[target->id].quiet_depth > dominators_.depth(v->block)) return v->block;
    return target;
  }

  Function& f_;
  Shuffle& shuffle_;
  const DominatorTree& dominators_;
  const LoopNest& loops_;
  std::span<Placement> values_;
  std::span<BlockMemory> blocks_;
  ArenaVector<const Value*> placed_;  // Those whose uses of their arguments are still to be noted.
  ArenaVector<Value*> moved_;
};

}  // namespace

void tighten(Function& f, PassContext& context) {
  if (f.blocks.size() == 1) return;
  if (f.postorder().size() != f.blocks.size()) eliminate_dead_code(f);
  Tightener(f, context.shuffle).run();
}

}  // namespace assay
