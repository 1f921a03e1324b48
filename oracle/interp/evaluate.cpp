// Runs the meaning of an op: its precondition, its accesses to memory, and the taints of its results.
#include <fmt/core.h>

#include "oracle/interp/barrier_log.h"
#include "oracle/interp/execution.h"

namespace assay {
namespace {

Taint nan_taint(const OpInfo& info, size_t result, uint64_t bits) {
  if (result >= info.results.size()) return Taint::None;
  if (info.results[result] == Operand::Float32 && is_nan(bits, 4)) return Taint::Nan32;
  return info.results[result] == Operand::Float64 && is_nan(bits, 8) ? Taint::Nan64 : Taint::None;
}

}  // namespace

void Execution::gather_sources(const Instruction& instruction) {
  for (size_t i = 0; i < instruction.operand_count; ++i) sources_[i] = cells_[instruction.operands[i]];
  sources_[max_operands] = {};
}

Tag Execution::result_tag(const Instruction& instruction, size_t result, uint64_t bits) const {
  const PreparedOp& op = *instruction.op;
  return op.results[result].propagate(sources_, nan_taint(op.info, result, bits), instruction.value, memory_);
}

void Execution::evaluate(const Instruction& instruction) {
  const PreparedOp& op = *instruction.op;
  Inputs inputs;
  Outputs outputs;
  bool tainted = read_operands(instruction, inputs);
  gather_sources(instruction);
  op.program.run(inputs.data(), outputs.data(), *this);
  tainted |= static_cast<bool>(sources_[max_operands].tag);

  const bool tracked = rigour_ != Rigour::Concrete;
  bool specified = !op.guarded || outputs[op.result_count + 1] != 0;
  if (op.guarded && (tainted || outputs[op.result_count] == 0)) {
    check_precondition(instruction, inputs, outputs[op.result_count] != 0);
    specified &= outputs[op.result_count] != 0 || !is_generic(instruction.value->op);
  }
  for (size_t i = 0; i < op.result_count; ++i) {
    Cell cell{outputs[i], tainted ? result_tag(instruction, i, outputs[i]) : Tag()};
    const Taint nan = op.makes_nan ? nan_taint(op.info, i, cell.bits) : Taint::None;
    if (!specified && op.info.results[i] != Operand::Mem) {
      cell.bits = junk_.next();
      if (tracked && !cell.tag) cell.tag = Tag(Taint::OutOfRange, instruction.value);
    } else if (nan != Taint::None) {
      cell.bits = junk_.next() | (nan == Taint::Nan32 ? 0x7fc00000 : 0x7ff8000000000000);
      if (tracked && !cell.tag) cell.tag = Tag(nan, instruction.value);
    }
    cells_[instruction.results[i]] = {junk_.above(cell.bits, op.result_bytes[i]), cell.tag};
  }
}

// An unspecified operand could be anything, so the precondition must hold at its extremes too.
void Execution::check_precondition(const Instruction& instruction, const Inputs& inputs, bool holds) {
  const PreparedOp& op = *instruction.op;
  const std::string& text = op.info.meaning.precondition.text;
  if (options_.speculates && rigour_ == Rigour::Concrete && !op.info.has_effect) return;
  if (!holds) throw InvalidRun{fmt::format("its precondition, {}, is false", text), !op.touches_memory};
  for (size_t i = 0; i < instruction.operand_count; ++i) {
    const Tag tag = cells_[instruction.operands[i]].tag;
    const Operand operand = op.info.parameters[i].operand;
    if (!tag || (op.precondition.depends >> i & 1) == 0 || (tag.is_address() && operand == Operand::Ptr)) continue;
    const uint64_t sign = uint64_t{1} << (std::max(operand_bits(operand, word_size_), 1U) - 1);
    for (const uint64_t extreme : {uint64_t{0}, ~uint64_t{0}, sign, sign - 1}) {
      Inputs probe = inputs;
      probe[Meaning::first_argument + i] = extreme;
      Outputs outputs{};
      if (!op.touches_memory) op.program.run(probe.data(), outputs.data(), *this);
      if (outputs[op.result_count] == 0) require_specified(tag, fmt::format("its precondition, {},", text));
    }
  }
}

void Execution::check_access(uint64_t address, uint64_t size, size_t pointer, bool is_scalar) {
  const PreparedOp& op = *current_->op;
  const Value* v = current_->value;
  unsigned alignment = 1;
  if (is_scalar) {
    const bool is_atomic = op.info.has_effect && is_generic(v->op);
    alignment = is_atomic ? size : alignment_for(size, false);
  } else if (op.info.aux == AuxKind::Type && v->aux != nullptr) {
    alignment = alignment_for(std::max<int64_t>(v->aux_type()->alignment(word_size_), 1), false);
  }
  memory_.check({address, sources_[op.pointers[pointer]].tag}, size, alignment);
}

void Execution::wrote(uint64_t address, uint64_t size) {
  if (rigour_ != Rigour::Exact) return;
  const Type type = current_->op->info.aux == AuxKind::Type ? current_->value->aux_type() : nullptr;
  note_write(*invocation_, word_size_, address, size, type, *outcome_);
}

uint64_t Execution::load(uint64_t /*memory*/, uint64_t address, unsigned bytes) {
  check_access(address, bytes, 0, true);
  const Cell cell = memory_.read(address, bytes, current_->value);
  if (rigour_ == Rigour::Exact && cell.tag.taint() == Taint::Uninitialised) {
    throw InvalidRun{"it reads uninitialised memory or padding"};
  }
  if (!sources_[max_operands].tag) sources_[max_operands] = cell;
  return cell.bits;
}

uint64_t Execution::store(uint64_t memory, uint64_t address, unsigned bytes, uint64_t value) {
  check_access(address, bytes, 0, true);
  const Tag tag = rigour_ == Rigour::Concrete
                      ? Tag()
                      : current_->op->stored.propagate(sources_, Taint::None, current_->value, memory_);
  memory_.write(address, bytes, {value, tag});
  wrote(address, bytes);
  return memory;
}

uint64_t Execution::zero_bytes(uint64_t memory, uint64_t address, uint64_t count) {
  check_access(address, count, 0, false);
  memory_.zero(address, count);
  wrote(address, count);
  spend(count / 64);
  return memory;
}

uint64_t Execution::move_bytes(uint64_t memory, uint64_t to, uint64_t from, uint64_t count) {
  check_access(to, count, 0, false);
  check_access(from, count, 1, false);
  memory_.move(to, from, count);
  wrote(to, count);
  spend(count / 64);
  return memory;
}

}  // namespace assay
