// How a run panics, and what that means for the values of its blocks that have no order against the panic.
#include <absl/container/flat_hash_set.h>

#include "backend/passes/speculation.h"
#include "oracle/interp/execution.h"

namespace assay {
namespace {

// Whether only its operands keep it from running earlier, where its precondition may be false.
bool may_break_precondition_early(const Value* v) {
  return v->block->function->stage < Stage::Scheduled && v->memory_arg() == nullptr && !meets_precondition_anywhere(v);
}

bool has_such_value_after(const Instruction* last) {
  if (last == nullptr || last->value == last->value->block->terminator) return false;
  for (const Instruction* next = last + 1; next->action < Action::Branch; ++next) {
    if (may_break_precondition_early(next->value)) return true;
  }
  return false;
}

bool passes_pointer_on(const Value* v) {
  constexpr Op ops[] = {Op::Copy, Op::OffPtr, Op::FieldPtr, Op::AddPtr, Op::SubPtr, Op::PtrIndex};
  return std::ranges::count(ops, v->op) != 0;
}

}  // namespace

const Instruction* Execution::panic(PanicKind kind, const Instruction* last) {
  outcome_->ending = Ending::Panicked;
  outcome_->panic = kind;
  outcome_->left_precondition_untried |=
      has_such_value_after(last) || std::ranges::any_of(frames_, has_such_value_after, &Frame::call);
  return nullptr;
}

const Instruction* Execution::check_nil(const Instruction& instruction) {
  const Cell pointer = cells_[instruction.operands[0]];
  if (memory_.is_nil(pointer)) {
    const Instruction* last = rigour_ == Rigour::Exact ? run_independent_values(instruction) : &instruction;
    current_ = &instruction;
    return panic(PanicKind::Nil, last);
  }
  if (!pointer.tag.is_address()) require_specified(pointer.tag, "the check");
  // Compiled code checks by touching memory, which it may do only where an object is.
  if (rigour_ == Rigour::Exact && !(pointer.tag && memory_.in_bounds(pointer, true))) {
    throw InvalidRun{"its pointer is neither nil nor in a live object"};
  }
  cells_[instruction.results[0]] = pointer;
  return &instruction + 1;
}

// The compiler keeps after a nil check only the users of its result, the values of a later memory, and the accesses
// through its pointer. So when a check fails, the rest must be valid too. Returns the last of the same memory.
const Instruction* Execution::run_independent_values(const Instruction& nil_check) {
  const Tag unreached(Taint::Unreached, nullptr);
  const auto is_unreached = [&](uint32_t cell) { return cells_[cell].tag == unreached; };
  // The cells of the pointer, of what skipped accesses give, and of offsets from those.
  absl::flat_hash_set<uint32_t> shielded{nil_check.operands[0], nil_check.results[0]};
  cells_[nil_check.results[0]].tag = unreached;
  const Instruction* next = &nil_check + 1;
  for (; next->action < Action::Call; ++next) {
    const Value* v = next->value;
    if (v->type->gives_memory() && next->action != Action::Copy) break;
    const auto operands = std::span(next->operands).first(next->operand_count);
    const size_t count = next->action == Action::Copy     ? next->aux
                         : next->action == Action::Narrow ? 1
                                                          : cell_count(v->type);
    if (next->action == Action::NilCheck && memory_.is_nil(cells_[operands[0]])) shielded.insert(operands[0]);
    const bool is_access = next->action == Action::Load || next->action == Action::NilCheck;
    const bool is_shielded = (is_access || passes_pointer_on(v)) && !operands.empty() && shielded.contains(operands[0]);
    for (size_t i = 0; is_shielded && i < count; ++i) shielded.insert(next->results[0] + i);
    if ((is_shielded && is_access) || std::ranges::any_of(operands, is_unreached)) {
      std::fill_n(cells_ + next->results[0], count, Cell{0, unreached});
      outcome_->left_precondition_untried |= may_break_precondition_early(v);
      outcome_->left_access_untried |= is_access && !is_shielded;
    } else {
      execute_one(*next);
    }
  }
  return next - 1;
}

}  // namespace assay
