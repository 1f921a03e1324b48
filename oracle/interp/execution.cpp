// The interpreter's main loop, and the ops whose meaning is their structure.
#include "oracle/interp/execution.h"

#include <fmt/core.h>

#include "backend/ir/text.h"
#include "oracle/interp/barrier_log.h"

namespace assay {
namespace {

bool computes_pointer(const Value& v) {
  constexpr Op arithmetic[] = {Op::OffPtr, Op::FieldPtr, Op::AddPtr, Op::SubPtr, Op::PtrIndex, Op::Convert};
  return v.type->is_pointer() && std::ranges::count(arithmetic, v.op) != 0;
}

}  // namespace

Execution::Execution(const Target& target, InterpreterOptions options)
    : Environment({.machine = target.machine}),
      target_(target),
      options_(options),
      word_size_(target.machine.word_size),
      word_mask_(byte_mask(word_size_)),
      memory_(target.machine, junk_),
      decoder_(target) {}

void Execution::prepare(const Module& module, std::span<const Function* const> bodies) {
  module_ = &module;
  routine_count_ = 0;
  globals_.compute(module, word_size_);
  bodies_[0].assign(module.symbols().size(), {});
  bodies_[1].assign(runtime_module().symbols().size(), {});
  for (const Function* body : bodies) bodies_[body->symbol->in_runtime][body->symbol->index].function = body;
  const bool all_source = std::ranges::all_of(module.functions(), [](auto* f) { return f->stage == Stage::Source; });
  rigour_ = !bodies.empty() ? Rigour::Concrete : all_source ? Rigour::Exact : Rigour::Values;
}

// Lowered code chooses between values by masks and conditional moves, through which taint seems to flow from the one
// that was not chosen. So at a later stage a run is valid after all if no junk that is tried changes its outcome.
void Execution::run(const Invocation& invocation, Outcome& outcome, uint64_t fuel, const Interpreter::Watcher* watcher,
                    uint64_t junk_seed) {
  constexpr uint64_t junk_trials = 32;
  run_once(invocation, outcome, fuel, watcher, junk_seed);
  if (outcome.ending != Ending::Invalid || rigour_ != Rigour::Values) return;
  rigour_ = Rigour::Concrete;
  Outcome first;
  Outcome other;
  run_once(invocation, first, fuel, nullptr, 0);
  bool steady = first.finished();
  for (uint64_t seed = 1; steady && seed < junk_trials; ++seed) {
    run_once(invocation, other, fuel, nullptr, seed);
    steady = difference(invocation, target_.machine, first, other).empty();
  }
  rigour_ = Rigour::Values;
  if (steady) outcome = std::move(first);
}

void Execution::run_once(const Invocation& invocation, Outcome& outcome, uint64_t fuel,
                         const Interpreter::Watcher* watcher, uint64_t junk_seed) {
  invocation_ = &invocation;
  outcome_ = &outcome;
  outcome.clear();
  fuel_ = fuel;
  current_ = nullptr;
  frames_.clear();
  junk_ = Junk(junk_seed);
  memory_.reset(invocation, rigour_);
  leaves_.clear();
  for (const Field& parameter : invocation.function->type->fields) {
    for_each_leaf(parameter.type, word_size_, [&](Type leaf, int64_t) {
      const uint64_t bits = invocation.arguments[leaves_.size()];
      leaves_.push_back({bits, leaf->is_pointer() ? memory_.tag_of_pointer(bits) : Tag()});
      junk_.mix(bits);
    });
  }

  const auto stop = [&](Ending ending, const std::string& cause) {
    outcome.ending = ending;
    outcome.results.clear();
    outcome.detail = cause;
    if (current_ == nullptr) return;
    const Value& v = *current_->value;
    outcome.detail = fmt::format("in {}, at `{}`: {}", v.block->function->symbol->name, to_string(v), cause);
  };
  try {
    const Instruction* first = invoke(invocation.function, nullptr, {});
    watcher != nullptr || options_.confines_pointers ? execute_watched(first, watcher) : execute(first);
    memory_.observe_data();
  } catch (const InvalidRun& invalid) {
    stop(Ending::Invalid, invalid.cause);
    outcome.broke_precondition = invalid.is_precondition;
  } catch (const AbandonedRun& abandoned) {
    stop(Ending::OutOfFuel, abandoned.cause);
  }
  outcome.memory.assign(memory_.data().begin(), memory_.data().end());
  outcome.fuel_used = fuel - fuel_;
}

void Execution::spend(uint64_t fuel) {
  if (fuel > fuel_) throw AbandonedRun{"the interpreter ran out of fuel"};
  fuel_ -= fuel;
}

const Instruction* Execution::jump(uint32_t index) {
  const Routine::Jump& jump = routine_->jumps[index];
  spend(jump.cost);
  const std::span<const Routine::Move> moves = jump.moves.of(routine_->moves);
  if (moves.size() > moving_.size()) moving_.resize(moves.size());
  for (size_t i = 0; i < moves.size(); ++i) moving_[i] = cells_[moves[i].from];
  for (size_t i = 0; i < moves.size(); ++i) cells_[moves[i].to] = moving_[i];
  return &routine_->instructions[jump.target];
}

[[gnu::always_inline]] inline const Instruction* Execution::step(const Instruction& instruction) {
  current_ = &instruction;
  const auto operand = [&](size_t i) -> Cell& { return cells_[instruction.operands[i]]; };
  const auto result = [&]() -> Cell& { return cells_[instruction.results[0]]; };
  switch (instruction.action) {
    case Action::Compute:
    case Action::Branch: {
      Inputs inputs;
      Outputs outputs;
      const bool tainted = read_operands(instruction, inputs);
      instruction.op->program.run(inputs.data(), outputs.data(), *this);
      if (tainted) gather_sources(instruction);
      const Tag tag = tainted ? result_tag(instruction, 0, outputs[0]) : Tag();
      if (instruction.action == Action::Branch) {
        require_specified(tag, "the branch");
        if (instruction.op->guarded) check_precondition(instruction, inputs, outputs[1] != 0);
        return jump(instruction.results[0] + (outputs[0] == 0));
      }
      result() = {junk_.above(outputs[0], instruction.op->result_bytes[0]), tag};
      break;
    }
    case Action::Evaluate: evaluate(instruction); break;
    case Action::Copy:
      result() = operand(0);
      for (size_t i = 1; i < instruction.aux; ++i) (&result())[i] = (&operand(0))[i];
      break;
    case Action::Narrow: result() = {operand(0).bits & byte_mask(instruction.aux), operand(0).tag}; break;
    case Action::Choose: {
      const Cell condition = operand(2);
      std::copy_n(&operand((condition.bits & 1) != 0 ? 0 : 1), instruction.aux, &result());
      for (size_t i = 0; condition.tag && i < instruction.aux; ++i) (&result())[i].tag = condition.tag;
      break;
    }
    case Action::Zero: std::fill_n(&result(), instruction.aux, Cell()); break;
    case Action::Load: load_value(instruction); break;
    case Action::Store: store_value(instruction); break;
    case Action::Spill: spill(instruction); break;
    case Action::Reload: reload(instruction); break;
    case Action::Forget:
      spend(instruction.aux / 64);
      memory_.forget(stack_pointer_ + instruction.aux_int, instruction.aux);
      break;
    case Action::FrameAddress:
      result() = {stack_pointer_ + instruction.aux_int,
                  rigour_ == Rigour::Exact ? Tag(Taint::AddressBits, instruction.value) : Tag()};
      break;
    case Action::MarkLocal: result().tag = Tag::address(frames_.back().memory.first_object + instruction.aux); break;
    case Action::MarkGlobal: result().tag = Tag::address(instruction.aux); break;
    case Action::Clobber: clobber(instruction.aux, instruction.aux_int != 0); break;
    case Action::NilCheck: return check_nil(instruction);
    case Action::Call: return call(instruction);
    case Action::Panic: return panic(static_cast<PanicKind>(instruction.aux), &instruction);
    case Action::Jump: return jump(instruction.aux);
    case Action::JumpTable:
      require_specified(operand(0).tag, "the jump");
      if ((operand(0).bits & word_mask_) >= instruction.aux_int) throw InvalidRun{"its index is out of range"};
      return jump(instruction.aux + (operand(0).bits & word_mask_));
    case Action::Return: return leave(instruction);
    case Action::Exit: throw InvalidRun{"the end of the block was reached without a panic"};
  }
  return &instruction + 1;
}

void Execution::execute_one(const Instruction& instruction) { step(instruction); }

void Execution::execute(const Instruction* next) {
  while (next != nullptr) next = step(*next);
}

void Execution::execute_watched(const Instruction* next, const Interpreter::Watcher* watcher) {
  while (next != nullptr) {
    const Instruction& done = *next;
    next = step(done);
    if (next != nullptr && next->value == done.value) continue;  // A value may take several instructions.
    const bool has_bits = next != nullptr && done.action < Action::Call && done.value->type->is_scalar();
    if (options_.confines_pointers && has_bits && computes_pointer(*done.value) && is_stray(cells_[done.results[0]]))
      throw InvalidRun{"it points outside its object"};
    if (watcher != nullptr) (*watcher)(*done.value, has_bits ? cells_[done.results[0]].bits : 0);
  }
}

bool Execution::is_stray(Cell pointer) const {
  return pointer.tag.is_address() ? !memory_.in_bounds(pointer, true) : !pointer.tag && !memory_.is_nil(pointer);
}

void Execution::clobber(RegisterMask registers, bool flags) {
  for (; registers != 0; registers &= registers - 1) cells_[std::countr_zero(registers)] = {junk_.next()};
  if (flags) cells_[Routine::flags_cell] = {junk_.next()};
}

void Execution::require_specified(Tag tag, std::string_view what) const {
  if (tag) throw InvalidRun{fmt::format("{} depends on {}", what, memory_.explain(tag))};
}

// Some 32-bit targets that allow a misaligned integer do not allow a misaligned float.
unsigned Execution::alignment_for(unsigned size, bool is_float) const {
  return target_.machine.unaligned_access && !(is_float && word_size_ == 4) ? 1 : std::min(size, word_size_);
}

void Execution::load_value(const Instruction& instruction) {
  const Value* v = instruction.value;
  const Cell pointer = cells_[instruction.operands[0]];
  Cell* result = cells_ + instruction.results[0];
  for_each_leaf(v->type, word_size_, [&](Type leaf, int64_t offset) {
    const uint64_t address = (pointer.bits + offset) & word_mask_;
    const unsigned size = leaf->size(word_size_);
    memory_.check({address, pointer.tag}, size, alignment_for(size, leaf->is_float()));
    const Cell cell = memory_.read(address, size, v);
    if (rigour_ == Rigour::Exact) {
      // Dereference copies, as Move does.
      if (cell.tag.taint() == Taint::Uninitialised && v->op == Op::Load) {
        throw InvalidRun{"it reads uninitialised memory or padding"};
      }
      if (leaf->is_bool() && cell.bits > 1 && !cell.tag)
        throw InvalidRun{fmt::format("it reads {} as a bool", cell.bits)};
    }
    *result++ = {junk_.above(cell.bits, size), cell.tag};
  });
}

void Execution::store_value(const Instruction& instruction) {
  const Cell pointer = cells_[instruction.operands[0]];
  const Cell* value = cells_ + instruction.operands[1];
  for_each_leaf(instruction.value->aux_type(), word_size_, [&](Type leaf, int64_t offset) {
    const uint64_t address = (pointer.bits + offset) & word_mask_;
    const unsigned size = leaf->size(word_size_);
    memory_.check({address, pointer.tag}, size, alignment_for(size, leaf->is_float()));
    memory_.write(address, size, *value++);
    if (rigour_ == Rigour::Exact) note_write(*invocation_, word_size_, address, size, leaf, *outcome_);
  });
}

void Execution::spill(const Instruction& instruction) {
  const Cell* value = cells_ + instruction.operands[0];
  for_each_leaf(reinterpret_cast<Type>(instruction.aux), word_size_, [&](Type leaf, int64_t offset) {
    memory_.write(stack_pointer_ + instruction.aux_int + offset, leaf->size(word_size_), *value++);
  });
}

void Execution::reload(const Instruction& instruction) {
  const Type type = instruction.value->type;
  const unsigned size = type->size(word_size_);
  Cell cell = memory_.read(stack_pointer_ + instruction.aux_int, size, instruction.value);
  if (type->is_signed()) cell.bits = sign_extend(static_cast<int64_t>(cell.bits), size);
  if (type->is_float()) cell.bits = junk_.above(cell.bits, size);
  cells_[instruction.results[0]] = cell;
}

}  // namespace assay
