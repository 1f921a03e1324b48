// The allocator's walk, how it chooses a register, and how it gets a value into one.
#include "backend/regalloc/allocator.h"

#include "backend/passes/pass.h"

namespace assay {

Allocator::Allocator(Function& f, Shuffle& shuffle)
    : f_(f),
      shuffle_(shuffle),
      abi_(f.target()->abi),
      order_(f),
      demands_(f),
      liveness_(f, order_),
      preferences_(f, order_, liveness_, demands_),
      file_(f),
      boundaries_(f),
      spills_(f, order_),
      states_(f.value_table<ValueState>()),
      loop_registers_(f.scratch.array<RegisterMask>(order_.region_count())),
      last_read_(&f.scratch),
      twins_(&f.scratch),
      rematerialized_(&f.scratch),
      unsaved_(abi_.callee_saved),
      block_values_(&f.scratch),
      chosen_(&f.scratch),
      inputs_(&f.scratch),
      phi_sources_(&f.scratch),
      moves_(&f.scratch) {
  f.locations.assign(f.value_limit(), {});
  last_read_.reserve(2 * size_t{f.value_limit()});
  last_read_.resize(f.value_limit());
}

void Allocator::run() {
  for (Block* b : f_.blocks) allocate_block(b);
  for (Block* b : f_.blocks) {
    if (b->kind() == Op::Plain && b->successor()->predecessors.size() > 1) resolve_edge(b);
  }
  spills_.finish(boundaries_, [this](const Value* v) { return make_twin(v, Op::StoreReg, v->type, no_register); });
  for (Value* v : rematerialized_) v->invalidate();
  if (!f_.namings.empty()) name_twins();
}

void Allocator::allocate_block(Block* b) {
  block_ = b;
  point_ = order_[b].start;
  liveness_.enter(b);
  if (b->predecessors.empty()) {
    take_arguments();
  } else if (b->predecessors.size() == 1) {
    file_.restore(boundaries_.at_start(b));
    drop_dead_values();
  } else {
    enter_merge();
  }

  block_values_.assign(b->values.begin(), b->values.end());
  b->values.clear();
  for (size_t i = 0; i < block_values_.size(); ++i) {
    Value* v = block_values_[i];
    ++point_;
    if (is_rematerializable(v)) {
      states_[v->id].rematerialized = true;
      rematerialized_.push_back(v);
      continue;
    }
    if (is_base_pointer(v)) {
      f_.locations[v->id].reg = demands_.entry_register(v);
    } else if (is_selector(v)) {
      if (needs_register(v) && f_.locations[v->id].reg == no_register) {
        throw CompilerFault("a selector must come right after its tuple, and only once", v);
      }
    } else if (v->op != Op::Phi && !is_register_argument(v)) {
      allocate_instruction(v, std::span(block_values_).subspan(i + 1));
    }
    b->values.push_back(v);
  }
  ++point_;
  if (b->terminator->arg_count() != 0) allocate_instruction(b->terminator, {});

  if (!b->successors.empty()) boundaries_.at_end(b) = file_.save();
  for (const Region* region = order_[b].region; region != nullptr && region->end == point_; region = region->outer) {
    finish_loop(*region);
  }
}

void Allocator::take_arguments() {
  bool first = true;
  for (Value* v : block_->values) {
    if (!is_register_argument(v)) {
      first &= v->op == Op::InitMem || is_base_pointer(v);
      continue;
    }
    if (!first) throw CompilerFault("register arguments must come before every instruction", v);
    f_.locations[v->id].reg = demands_.entry_register(v);
    define(v, f_.locations[v->id].reg);
  }
}

bool Allocator::is_rematerializable(const Value* v) {
  const OpInfo& info = f_.info(v);
  if (!can_rematerialize(info, v) || (bank_of(v) & ~info.registers.outputs[0]) != 0) return false;
  for (size_t i = 0; i < v->arg_count(); ++i) {
    if ((info.registers.inputs[i] & mask_of(demands_.entry_register(v->arg(i)))) == 0) return false;
  }
  return true;
}

// A variable is wherever a twin of its value is.
void Allocator::name_twins() {
  const auto original_id = [](const Twin& twin) { return twin.original->id; };
  std::erase_if(twins_, [](const Twin& twin) { return twin.copy->op == Op::Invalid; });
  std::ranges::sort(twins_, {}, [](const Twin& twin) { return std::pair(twin.original->id, twin.copy->id); });
  for (size_t i = 0, count = f_.namings.size(); i < count; ++i) {
    const Naming naming = f_.namings[i];
    for (const Twin& twin : std::ranges::equal_range(twins_, naming.value->id, {}, original_id)) {
      f_.namings.push_back({naming.variable, twin.copy});
    }
  }
  std::erase_if(f_.namings, [](const Naming& naming) { return naming.value->op == Op::Invalid; });
}

// The higher, the less is lost by taking one of the value's registers.
uint32_t Allocator::eviction_score(const Value* v) {
  if (is_base_pointer(v) || !liveness_.is_live_after(v, point_)) return no_point;
  if (file_.registers_of(v) != 0 && !is_fixed(file_.registers_of(v))) return no_point - 1;
  // A constant comes back with no load, and a value that is in memory already with no store.
  const uint32_t distance = liveness_.distance(v, point_);
  if (distance >= Liveness::far) return distance;
  const uint32_t weight = is_cheap(v) ? 4 : spills_.home_of(v) != nullptr ? 3 : 2;
  return std::min(distance * weight, Liveness::far - 1);
}

Register Allocator::any_of(RegisterMask registers) const {
  for (uint32_t skipped = shuffle_.below(std::popcount(registers)); skipped != 0; --skipped) registers &= registers - 1;
  return first_register(registers);
}

Register Allocator::best_victim(RegisterMask candidates) {
  if (shuffle_.overrules()) return any_of(candidates);
  Register victim = no_register;
  uint32_t best = 0;
  for_each_register(candidates, [&](Register r) {
    const uint32_t score = eviction_score(file_[r].value);
    if (victim != no_register && score <= best) return;
    victim = r;
    best = score;
  });
  return victim;
}

Register Allocator::choose_free(const Value* v, RegisterMask free, bool is_definition) const {
  if (shuffle_.overrules()) return any_of(free);
  const Interference& crossed = preferences_.crossed_by(v);
  const Region* region = order_[block_].region;
  if (!is_definition) {
    if (region != nullptr) narrow(free, preferences_.home(v));
    narrow(free, ~unsaved_);
  }
  narrow(free, ~crossed.overwritten);
  narrow(free, preferences_.phi_register(v));
  narrow(free, preferences_.fixed_use(v));
  narrow(free, ~crossed.fixed_inputs);
  if (region != nullptr) narrow(free, ~loop_registers_[region->index]);
  narrow(free, ~unsaved_);
  narrow(free, ~abi_.callee_saved);
  narrow(free, ~preferences_.soon_wanted(point_));
  return first_register(free);
}

// The register may be in use; its value is then lost by whatever fills it.
Register Allocator::choose(const Value* v, RegisterMask candidates, bool is_definition) {
  if (candidates == 0) throw CompilerFault("no register meets the op's constraints", v);
  const RegisterMask free = candidates & ~file_.used();
  return free != 0 ? choose_free(v, free, is_definition) : best_victim(candidates);
}

// A new value that is equal to `v`. It is not yet in its block's list.
Value* Allocator::make_twin(const Value* v, Op op, Type type, Register r) {
  Value* twin = f_.make_value(block_, op, type, {.line = line_});
  f_.locations.push_back({.reg = r});
  last_read_.push_back(0);
  if (!f_.namings.empty()) twins_.push_back({v, twin});
  return twin;
}

Value* Allocator::read(Register r) {
  last_read_[file_[r].copy->id] = point_;
  return file_[r].copy;
}

Value* Allocator::reload_source(Value* v, Value* reload) {
  if (states_[v->id].temporary != nullptr) return states_[v->id].temporary;
  if (spills_.home_of(v) == nullptr) {
    Value* store = make_twin(v, Op::StoreReg, v->type, no_register);
    store->block = v->block;
    store->position.line = v->position.line;
    spills_.add(v, liveness_.definition(v), store);
  }
  spills_.note_reload(v, reload, point_);
  return spills_.home_of(v);
}

// Emits the cheapest instruction that puts the value in the register. It becomes `promised`, if that is given.
void Allocator::fill(Value* v, Register r, Value* promised) {
  Value* copy = promised != nullptr ? promised : make_twin(v, Op::Invalid, v->type, r);
  copy->block = block_;
  copy->position.line = line_;
  if (is_base_pointer(v)) {
    copy->reset(Op::Copy, {v});
  } else if (states_[v->id].rematerialized) {
    copy->op = v->op;
    copy->aux_int = v->aux_int;
    copy->aux = v->aux;
    for (Value* base : v->args()) copy->add_arg(base);
  } else if (file_.registers_of(v) != 0) {
    copy->reset(Op::Copy, {read(first_register(file_.registers_of(v)))});
  } else {
    copy->reset(Op::LoadReg, {reload_source(v, copy)});
  }
  block_->values.push_back(copy);
  occupy(r, v, copy);
}

void Allocator::occupy(Register r, Value* v, Value* copy) {
  file_.assign(r, v, copy);
  unsaved_ &= ~mask_of(r);
}

void Allocator::define(Value* v, Register r) {
  occupy(r, v, v);
  preferences_.set_home(v, r);
  if (v->uses == 0 && v->op != Op::Phi) file_.release(mask_of(r));
}

namespace {

bool follows_its_predecessors(const Function& f) {
  const std::span<bool> seen = f.block_table<bool>();
  for (const Block* b : f.blocks) {
    const auto is_seen = [&](const Edge& edge) { return seen[edge.block->id]; };
    if (b != f.entry() && std::ranges::none_of(b->predecessors, is_seen)) return false;
    seen[b->id] = true;
  }
  return true;
}

}  // namespace

void allocate_registers(Function& f, PassContext& context) {
  // The pipeline has seen to most of this, but a function may be read from a file at this stage.
  const size_t block_count = f.blocks.size();
  split_edges_into_merges(f);
  if (f.blocks.size() != block_count || !follows_its_predecessors(f)) order_blocks(f);
  simplify_phis_of_one_edge(f);
  eliminate_copies(f);

  Allocator(f, context.shuffle).run();
  f.stage = Stage::Allocated;
}

}  // namespace assay
