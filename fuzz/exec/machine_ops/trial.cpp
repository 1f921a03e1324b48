// Chooses trials, and builds their functions.
#include "fuzz/exec/machine_ops/trial.h"

#include <fmt/core.h>

#include <bit>

#include "backend/rewrite/rule_book.h"
#include "fuzz/gen/constants.h"

namespace assay {
namespace {

bool reads_flags(const OpInfo& info) {
  return std::ranges::count(info.parameters, Operand::Flags, &Parameter::operand) != 0;
}
bool sets_flags(const OpInfo& info) { return std::ranges::count(info.results, Operand::Flags) != 0; }

Type type_of(Operand operand) {
  switch (operand) {
    case Operand::Mem: return types::mem;
    case Operand::Flags: return types::flags;
    case Operand::Float32: return types::float32;
    case Operand::Float64: return types::float64;
    default: return types::uintptr;
  }
}

// One of `allowed`, which is often one of `tempting` too, since ops go wrong where their registers coincide.
Register draw_register(Random& random, RegisterMask allowed, RegisterMask tempting = 0) {
  if ((allowed & tempting) != 0 && random.one_in(3)) allowed &= tempting;
  if (allowed == 0) return no_register;
  for (uint32_t skipped = random.below(std::popcount(allowed)); skipped != 0; --skipped) allowed &= allowed - 1;
  return static_cast<Register>(std::countr_zero(allowed));
}

int64_t draw_aux(Random& random, Operand operand, unsigned word_size) {
  const unsigned bits = operand_bits(operand, word_size);
  if (bits == 1) return random.below(2);
  if (is_float(operand)) return boundary_float(random, bits);
  const int64_t small = random.below(random.among({4, 65, 300}));
  const int64_t fields = int64_t{random.below(64)} << 8 | small;  // Two small numbers, as a bit field has.
  const int64_t boundary = boundary_integer(random, bits);
  return sign_extend(random.among({small, -small, fields, boundary, boundary, boundary}), bits / 8);
}

}  // namespace

TrialMaker::TrialMaker(const Target& target) : target_(target), ops_(*target.ops) {
  find_accesses();
  for (auto i = static_cast<size_t>(Op::GenericEnd); i < ops_.size(); ++i) {
    const auto op = static_cast<Op>(i);
    if (reads_flags(ops_[op])) {
      flag_readers_.push_back(op);
    } else if (sets_flags(ops_[op])) {
      flag_setters_.push_back(op);
    }
  }
}

void TrialMaker::find_accesses() {
  const RuleBook book(target_, {});
  Rewriter rewriter(book);
  for (size_t i = 0; i < book.size(); ++i) rewriter.disabled[i] = book.is_optional(i);
  for (const Type type : {types::uintptr, types::float32, types::float64}) {
    Module module;
    const Symbol* global = module.add_symbol(SymbolKind::Global, "g", type);
    Function& f = module.define(module.add_symbol(SymbolKind::Function, "f", module.types.func_of({}, {})), {});
    f.bind(target_);
    f.stage = Stage::Expanded;
    Block* block = f.add_block(Op::Exit);
    Value* memory = f.constant(Op::InitMem, types::mem);
    Value* address = block->add(Op::Addr, types::byte_pointer, {f.constant(Op::SB, types::uintptr)}, 0, global);
    Value* load = block->add(Op::Load, type, {address, memory});
    block->terminator->add_arg(block->add(Op::Store, types::mem, {address, load, memory}, 0, type));
    rewriter.rewrite(f, RuleSet::Lower, "lower");
    const Value* store = block->control();
    accesses_.push_back({type, store->arg(0)->op, store->arg(1)->op, store->op});
  }
}

const TrialMaker::Access& TrialMaker::access_for(Type type) const {
  return *std::ranges::find(accesses_, type, &Access::type);
}

size_t TrialMaker::pairings(Op op) const { return sets_flags(ops_[op]) ? flag_readers_.size() : 0; }

std::optional<OpTrial> TrialMaker::choose(Op op, size_t variant, Random& random) const {
  const OpInfo& info = ops_[op];
  OpTrial trial{.reversed = random.one_in(2)};
  RegisterMask free = target_.abi.allocatable;
  for (RegisterMask rest = free; rest != 0; rest &= rest - 1) {
    const int r = std::countr_zero(rest);
    trial.before[r] = trial.after[r] =
        ops_.registers()[r].bank == RegisterBank::Float ? types::float64 : types::uintptr;
  }
  if (!add_step(op, random, free, trial)) return std::nullopt;

  const bool keeps_flags = !info.is_block && !info.clobbers_flags && !sets_flags(info);
  const bool across = keeps_flags && !flag_setters_.empty() && variant % 2 == 1;
  if (reads_flags(info) || across) {
    if (!add_step(random.among(flag_setters_), random, free, trial)) return std::nullopt;
    std::swap(trial.steps[0], trial.steps[1]);
  }
  if (sets_flags(info) || across) {
    const Op reader = across ? random.among(flag_readers_) : flag_readers_[variant % flag_readers_.size()];
    if (!add_step(reader, random, free, trial)) return std::nullopt;
  }
  trial.base = draw_register(random, free & ops_[access_for(types::uintptr).load].registers.inputs[0]);
  if (trial.base == no_register) return std::nullopt;
  trial.before[trial.base] = trial.after[trial.base] = nullptr;
  return trial;
}

// Steps share no registers, so that each sees what was loaded, and leaves what is stored.
bool TrialMaker::add_step(Op op, Random& random, RegisterMask& free, OpTrial& trial) const {
  const OpInfo& info = ops_[op];
  const RegisterConstraints& constraints = info.registers;
  if ((constraints.clobbers & target_.abi.allocatable & ~free) != 0) return false;
  TrialStep step{.op = op};
  if (info.aux_int) step.aux_int = draw_aux(random, info.aux_int->operand, target_.machine.word_size);

  RegisterMask read = 0, written = 0;
  for (size_t i = 0; i < info.parameters.size(); ++i) {
    if (!in_register(info.parameters[i].operand)) continue;
    if ((constraints.inputs[i] & mask_of(target_.abi.static_base)) != 0 && random.one_in(4)) {
      step.inputs[i] = target_.abi.static_base;
      step.names_state = true;
      step.aux_int = (step.aux_int & ~int64_t{0xffffffff}) | (TrialState::memory + 8 * random.below(16));
      step.aux_int = sign_extend(step.aux_int, operand_bits(info.aux_int->operand, target_.machine.word_size) / 8);
      continue;
    }
    const RegisterMask also = i == 0 && constraints.result_in_arg0 ? constraints.outputs[0] : free;
    const Register r = step.inputs[i] = draw_register(random, constraints.inputs[i] & free & also, read);
    const Type type = type_of(info.parameters[i].operand);
    if (r == no_register || ((read & mask_of(r)) != 0 && trial.before[r] != type)) return false;
    trial.before[r] = trial.after[r] = type;
    read |= mask_of(r);
  }
  for (size_t i = 0; i < info.results.size(); ++i) {
    if (!in_register(info.results[i])) continue;
    const RegisterMask allowed =
        constraints.outputs[i] & free & ~written & ~(constraints.result_not_in_args ? read : 0);
    const Register r = i == 0 && constraints.result_in_arg0 ? step.inputs[0] : draw_register(random, allowed, read);
    if (r == no_register) return false;
    step.outputs[i] = r;
    trial.after[r] = type_of(info.results[i]);
    written |= mask_of(r);
  }
  free &= ~(read | written | constraints.clobbers);
  trial.steps.push_back(step);
  return true;
}

// Only the emitter reads the function, so an operand is a value that has a location and is in no block.
void TrialMaker::build(const OpTrial& trial, const Symbol* state, Function& f) const {
  f.bind(target_);
  f.stage = Stage::Allocated;
  Block* block = f.add_block();
  const auto locate = [&](Value* v, Register first, Register second = no_register) {
    f.locations.resize(f.value_limit());
    f.locations[v->id] = {first, second};
    return v;
  };
  const auto operand = [&](Type type, Register r) { return locate(f.make_value(block, Op::Copy, type), r); };
  Value* memory = operand(types::mem, no_register);
  Value* base = block->add(access_for(types::uintptr).address, types::uintptr,
                           {operand(types::uintptr, target_.abi.static_base)}, 0, state);
  locate(base, trial.base);
  const auto store = [&](Block* in, Value* value, size_t offset) {
    in->add(access_for(value->type).store, types::mem, {base, value, memory}, offset);
  };

  for (size_t r = 0; r < trial.before.size(); ++r) {
    if (const Type type = trial.before[r]) locate(block->add(access_for(type).load, type, {base, memory}, 8 * r), r);
  }
  for (const TrialStep& step : trial.steps) {
    const OpInfo& info = ops_[step.op];
    Type type = info.results.empty() ? types::void_ : type_of(info.results[0]);
    if (info.results.size() == 2) type = f.types().tuple_of(type, type_of(info.results[1]));
    Value* v = info.is_block ? block->terminator : block->add(step.op, type);
    v->op = step.op;
    v->aux_int = step.aux_int;
    v->aux = step.names_state ? state : nullptr;
    for (size_t i = 0; i < info.parameters.size(); ++i) {
      const Operand kind = info.parameters[i].operand;
      v->add_arg(operand(type_of(kind), in_register(kind) ? step.inputs[i] : no_register));
    }
    const auto output = [&](size_t i) {
      return i < info.results.size() && in_register(info.results[i]) ? step.outputs[i] : no_register;
    };
    locate(v, output(0), output(1));
  }

  const OpInfo& last = ops_[trial.steps.back().op];
  const size_t arms = !last.is_block ? 0 : last.successors == 2 ? 2 : TrialState::successors;
  for (size_t i = 0; i < arms; ++i) {
    block->add_edge_to(f.add_block());
    store(block->successor(i), base, TrialState::markers + 8 * i);
  }
  if (trial.reversed) std::reverse(f.blocks.begin() + 1, f.blocks.end());
  Block* end = f.add_block(Op::Ret);
  for (size_t i = 0; i < arms; ++i) block->successor(i)->add_edge_to(end);
  if (arms == 0) block->add_edge_to(end);
  for (size_t r = 0; r < trial.after.size(); ++r) {
    if (const Type type = trial.after[r]) store(end, operand(type, r), 8 * r);
  }
  f.locations.resize(f.value_limit());
}

std::string TrialMaker::describe(const OpTrial& trial) const {
  std::string text;
  for (const TrialStep& step : trial.steps) {
    const OpInfo& info = ops_[step.op];
    text += (text.empty() ? "" : "; ") + info.name;
    if (info.aux_int) text += fmt::format(" [{}]", step.aux_int);
    for (size_t i = 0; i < info.parameters.size(); ++i) {
      if (in_register(info.parameters[i].operand)) text += " " + ops_.registers()[step.inputs[i]].name;
    }
    for (size_t i = 0; i < info.results.size(); ++i) {
      if (in_register(info.results[i])) text += " -> " + ops_.registers()[step.outputs[i]].name;
    }
  }
  return text;
}

}  // namespace assay
