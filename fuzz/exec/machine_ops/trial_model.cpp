// Draws a trial's inputs, and evaluates its ops' meanings on them.
#include "fuzz/exec/machine_ops/trial_model.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "backend/object/byte_order.h"
#include "fuzz/gen/constants.h"

namespace assay {
namespace {

bool is_nan(uint64_t bits, Type type) {
  return type == types::float32 ? std::isnan(std::bit_cast<float>(static_cast<uint32_t>(bits)))
                                : std::isnan(std::bit_cast<double>(bits));
}

}  // namespace

// The global's bytes as the ops' memory, and one choice of the bits that the hardware leaves undefined.
class TrialModel::World final : public Environment {
 public:
  World(const TrialModel& model, StateBytes& bytes, Random& random)
      : Environment({.machine = model.target_.machine}), state(bytes), address_(model.address_), random_(random) {}

  uint64_t load(uint64_t /*memory*/, uint64_t address, unsigned bytes) override {
    const uint8_t* field = find(address, bytes);
    return field != nullptr ? read_integer(field, bytes, queries.machine.big_endian) : 0;
  }
  uint64_t store(uint64_t memory, uint64_t address, unsigned bytes, uint64_t value) override {
    if (uint8_t* field = find(address, bytes)) write_integer(field, bytes, queries.machine.big_endian, value);
    return memory;
  }
  uint64_t zero_bytes(uint64_t memory, uint64_t address, uint64_t count) override {
    if (uint8_t* field = find(address, count)) std::memset(field, 0, count);
    return memory;
  }
  uint64_t move_bytes(uint64_t memory, uint64_t to, uint64_t from, uint64_t count) override {
    uint8_t* destination = find(to, count);
    const uint8_t* source = find(from, count);
    if (destination != nullptr && source != nullptr) std::memmove(destination, source, count);
    return memory;
  }
  uint64_t arbitrary(uint64_t /*number*/) override {
    undefined = true;
    return random_.next();
  }

  uint64_t alignment(uint64_t bytes) const {
    return std::bit_floor(std::clamp<uint64_t>(bytes, 1, queries.machine.word_size));
  }

  StateBytes& state;
  std::optional<uint64_t> first_address;
  uint64_t first_bytes = 0;
  bool strayed = false;
  bool undefined = false;

 private:
  uint8_t* find(uint64_t address, uint64_t bytes) {
    if (!first_address) first_address = address, first_bytes = bytes;
    const uint64_t offset = address - address_;
    const bool inside = offset >= TrialState::memory && offset < TrialState::size && bytes <= TrialState::size - offset;
    if (inside && offset % alignment(bytes) == 0) return &state[offset];
    strayed = true;
    return nullptr;
  }

