// Finds diamonds and flattens them.
#include "backend/passes/diamond.h"

#include "backend/passes/builder.h"
#include "backend/passes/control_edits.h"
#include "backend/passes/integer_ops.h"
#include "backend/passes/parts.h"
#include "backend/passes/speculation.h"

namespace assay {
namespace {

// A block that costs more than this is never speculated, so there is no hurry to join it to its neighbour.
constexpr int max_absorbed_cost = 8;

std::optional<Diamond> find_diamond(Block* head) {
  if (head->kind() != Op::If) return std::nullopt;
  Diamond diamond{head};
  for (const size_t i : {0, 1}) {
    Block* next = head->successor(i);
    const bool is_side = next->kind() == Op::Plain && next->predecessors.size() == 1;
    diamond.sides[i] = is_side ? next : nullptr;
    diamond.ends[i] = is_side ? next->successors[0] : head->successors[i];
  }
  if (diamond.ends[1].block != diamond.join() || !is_cheap_to_edit(diamond.join())) return std::nullopt;
  return diamond;
}

// The value of a bool on that side, if it is plain to see.
std::optional<bool> truth_on_side(const Diamond& diamond, const Value* phi, size_t side) {
  const Value* v = past_copies(diamond.argument(phi, side));
  if (v == past_copies(diamond.head->control())) return side == 0;
  return v->op == Op::ConstBool ? std::optional(v->aux_int != 0) : std::nullopt;
}

bool is_one_or_zero(const Value* x, const Value* y) {
  return is_integer_constant(x) && is_integer_constant(y) && x->type->is_integer() && (x->aux_int | y->aux_int) == 1 &&
         x->aux_int != y->aux_int;
}

Value* make_choice(const Diamond& diamond, const Value* phi) {
  const Builder builder(diamond.head, phi->position.line != 0 ? phi->position : diamond.head->terminator->position);
  Value* x = diamond.argument(phi, 0);
  Value* y = diamond.argument(phi, 1);
  Value* condition = diamond.head->control();
  if (!diamond.is_logical(phi)) return builder.add(Op::CondSelect, phi->type, {x, y, condition});

  const auto condition_is = [&](bool wanted) {
    return wanted ? condition : builder.add(Op::Not, types::bool_, {condition});
  };
  if (!phi->type->is_bool()) {
    const int64_t size = phi->type->size(builder.function().word_size());
    Value* bit = builder.add(Op::CvtBoolToUint8, size == 1 ? phi->type : types::uint8, {condition_is(x->aux_int == 1)});
    return size == 1 ? bit : builder.add(resizing(1, size).zero_extend, phi->type, {bit});
  }
  const std::optional<bool> first = truth_on_side(diamond, phi, 0), second = truth_on_side(diamond, phi, 1);
  if (first && second)
    return *first != *second ? condition_is(*first) : builder.function().integer_constant(phi->type, *first);
  const bool known = first ? *first : second == true;
  return builder.add(known ? Op::OrB : Op::AndB, phi->type, {condition_is(known == first.has_value()), first ? y : x});
}

// Afterward the head is Plain, and leads to the join.
void flatten(const Diamond& diamond) {
  Block* head = diamond.head;
  for (Block* side : diamond.sides) {
    if (side != nullptr) move_values(side, head);
  }
  // The join may be the head, whose list then grows.
  const ArenaVector<Value*>& values = diamond.join()->values;
  for (size_t i = 0, count = values.size(); i < count; ++i) {  // NOLINT(modernize-loop-convert)
    if (diamond.chooses(values[i])) values[i]->set_arg(diamond.ends[0].index, make_choice(diamond, values[i]));
  }
  head->remove_successor(1);
  head->terminator->reset(Op::Plain);
  head->likelihood = Likelihood::Unknown;
  if (diamond.sides[1] != nullptr) discard_block(diamond.sides[1]);
  if (diamond.sides[0] != nullptr) absorb_successor(head);
}

// Lets a flattened diamond be the side of another.
void absorb_small_join(Block* head) {
  Block* join = head->successor();
  if (join->predecessors.size() != 1 || join->kind() != Op::Plain || join == head) return;
  for (Value* v : join->values) {
    if (v->op == Op::Phi) v->become_copy_of(v->arg(0));
  }
  if (speculation_cost(join, max_absorbed_cost)) absorb_successor(head);
}

}  // namespace

bool Diamond::is_logical(const Value* phi) const {
  if (!phi->type->is_bool()) return phi->type->is_integer() && is_one_or_zero(argument(phi, 0), argument(phi, 1));
  return truth_on_side(*this, phi, 0) || truth_on_side(*this, phi, 1);
}

bool Diamond::can_speculate(int limit) const {
  for (const Block* side : sides) {
    const std::optional<int> cost = side != nullptr ? speculation_cost(side, limit) : 0;
    if (!cost) return false;
    limit -= *cost;
  }
  return true;
}

bool flatten_diamonds(Function& f, const std::function<bool(const Diamond&)>& should_flatten) {
  bool changed = false;
  for (size_t i = f.blocks.size(); i-- != 0;) {
    for (Block* head = f.blocks[i];; head = head->predecessor()) {
      const std::optional<Diamond> diamond = find_diamond(head);
      if (!diamond || !should_flatten(*diamond)) break;
      flatten(*diamond);
      absorb_small_join(head);
      changed = true;
      if (head->predecessors.size() != 1) break;
    }
  }
  if (changed) fuse_chains(f);
  return changed;
}

}  // namespace assay
