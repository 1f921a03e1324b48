// The interpreter of match steps, which backtracks over the orders of commutative ops.
#include "backend/rewrite/match.h"

#include "backend/ir/text.h"
#include "backend/rewrite/older_memory.h"

namespace assay {
namespace {

[[noreturn]] void report_crash(const CompiledRule& rule, const Value* root) {
  throw InputError(rule.rule.position,
                   "this rule would panic (by a division by zero, a negative shift, an index out of "
                   "range or a call of panic) on " +
                       to_string(*root));
}

}  // namespace

void Match::gather(size_t node_count) {
  for (unsigned i = 0; i < node_count; ++i) {
    const Value* value = nodes_[i];
    cells_[match_input(i, MatchField::Value)] = reinterpret_cast<uint64_t>(value);
    cells_[match_input(i, MatchField::Type)] = reinterpret_cast<uint64_t>(value->type);
    cells_[match_input(i, MatchField::AuxInt)] = value->aux_int;
    cells_[match_input(i, MatchField::Aux)] = reinterpret_cast<uint64_t>(value->aux);
  }
}

bool Match::holds(const Program& program) {
  uint64_t result = 0;
  program.run(cells_.data(), &result, environment);
  return result != 0;
}

bool Match::accept(const CompiledRule& rule) {
  if (rule.result_program) rule.result_program->run(cells_.data(), &cells_[4 * rule.rule.match.size()], environment);
  memory_block = rule.older_memories.empty() ? nodes_[0]->block : block_for_older_memory(rule, *this);
  may_change |= memory_block == nullptr;
  return memory_block != nullptr;
}

bool Match::run(const CompiledRule& rule, Value* root, bool is_swapped) {
  std::array<const MatchStep*, max_rule_choices> choices;
  size_t choice_count = 0;
  nodes_[0] = root;
  swapped_[0] = is_swapped;
  for (const MatchStep* step = rule.match.data();; ++step) {
    const auto argument = [&] {
      return nodes_[step->parent]->arg(step->index < 2 ? step->index ^ swapped_[step->parent] : step->index);
    };
    using enum MatchStep::Kind;
    switch (step->kind) {
      case Bind:
        nodes_[step->node] = argument();
        swapped_[step->node] = 0;
        if (step->operand == 0 || nodes_[step->node]->op == static_cast<Op>(step->operand)) continue;
        break;
      case Same:
        if (argument() == nodes_[step->node]) continue;
        break;
      case Choose:
        swapped_[step->node] = 0;
        choices[choice_count++] = step;
        continue;
      case Count:
        if (nodes_[step->node]->arg_count() == step->operand) continue;
        break;
      case AtLeast:
        if (nodes_[step->node]->arg_count() >= step->operand) continue;
        break;
      case Gather: gather(rule.rule.match.size()); continue;
      case CellIs:
        if ((cells_[step->operand] & step->mask) == step->bits) continue;
        break;
      case CellIsNot:
        if ((cells_[step->operand] & step->mask) != step->bits) continue;
        break;
      case Condition:
        if (holds(rule.programs[step->operand])) continue;
        break;
      case Crash:
        if (holds(rule.programs[step->operand])) report_crash(rule, root);
        continue;
      case Fail: return false;
      case Succeed:
        if (accept(rule)) return true;
        break;
    }
    may_change |= step->may_change;
    if (choice_count == 0) return false;
    step = choices[--choice_count];
    swapped_[step->node] = 1;
  }
}

}  // namespace assay
