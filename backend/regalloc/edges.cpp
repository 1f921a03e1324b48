// Emits the moves that take the registers at the end of a block to those that the merge after it starts with.
//
// All the moves happen as if at once. Phis on the stack are stored first; then registers are copied, each once nothing
// needs its old value; then the rest are loaded. Running out of registers is never fatal, since any value can be
// reloaded. The one exception is a stack phi whose slot already has its next value, and that gets a temporary slot.
#include "backend/regalloc/allocator.h"

namespace assay {

void Allocator::resolve_edge(Block* from) {
  const auto [to, edge] = from->successors[0];
  block_ = from;
  point_ = order_[from].end;
  line_ = from->terminator->position.line;
  file_.restore(boundaries_.at_end(from));

  moves_.clear();
  const Snapshot wanted = boundaries_.at_merge(to);
  for (const Holding& holding : wanted) {
    Value* v = holding.value->block == to ? holding.value->arg(edge) : holding.value;
    moves_.push_back({v, &holding});
    ++states_[v->id].unfinished_moves;
  }
  chosen_.clear();
  for_each_data_phi(to, [&, edge = edge](Value* phi) {
    if (f_.locations[phi->id].reg != no_register || phi->arg(edge) == phi) return;
    chosen_.push_back(phi);
    ++states_[phi->arg(edge)->id].unfinished_moves;
  });

  // The stores that need no load go first, and may free registers for the others.
  for (const bool all : {false, true}) {
    for (Value* phi : chosen_) {
      if (states_[phi->id].slot_overwritten) continue;
      if (all || (file_.registers_of(phi->arg(edge)) != 0 && states_[phi->id].unfinished_moves == 0)) {
        store_stack_phi(phi, edge);
      }
    }
  }
  move_into_registers();

  for (const Value* phi : chosen_) states_[phi->id] = {};
  for (const Holding& holding : wanted) {
    if (holding.value->block == to) holding.value->set_arg(edge, file_[holding.reg].copy);
  }
}

void Allocator::store_stack_phi(Value* phi, size_t edge) {
  if (states_[phi->id].unfinished_moves != 0) load_anywhere(phi);
  states_[phi->id].slot_overwritten = true;
  Value* v = phi->arg(edge);
  const Register r = load_anywhere(v);
  Value* store = make_twin(v, Op::StoreReg, phi->type, no_register);
  store->add_arg(read(r));
  block_->values.push_back(store);
  phi->set_arg(edge, store);
  --states_[v->id].unfinished_moves;
}

void Allocator::move_into_registers() {
  RegisterMask finished = 0;
  const auto is_promised = [](const Move& move) { return move.destination->copy->op == Op::Invalid; };
  const auto try_move = [&](const Move& move, bool may_load) {
    const Register r = move.destination->reg;
    if (!file_.holds(r, move.value)) {
      if (!may_load && (file_.registers_of(move.value) == 0 || is_cheap(move.value))) return false;
      if (!may_load && (needed_registers(mask_of(r)) != 0)) return false;
    }
    if (is_promised(move) || !file_.holds(r, move.value)) {
      fill(move.value, r, is_promised(move) ? move.destination->copy : nullptr);
    }
    --states_[move.value->id].unfinished_moves;
    finished |= mask_of(r);
    return true;
  };

  while (true) {
    if (std::erase_if(moves_, [&](const Move& move) { return try_move(move, false); }) != 0) continue;
    const auto blocked = std::ranges::find_if(
        moves_, [&](const Move& move) { return file_.registers_of(move.value) != 0 && !is_cheap(move.value); });
    if (blocked == moves_.end()) break;

    // Only cycles are left. Stepping one value aside turns its cycle into a chain.
    const Register r = blocked->destination->reg;
    Value* occupant = file_[r].value;
    RegisterMask free = bank_of(occupant) & ~finished & ~needed_registers(file_.used());
    narrow(free, ~unsaved_);
    narrow(free, ~file_.used());
    if (free != 0) fill(occupant, first_register(free));
    give_up(r);
  }
  for (const Move& move : moves_) try_move(move, true);
}

// Those of the registers that hold a value that some move still needs, and could not make again.
RegisterMask Allocator::needed_registers(RegisterMask among) const {
  RegisterMask needed = 0;
  for_each_register(among & file_.used(), [&](Register r) {
    const Value* v = file_[r].value;
    if (states_[v->id].unfinished_moves != 0 && !is_cheap(v) && file_.is_only_copy(r)) needed |= mask_of(r);
  });
  return needed;
}

void Allocator::give_up(Register r) {
  if (needed_registers(mask_of(r)) != 0) {
    Value* v = file_[r].value;
    ValueState& state = states_[v->id];
    if (state.slot_overwritten && state.temporary == nullptr) {
      state.temporary = make_twin(v, Op::StoreReg, v->type, no_register);
      state.temporary->add_arg(read(r));
      block_->values.push_back(state.temporary);
      spills_.add_temporary(state.temporary);
    }
  }
  file_.release(mask_of(r));
}

Register Allocator::load_anywhere(Value* v) {
  if (file_.registers_of(v) != 0) return first_register(file_.registers_of(v));
  // Best is a register that nothing wants, then one whose value costs no store to get back.
  RegisterMask unwanted = ~file_.used();
  RegisterMask in_memory = 0;
  for_each_register(file_.used(), [&](Register r) {
    const Value* held = file_[r].value;
    const ValueState& state = states_[held->id];
    if (state.unfinished_moves == 0) unwanted |= mask_of(r);
    if (is_cheap(held) || (spills_.home_of(held) != nullptr && !state.slot_overwritten)) in_memory |= mask_of(r);
  });
  RegisterMask candidates = bank_of(v);
  narrow(candidates, unwanted);
  narrow(candidates, ~unsaved_);
  narrow(candidates, ~file_.used());
  narrow(candidates, in_memory);
  const Register r = shuffle_.overrules() ? any_of(bank_of(v)) : first_register(candidates);
  give_up(r);
  fill(v, r);
  return r;
}

}  // namespace assay
