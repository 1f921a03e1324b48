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

bool Match::holds(const Program& program) {
  uint64_t result = 0;
  program.run(cells_.data(), &result, environment);
  return result != 0;
}

bool Match::accept(const CompiledRule& rule) {
  if (rule.has_result_program) rule.programs.back().run(cells_.data(), &cells_[4 * rule.node_count], environment);
  memory_block = rule.older_memories.empty() ? node(0)->block : block_for_older_memory(rule, *this);
  may_change |= memory_block == nullptr;
  return memory_block != nullptr;
}

bool Match::run(const CompiledRule& rule, bool is_swapped) {
  std::array<const MatchStep*, max_rule_choices> choices;
  size_t choice_count = 0;
  for (size_t i = 0; i < indexed_args; ++i) bind(rule.root_args[i], root_args_[i < 2 ? i ^ is_swapped : i]);
  swapped_[0] = is_swapped;
  for (const MatchStep* step = rule.match;; ++step) {
    const auto argument = [&] {
      return node(step->parent)->arg(step->index < 2 ? step->index ^ swapped_[step->parent] : step->index);
    };
    using enum MatchStep::Kind;
    switch (step->kind) {
      case Bind:
        bind(step->node, argument());
        if (step->operand == 0 || node(step->node)->op == static_cast<Op>(step->operand)) continue;
        break;
      case Same:
        if (argument() == node(step->node)) continue;
        break;
      case Choose:
        swapped_[step->node] = 0;
        choices[choice_count++] = step;
        continue;
      case Count:
        if (node(step->node)->arg_count() == step->operand) continue;
        break;
      case AtLeast:
        if (node(step->node)->arg_count() >= step->operand) continue;
        break;
      case CellIs:
        if ((cells_[step->operand] & step->mask) == step->bits) continue;
        break;
      case CellIsNot:
        if ((cells_[step->operand] & step->mask) != step->bits) continue;
        break;
      case Condition:
        if ((step->mask >> type_class_ & 1) != 0 || holds(rule.programs[step->operand])) continue;
        break;
      case Crash:
        if (holds(rule.programs[step->operand])) report_crash(rule, node(0));
        continue;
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
