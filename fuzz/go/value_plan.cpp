// Plans a function's expressions, from the uses of its values back to their definitions.
#include "fuzz/go/value_plan.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "oracle/interp/block_order.h"
#include "oracle/interp/leaves.h"

namespace assay {
namespace {

constexpr uint32_t max_depth = 6;  // Of an expression. It also bounds every search through arguments here.

bool is_integer_constant(const Value* v) { return is_go_constant(v) && v->type->is_integer() && v->op != Op::SizeOf; }

// The most that an index can be, as an unsigned number, by its form alone.
uint64_t greatest(const Function& f, const Value* v, uint32_t depth = 0) {
  const uint64_t all = byte_mask(v->type->size.wide);
  if (is_integer_constant(v)) return v->aux_int & all;
  if (depth == max_depth || !v->type->is_integer()) return all;
  const std::string_view name = f.info(v).name;
  const auto of = [&](size_t i) { return greatest(f, v->arg(i), depth + 1); };
  if (name.starts_with("And")) return std::min(of(0), of(1));
  if (name.starts_with("Mod") && name.ends_with('u')) return of(1) <= INT32_MAX ? std::min(all, of(1) - 1) : all;
  if (name.starts_with("ZeroExt") || name.starts_with("Trunc")) return std::min(all, of(0));
  if (name.starts_with("SignExt")) return of(0) <= byte_mask(v->arg(0)->type->size.narrow) / 2 ? of(0) : all;
  return all;
}

// The slice or string that the value is the length of; or null.
const Value* measured_by(const Value* length) {
  return length->op == Op::SliceLen || length->op == Op::StringLen ? length->arg(0) : nullptr;
}

bool only_panics_on_index(const Block& block) {
  if (block.kind() != Op::Exit || block.values.size() != 1 || block.predecessors.size() != 1) return false;
  const Value* v = block.values[0];
  return (v->op == Op::PanicBounds && v->aux_int <= 1) ||
         (v->op == Op::Panic && static_cast<PanicKind>(v->aux_int) == PanicKind::Index);
}

bool is_address_as_number(const Value* v) { return v->op == Op::Convert && !v->type->is_pointer(); }

}  // namespace

bool is_go_constant(const Value* v) {
  return v->op == Op::SizeOf || v->op == Op::Empty || v->block->function->info(v).name.starts_with("Const");
}

bool is_alias(const Value* v) { return (v->op == Op::Copy && !v->type->is_tuple()) || v->op == Op::NilCheck; }

bool is_never_nil(const Value* p) {
  for (uint32_t depth = 0; depth < max_depth; ++depth, p = p->arg(0)) {
    if (p->op == Op::Addr || p->op == Op::LocalAddr || p->op == Op::NilCheck || p->op == Op::SelectNAddr) return true;
    if (p->op != Op::FieldPtr && p->op != Op::Copy && p->op != Op::PtrIndex && p->op != Op::OffPtr) break;
  }
  return false;
}

const Value* returned_by(const Block& block) {
  const Value* v = block.control();
  while (v->op == Op::Copy) v = v->arg(0);
  return v;
}

ValuePlan::ValuePlan(const Function& f)
    : f_(f), orders_(f.block_limit()), uses_(f.value_limit()), addressed_(f.stack_symbol_count()) {
  BlockOrder order;
  order.start(f);
  for (const Block* block : f.postorder()) {
    const std::span<const Value* const> values = order.of(*block);
    orders_[block->id].assign(values.begin(), values.end());
    for (const Value* v : values) {
      if (v->op == Op::LocalAddr) addressed_[v->symbol()->index] = true;
    }
  }
  find_elements();
  // Whatever reads a value is planned before it, since a block comes after all that it dominates.
  for (const Block* block : f.postorder()) plan(*block);
}

const ValuePlan::Element* ValuePlan::element_at(const Value* address) const {
  const auto found = elements_.find(address);
  return found != elements_.end() ? &found->second : nullptr;
}

const ValuePlan::Element* ValuePlan::element_checked_by(const Block& block) const {
  const auto found = checks_.find(&block);
  return found != checks_.end() ? &found->second : nullptr;
}

void ValuePlan::find_elements() {
  absl::flat_hash_map<const Value*, std::vector<const Block*>> guards;  // By the index that they test.
  absl::flat_hash_set<const Value*> not_only_read;                      // Go gives a string's bytes no address.
  f_.for_each_value([&](const Value* v) {
    if (v->op != Op::Load || !v->type->is_integer() || v->type->size.wide != 1)
      not_only_read.insert(v->args().begin(), v->args().end());
  });
  for (const Block* block : f_.postorder()) {
    if (block->kind() != Op::If || block->control()->op != Op::IsInBounds) continue;
    const Value* index = block->control()->arg(0);
    if (block->successor(0)->predecessors.size() == 1) guards[index].push_back(block);
    const Value* sequence = measured_by(block->control()->arg(1));
    if (sequence != nullptr && only_panics_on_index(*block->successor(1))) checks_[block] = {sequence, index};
  }
  for (const Block* block : f_.postorder()) {
    for (const Value* v : order(*block)) {
      if (v->op == Op::PtrIndex && (v->arg(0)->op != Op::StringPtr || !not_only_read.contains(v)))
        find_element(v, guards[v->arg(1)]);
    }
  }
}

void ValuePlan::find_element(const Value* address, std::span<const Block* const> guards) {
  const Value* base = address->arg(0);
  const Value* index = address->arg(1);
  const bool has_header = base->op == Op::SlicePtr || base->op == Op::StringPtr;
  const Value* sequence = has_header ? base->arg(0) : base;
  const Type whole = has_header || !base->type->is(TypeKind::Pointer) ? sequence->type : base->type->element;
  if (!has_header && (!whole->is(TypeKind::Array) || !is_never_nil(base))) return;
  if ((whole->is(TypeKind::String) ? types::uint8 : whole->element) != address->type->element) return;

  const uint64_t least_length = sequence->op == Op::ConstString ? sequence->symbol()->initial.text.size()
                                : has_header                    ? 0
                                                                : whole->length;
  bool in_range = greatest(f_, index) < least_length;
  for (const Block* guard : guards) {
    const Value* length = guard->control()->arg(1);
    const bool fits =
        has_header ? measured_by(length) == sequence : is_integer_constant(length) && length->aux_int == whole->length;
    if (!fits || !f_.dominators().dominates(guard->successor(0), address->block)) continue;
    in_range = true;
    if (only_panics_on_index(*guard->successor(1)) && f_.dominators().dominates(sequence->block, guard))
      checks_[guard] = {sequence, index};
  }
  if (in_range) elements_[address] = {sequence, index};
}

// Names and paths, which a programmer would write again, and which read no memory.
bool ValuePlan::is_free_to_repeat(const Value* v) const {
  switch (v->op) {
    case Op::Arg: return !addressed_[v->symbol()->index];
    case Op::Addr:
    case Op::LocalAddr:
    case Op::SelectNAddr:
    case Op::FieldPtr:
    case Op::OffPtr:
    case Op::SliceLen:
    case Op::SliceCap:
    case Op::StringLen: return true;
    case Op::SlicePtrUnchecked: return v->uses == 1;
    // Go keeps an object alive only if its address is turned into a number and back in one expression.
    case Op::AddW:
    case Op::SubW: return std::ranges::any_of(v->args(), is_address_as_number);
    default:
      return is_alias(v) || is_address_as_number(v) || elements_.contains(v) ||
             (v->arg_count() == 1 && v->arg(0)->type->is_tuple());
  }
}

void ValuePlan::use(const Value* v, const Uses& place) {
  Uses& uses = uses_[v->id];
  uses = {std::min(uses.count + place.count, 2U), place.block, place.writes, std::max(uses.depth, place.depth)};
}

void ValuePlan::use_operands(const Value* v, const Uses& place) {
  if (const Element* element = element_at(v)) {
    use(element->sequence, place);
    use(element->index, place);
  } else if (v->op != Op::PanicBounds) {
    for (const Value* argument : v->args()) use(argument, place);
  }
  // Go makes a conditional move only of an `if` with little in it.
  if (v->op == Op::CondSelect) uses_[v->arg(0)->id].block = nullptr;
}

void ValuePlan::plan(const Block& block) {
  const auto writes_memory = [&](const Value* v) {
    return v->type->gives_memory() && v->memory_arg() != nullptr && v->op != Op::MakeResult;
  };
  Uses here{
      .count = 1, .block = &block, .writes = static_cast<uint32_t>(std::ranges::count_if(order(block), writes_memory))};
  if (const Element* checked = element_checked_by(block)) {
    // The access that follows repeats both, and can then do the checking.
    use(checked->sequence, {.count = 2});
    use(checked->index, {.count = 2});
  } else if (block.kind() != Op::Ret) {
    use_operands(block.terminator, here);
  } else if (returned_by(block)->op == Op::MakeResult) {
    use_operands(returned_by(block), here);
  }
  for (const auto& [successor, index] : block.successors) {
    for (const Value* phi : successor->values) {
      if (phi->op == Op::Phi) use(phi->arg(index), here);
    }
  }

  const std::span<const Value* const> values = order(block);
  for (size_t i = values.size(); i-- != 0;) {
    const Value* v = values[i];
    if (v->op == Op::MakeResult) continue;
    here.writes -= writes_memory(v);
    Uses& uses = uses_[v->id];
    if (v->op == Op::NilCheck) use(v->arg(0), here);
    if (writes_memory(v)) {
      use_operands(v, here);
      continue;
    }
    if (uses.count == 0) continue;
    const bool stays = v->type->is_tuple() || v->op == Op::CondSelect || v->op == Op::Arg || v->op == Op::GetClosurePtr;
    const bool movable =
        !stays && uses.count == 1 && uses.block == &block && (v->op != Op::Load || uses.writes == here.writes);
    // These have no variable to stand for them, or must not have one.
    const bool must = !v->type->fits_ssa || is_go_constant(v) || is_address_as_number(v) ||
                      (elements_.contains(v) && v->arg(0)->op == Op::StringPtr);
    const bool repeats = is_free_to_repeat(v);
    const bool too_deep = v->arg_count() != 0 && uses.depth >= (repeats ? 2 * max_depth : max_depth);
    uses.inlined = must || ((repeats || movable) && !too_deep);
    use_operands(v, uses.inlined ? Uses{uses.count, uses.block, uses.writes, uses.depth + 1} : here);
  }
}

}  // namespace assay
