// Allocates one instruction: saves what it would destroy, places its inputs, then its results.
#include <utility>

#include "backend/regalloc/allocator.h"

namespace assay {
namespace {

// A class this small may be filled by the instruction's other inputs, so it is served before them.
constexpr int small_class = std::tuple_size_v<decltype(RegisterConstraints::inputs)>;

}  // namespace

struct Allocator::Instruction {
  Value* value;
  Demand demand;
  RegisterMask fixed_inputs = 0;
  RegisterMask fixed_outputs = 0;
  RegisterMask lost = 0;    // What these hold now will be gone after the instruction.
  RegisterMask locked = 0;  // These hold inputs that have been placed.
};

void Allocator::allocate_instruction(Value* v, std::span<Value* const> following) {
  Instruction instruction{v, demands_.of(v)};
  line_ = v->position.line;
  // As if registers were short.
  if (shuffle_.overrules() && file_.used() != 0) file_.release(mask_of(any_of(file_.used())));
  if (instruction.demand.result_in_arg0 && f_.info(v).commutative) commute_if_better(v);
  gather_inputs(instruction);

  // Nothing outlives a panic, whatever its liveness was assumed to be.
  if (block_->kind() != Op::Exit || !f_.info(v).is_call()) {
    for_each_register(instruction.lost & file_.used(),
                      [&](Register r) { rescue(r, instruction.lost | instruction.fixed_inputs); });
  }
  if (instruction.fixed_inputs != 0) place_fixed_inputs(instruction);
  place_free_inputs(instruction);
  if (instruction.demand.result_in_arg0) protect_first_input(instruction);

  for (const Input& input : inputs_) v->set_arg(input.index, read(input.reg));
  for (const Input& input : inputs_) {
    if (is_base_pointer(input.value) || !liveness_.is_live_after(input.value, point_)) {
      file_.release(file_.registers_of(input.value));
    }
  }
  file_.release(instruction.demand.clobbers);
  unsaved_ &= ~instruction.demand.clobbers;
  place_results(instruction, following);
}

// The first argument is overwritten, so it should be one that is not needed again, in a register that suits the result.
void Allocator::commute_if_better(Value* v) {
  const RegisterMask wanted =
      preferences_.phi_register(v) != 0 ? preferences_.phi_register(v) : preferences_.fixed_use(v);
  const auto merit = [&](const Value* argument) {
    if (is_base_pointer(argument)) return 0;
    const RegisterMask registers = file_.registers_of(argument);
    if (!liveness_.is_live_after(argument, point_)) {
      if ((registers & wanted) != 0) return 5;
      return registers == 0 ? ((wanted & ~file_.used()) != 0 ? 4 : 2) : 3;
    }
    return is_fixed(registers) && !is_cheap(argument) ? 0 : 1;
  };
  Value* first = v->arg(0);
  if ((merit(v->arg(1)) <= merit(first)) != shuffle_.overrules()) return;
  v->set_arg(0, v->arg(1));
  v->set_arg(1, first);
}

void Allocator::gather_inputs(Instruction& instruction) {
  const Demand& demand = instruction.demand;
  for (const RegisterMask output : demand.outputs) instruction.fixed_outputs |= is_fixed(output) ? output : 0;
  instruction.lost = demand.clobbers | instruction.fixed_outputs;

  inputs_.clear();
  for (size_t i = 0; i < instruction.value->arg_count(); ++i) {
    Value* argument = instruction.value->arg(i);
    if (!needs_register(argument)) continue;
    RegisterMask allowed = demand.input(i) != 0 ? demand.input(i) : bank_of(argument);
    if (i == 0 && demand.result_in_arg0) {
      if (demand.output(0) != 0) allowed &= demand.output(0);
      narrow(allowed, ~instruction.lost);
    } else if (is_base_pointer(argument) && (allowed & mask_of(f_.locations[argument->id].reg)) != 0) {
      continue;
    } else if (demand.result_not_in_args) {
      narrow(allowed, ~instruction.fixed_outputs);
    }
    allowed &= abi_.allocatable;
    inputs_.push_back({argument, i, allowed});
    if (!is_fixed(allowed)) continue;
    instruction.fixed_inputs |= allowed;
    instruction.lost |= allowed & ~file_.registers_of(argument);
  }
}

// Copies the register's value to a free one, if it is needed after this instruction and that beats a reload.
bool Allocator::rescue(Register r, RegisterMask excluded) {
  Value* v = file_[r].value;
  if (is_cheap(v) || (file_.registers_of(v) & ~excluded) != 0) return false;
  // Moving an idle value would have the loop move it back in every iteration.
  if (!liveness_.is_live_after(v, point_) || liveness_.is_idle(v, point_)) return false;
  RegisterMask free = bank_of(v) & ~file_.used() & ~excluded;
  if (order_[block_].cold || spills_.home_of(v) != nullptr) free &= ~unsaved_;
  if (free == 0) return false;
  fill(v, choose_free(v, free, true));
  return true;
}

// A parallel move: a register is filled once no other input needs what it holds.
void Allocator::place_fixed_inputs(Instruction& instruction) {
  const auto holds_unplaced_input = [&](Register r) {
    return file_.is_only_copy(r) && std::ranges::any_of(inputs_, [&](const Input& input) {
             return input.reg == no_register && input.value == file_[r].value;
           });
  };
  for (bool stuck = false; (instruction.fixed_inputs & ~instruction.locked) != 0;) {
    const RegisterMask locked_before = instruction.locked;
    for (Input& input : inputs_) {
      if (input.reg != no_register || !is_fixed(input.allowed)) continue;
      const Register r = first_register(input.allowed);
      if (!file_.holds(r, input.value)) {
        if ((instruction.locked & input.allowed) != 0) {
          throw CompilerFault("two arguments need the same register", instruction.value);
        }
        if (holds_unplaced_input(r)) {
          if (!std::exchange(stuck, false)) continue;
          Value* occupant = file_[r].value;
          const RegisterMask free = bank_of(occupant) & ~file_.used() & ~instruction.fixed_inputs;
          if (free != 0 && !is_cheap(occupant)) fill(occupant, choose_free(occupant, free, false));
        }
        fill(input.value, r);
      }
      input.reg = r;
      instruction.locked |= input.allowed;
    }
    stuck = instruction.locked == locked_before;
  }
}

void Allocator::place_free_inputs(Instruction& instruction) {
  const auto place = [&](Input& input, bool may_load) {
    if (input.reg != no_register) return;
    RegisterMask candidates = file_.registers_of(input.value) & input.allowed;
    const bool is_overwritten = input.index == 0 && instruction.demand.result_in_arg0;
    if (candidates != 0) {
      if (is_overwritten) {
        narrow(candidates, preferences_.phi_register(instruction.value));
        narrow(candidates, ~preferences_.home(input.value));
      }
      input.reg = first_register(candidates);
    } else if (may_load) {
      candidates = input.allowed & ~instruction.locked;
      input.reg = choose(is_overwritten ? instruction.value : input.value, candidates, is_overwritten);
      fill(input.value, input.reg);
    } else {
      return;
    }
    instruction.locked |= mask_of(input.reg);
  };
  for (Input& input : inputs_) {
    if (input.allowed != bank_of(input.value) && std::popcount(input.allowed) <= small_class) place(input, true);
  }
  for (Input& input : inputs_) place(input, false);
  for (Input& input : inputs_) place(input, true);
}

// The result is about to overwrite the first input's register.
void Allocator::protect_first_input(Instruction& instruction) {
  Input& first = inputs_.front();
  const RegisterMask current = mask_of(first.reg);
  const auto shares_register = [&](const Input& input) { return &input != &first && input.reg == first.reg; };
  const bool must_move = instruction.demand.result_not_in_args && std::ranges::any_of(inputs_, shares_register);
  const RegisterMask others = first.allowed & ~instruction.locked;
  if (!must_move) {
    if (others == 0 || is_base_pointer(first.value) || !liveness_.is_live_after(first.value, point_)) return;
    if ((file_.registers_of(first.value) & ~current & ~instruction.lost) != 0) return;
    // A constant is made again when it is next needed, unless a loop keeps it in this register.
    if (is_cheap(first.value) && (preferences_.home(first.value) != current || order_[block_].region == nullptr))
      return;
    const bool suits_result = preferences_.phi_register(instruction.value) == current;
    if (suits_result && rescue(first.reg, instruction.locked | instruction.lost)) return;
    const bool is_full = (others & ~file_.used()) == 0;
    if (is_full && eviction_score(first.value) >= eviction_score(file_[best_victim(others)].value)) return;
  }
  first.reg = choose(instruction.value, others, true);
  fill(first.value, first.reg);
  instruction.locked |= mask_of(first.reg);
}

void Allocator::place_results(Instruction& instruction, std::span<Value* const> following) {
  Value* v = instruction.value;
  const Demand& demand = instruction.demand;
  RegisterMask taken = demand.result_not_in_args ? instruction.locked : 0;
  const auto place = [&](size_t member, Type type, Value* result) {
    Register r = no_register;
    if (member == 0 && demand.result_in_arg0) {
      r = inputs_.front().reg;
    } else if (is_fixed(demand.output(member))) {
      r = first_register(demand.output(member));
    } else {
      RegisterMask candidates = demand.output(member) != 0 ? demand.output(member) : demands_.bank_of(type);
      candidates &= abi_.allocatable & ~taken & ~instruction.fixed_outputs;
      narrow(candidates, ~demand.clobbers);
      r = choose(result != nullptr ? result : v, candidates, true);
    }
    taken |= mask_of(r);
    file_.release(mask_of(r));
    unsaved_ &= ~mask_of(r);
    if (result != nullptr) {
      f_.locations[result->id].reg = r;
      define(result, r);
    }
    return r;
  };

  if (needs_register(v)) place(0, v->type, v);
  if (!v->type->is_tuple() || v->op == Op::MakeResult) return;
  const std::span<Value* const> selectors(following.begin(), std::ranges::find_if_not(following, is_selector));
  for (size_t member = 0; member < v->type->fields.size(); ++member) {
    const Type type = v->type->fields[member].type;
    if (!type->is_scalar()) continue;
    const auto selector =
        std::ranges::find_if(selectors, [&](const Value* s) { return s->arg(0) == v && selected_member(s) == member; });
    const Register r = place(member, type, selector != selectors.end() ? *selector : nullptr);
    if (!f_.info(v).is_call()) (member == 0 ? f_.locations[v->id].reg : f_.locations[v->id].second) = r;
  }
}

}  // namespace assay