  const uint64_t address_;
  Random& random_;
};

TrialModel::TrialModel(const Target& target, uint64_t address)
    : target_(target), ops_(*target.ops), address_(address), meanings_(ops_, target.machine), programs_(ops_.size()) {}

uint64_t TrialModel::get(const uint8_t* state, Register r, Type type) const {
  return read_integer(state + 8 * r, type->size(target_.machine.word_size), target_.machine.big_endian);
}

void TrialModel::set(StateBytes& state, Register r, Type type, uint64_t bits) const {
  write_integer(&state[8 * r], type->size(target_.machine.word_size), target_.machine.big_endian, bits);
}

bool TrialModel::draw(const OpTrial& trial, Random& random, TrialCase& run) {
  for (size_t i = 0; i < TrialState::size; i += 8) {
    const uint64_t junk = random.next();
    std::memcpy(&run.before[i], &junk, sizeof junk);
  }
  for (const TrialStep& step : trial.steps) {
    draw_operands(trial, step, random, run.before);
    aim(trial, step, random, run.before);
  }
  World world(*this, run.after, random);
  if (!predict(trial, world, run)) return false;

  // A bit is known only if it is the same whatever the undefined bits are.
  constexpr int other_worlds = 32;
  for (int i = 0; world.undefined && i < other_worlds; ++i) {
    TrialCase other{.before = run.before};
    World other_world(*this, other.after, random);
    predict(trial, other_world, other);
    for (size_t at = 0; at < TrialState::size; ++at) run.known[at] &= ~(run.after[at] ^ other.after[at]);
  }
  return true;
}

void TrialModel::draw_operands(const OpTrial& trial, const TrialStep& step, Random& random, StateBytes& state) {
  const OpInfo& info = ops_[step.op];
  uint64_t previous = step.aux_int;
  for (size_t i = 0; i < info.parameters.size(); ++i) {
    const Operand operand = info.parameters[i].operand;
    if (!in_register(operand) || step.inputs[i] == target_.abi.static_base) continue;
    const unsigned bits = std::max(8U, operand_bits(operand, target_.machine.word_size));
    uint64_t value = is_float(operand) ? boundary_float(random, bits) : boundary_integer(random, bits);
    if (random.one_in(3)) value = previous + random.among({0, 0, 1, -1});
    if (operand == Operand::Bool) value &= 1;
    if (operand == Operand::Ptr && random.one_in(2)) value = address_ + TrialState::memory + 8 * random.below(24);
    if (info.successors == OpInfo::many_successors) value = random.below(TrialState::successors);
    previous = value;
    const uint64_t junk = random.next() & ~low_mask(bits);
    set(state, step.inputs[i], trial.before[step.inputs[i]], (value & low_mask(bits)) | junk);
  }
}

// Moves the first pointer so that the op's first access falls in the global, and puts a boundary value there.
void TrialModel::aim(const OpTrial& trial, const TrialStep& step, Random& random, StateBytes& state) {
  const OpInfo& info = ops_[step.op];
  const auto pointer = std::ranges::find(info.parameters, Operand::Ptr, &Parameter::operand);
  if (pointer == info.parameters.end()) return;
  StateBytes copy = state;
  World world(*this, copy, random);
  evaluate(trial, step, 0, world);
  if (!world.first_address) return;

  uint64_t address = *world.first_address;
  const size_t index = pointer - info.parameters.begin();
  if (const Register r = step.inputs[index]; r != target_.abi.static_base) {
    const uint64_t wanted = address_ + TrialState::memory + world.alignment(world.first_bytes) * random.below(24);
    set(state, r, types::uintptr, get(state.data(), r, types::uintptr) + wanted - address);
    address = wanted;
  }
  if (world.first_bytes > 8 || !std::has_single_bit(world.first_bytes)) return;
  const unsigned bits = 8 * world.first_bytes;
  uint64_t value = bits >= 32 && random.one_in(3) ? boundary_float(random, bits) : boundary_integer(random, bits);
  if (in_register(info.parameters[index + 1].operand) && random.one_in(2)) {  // What a compare-and-swap expects.
    value = get(state.data(), step.inputs[index + 1], trial.before[step.inputs[index + 1]]);
  }
  World(*this, state, random).store(0, address, world.first_bytes, value);
}

TrialModel::Outputs TrialModel::evaluate(const OpTrial& trial, const TrialStep& step, uint64_t flags, World& world) {
  const OpInfo& info = ops_[step.op];
  std::array<uint64_t, Meaning::first_argument + 6> inputs{};
  inputs[Meaning::aux_int_input] = step.aux_int;
  inputs[Meaning::aux_input] = step.names_state ? address_ : 0;
  for (size_t i = 0; i < info.parameters.size(); ++i) {
    uint64_t& input = inputs[Meaning::first_argument + i];
    if (!in_register(info.parameters[i].operand)) {
      input = flags;
    } else if (step.inputs[i] != target_.abi.static_base) {
      input = get(world.state.data(), step.inputs[i], trial.before[step.inputs[i]]);
    }
  }
  if (info.successors == OpInfo::many_successors) return {1, 1, inputs[Meaning::first_argument]};

  std::optional<Program>& program = programs_[static_cast<size_t>(step.op)];
  if (!program) {
    const Meaning& meaning = meanings_.of(step.op);
    std::vector<Term> terms = {meaning.precondition, meaning.specified};
    terms.insert(terms.end(), meaning.results.begin(), meaning.results.end());
    program.emplace(meaning.graph, terms);
  }
  Outputs outputs{};
  program->run(inputs.data(), outputs.data(), world);
  return outputs;
}

bool TrialModel::predict(const OpTrial& trial, World& world, TrialCase& run) {
  run.after = run.before;
  run.known.fill(0xff);
  run.nans = 0;
  uint64_t flags = 0;
  for (const TrialStep& step : trial.steps) {
    const OpInfo& info = ops_[step.op];
    const Outputs outputs = evaluate(trial, step, flags, world);
    if (outputs[0] == 0 || world.strayed) return false;
    for (RegisterMask rest = info.registers.clobbers; rest != 0; rest &= rest - 1) {
      set(run.known, std::countr_zero(rest), types::uint64, 0);
    }
    for (size_t i = 0; i < info.results.size(); ++i) {
      if (info.results[i] == Operand::Flags) flags = outputs[2 + i];
      if (in_register(info.results[i])) set_result(trial, step, i, outputs, run);
    }
    if (info.is_block) {
      const uint64_t successor = info.successors == 2 ? outputs[2] == 0 : outputs[2];
      set(run.after, TrialState::markers / 8 + successor, types::uintptr, address_);
    }
  }
  return true;
}

void TrialModel::set_result(const OpTrial& trial, const TrialStep& step, size_t index, const Outputs& outputs,
                            TrialCase& run) {
  const Register r = step.outputs[index];
  const Type type = trial.after[r];
  const uint64_t bits = outputs[2 + index];
  const bool any_nan = type->is_float() && meanings_.of(step.op).makes_nan && is_nan(bits, type);
  const unsigned width = std::max(8U, operand_bits(ops_[step.op].results[index], target_.machine.word_size));
  set(run.after, r, type, bits);
  set(run.known, r, type, outputs[1] == 0 || any_nan ? 0 : low_mask(width));
  if (any_nan) run.nans |= mask_of(r);
}

std::string TrialModel::difference(const OpTrial& trial, const TrialCase& run, std::span<const uint8_t> actual) const {
  size_t at = 0;
  while (at < TrialState::size && ((run.after[at] ^ actual[at]) & run.known[at]) == 0) ++at;
  for (RegisterMask rest = run.nans; rest != 0; rest &= rest - 1) {
    const int r = std::countr_zero(rest);
    if (!is_nan(get(actual.data(), r, trial.after[r]), trial.after[r])) at = 8 * r;
  }
  if (at == TrialState::size) return "";

  std::string text = "the wrong successor ran";
  if (at < TrialState::markers) {
    const Register r = at / 8;
    const Type type = trial.after[r] != nullptr ? trial.after[r] : types::uint64;
    text = fmt::format("{} is {:#x}, not {:#x}", ops_.registers()[r].name, get(actual.data(), r, type),
                       get(run.after.data(), r, type));
  } else if (at >= TrialState::memory) {
    text = fmt::format("the byte at {:#x} is {:#x}, not {:#x}", address_ + at, actual[at], run.after[at]);
  }
  for (const TrialStep& step : trial.steps) {
    for (size_t i = 0; i < ops_[step.op].parameters.size(); ++i) {
      const Register r = step.inputs[i];
      if (!in_register(ops_[step.op].parameters[i].operand) || r == target_.abi.static_base) continue;
      text += fmt::format(", from {} = {:#x}", ops_.registers()[r].name, get(run.before.data(), r, trial.before[r]));
    }
  }
  return text;
}

}  // namespace assay
