// Decides whether, and where, a result may use an older memory.
#include "backend/rewrite/older_memory.h"

#include "backend/lang/value_facts.h"

namespace assay {
namespace {

// Whether every memory between the root and `memory` dies with the root, which leaves `memory` current there.
bool can_skip_to(const Value* root, const Value* memory) {
  const Function& f = *root->block->function;
  for (const Value* v = root->memory_arg(); v != memory; v = v->memory_arg()) {
    if (v == nullptr || v->uses != 1 || f.info(v).has_effect) return false;
  }
  return true;
}

// Whether `to` always runs soon after `from`, so that a load can move up without being run on a new path.
bool falls_through(const Block* from, const Block* to) {
  for (int distance = 0; to != from; ++distance) {
    if (distance == 16 || to->predecessors.size() != 1 || to->predecessor()->successors.size() != 1) return false;
    to = to->predecessor();
  }
  return true;
}

bool operands_are_ready(const CompiledRule& rule, const Match& match, const Value* memory, const Block* block) {
  const bool moves = block != match.node(0)->block;
  for (const BuildStep& step : rule.build) {
    if (step.kind != BuildStep::Kind::Existing || !step.reads_older_memory) continue;
    auto* const operand = reinterpret_cast<Value*>(step.read(BuildStep::Handle, match.cells()));
    if (operand == nullptr || (moves && !block->function->dominators().dominates(operand->block, block)) ||
        !is_ready_during({&operand, 1}, memory, block)) {
      return false;
    }
  }
  return true;
}

}  // namespace

Block* block_for_older_memory(const CompiledRule& rule, const Match& match) {
  const Value* root = match.node(0);
  Block* chosen = nullptr;
  for (const OlderMemory& older : rule.older_memories) {
    const Value *memory = match.node(older.memory), *consumer = match.node(older.consumer);
    if (memory == root->memory_arg()) continue;
    if (older.is_replaced) {
      if (!can_skip_to(root, memory)) return nullptr;
      continue;
    }
    Block* block = consumer->block;
    if (chosen != nullptr && chosen != block) return nullptr;
    chosen = block;
    // A load may join another load in an earlier block, but going above a store may take it above its guard.
    if (block != root->block &&
        (!rule.may_move_to_memory || (consumer->type->gives_memory() && !falls_through(block, root->block)))) {
      return nullptr;
    }
    if (!operands_are_ready(rule, match, memory, block)) return nullptr;
  }
  return chosen != nullptr ? chosen : root->block;
}

}  // namespace assay
