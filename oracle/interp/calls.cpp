// The interpreter's calls and returns, and its external functions.
#include <fmt/core.h>

#include "oracle/interp/execution.h"
#include "oracle/interp/interpreter.h"

namespace assay {

const Routine& Execution::routine_of(const Symbol* function) {
  Body& body = bodies_[function->in_runtime][function->index];
  if (body.routine == nullptr) {
    if (routine_count_ == routines_.size()) routines_.emplace_back();
    const Function& f = body.function != nullptr ? *body.function : *function->body;
    queries.types = &f.types();
    decoder_.decode(f, globals_, rigour_, *this, routines_[routine_count_]);
    body.routine = &routines_[routine_count_++];
  }
  return *body.routine;
}

const Symbol* Execution::function_at(Cell address, Type signature) const {
  if (!address.tag.is_address()) require_specified(address.tag, "the code pointer");
  const uint64_t bits = address.bits & word_mask_, number = (bits - code_address) / 16;
  const std::span<const Symbol* const> symbols = (number % 2 != 0 ? runtime_module() : *module_).symbols();
  const Symbol* callee = number / 2 < symbols.size() ? symbols[number / 2] : nullptr;
  if (callee == nullptr || callee->kind != SymbolKind::Function || function_address(callee) != bits ||
      (rigour_ == Rigour::Exact && address.tag != Tag::address(bits))) {
    throw InvalidRun{"its code pointer is not the address of a function"};
  }
  // The runtime's types are in a table of their own.
  if (callee->type != signature && to_string(callee->type) != to_string(signature)) {
    throw InvalidRun{fmt::format("it calls {}, which is a {}", callee->name, to_string(callee->type))};
  }
  return callee;
}

void Execution::gather(Range ports) {
  leaves_.clear();
  for (const auto& [transfer, cell] : ports.of(routine_->ports)) {
    const Cell sent = cell != Routine::no_cell ? cells_[cell]
                                               : memory_.read(stack_pointer_ + transfer.stack_offset,
                                                              transfer.travel_bytes, current_->value);
    if (transfer.travel_bytes != transfer.bytes && !sent.tag && !transfer.is_extended(sent.bits)) {
      throw InvalidRun{fmt::format("piece {} is not extended as the calling convention says", transfer.piece)};
    }
    if (transfer.leaf >= leaves_.size()) leaves_.resize(transfer.leaf + 1);
    leaves_[transfer.leaf].bits |= transfer.receive(sent.bits);
    if (sent.tag) leaves_[transfer.leaf].tag = sent.tag;
  }
}

void Execution::scatter(Range ports) {
  for (const auto& [transfer, cell] : ports.of(routine_->ports)) {
    const Cell& leaf = leaves_[transfer.leaf];
    const Cell received{junk_.above(leaf.bits >> transfer.shift, transfer.bytes), leaf.tag};
    if (cell != Routine::no_cell) {
      cells_[cell] = received;
    } else {
      memory_.write(stack_pointer_ + transfer.stack_offset, transfer.travel_bytes, received);
    }
  }
}

void Execution::observe_leaves(std::span<const Field> values, std::string_view what,
                               std::vector<uint64_t>& bits) const {
  bits.resize(leaves_.size());
  size_t next = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    for_each_leaf(values[i].type, word_size_, [&](Type leaf, int64_t) {
      const Cell& cell = leaves_[next];
      if (cell.tag && !memory_.is_observable(cell.tag, leaf))
        require_specified(cell.tag, fmt::format("{} {}", what, i + 1));
      bits[next++] = cell.bits;
    });
  }
}

const Instruction* Execution::call(const Instruction& instruction) {
  const Routine::Site& site = routine_->sites[instruction.aux];
  const Symbol* callee = site.callee != nullptr ? site.callee : function_at(cells_[site.code], site.signature);
  gather(site.arguments);
  if (site.context != Routine::no_cell) return invoke(callee, &instruction, cells_[site.context]);
  return invoke(callee, &instruction, {});
}

const Instruction* Execution::invoke(const Symbol* callee, const Instruction* call, std::optional<Cell> context) {
  if (callee->panic) return panic(*callee->panic, call);
  if (callee->body != nullptr) return enter(routine_of(callee), call, context);
  call_external(callee);
  return resume(call);
}

void Execution::call_external(const Symbol* callee) {
  const size_t place = outcome_->calls.size();
  if (place == max_external_calls) throw AbandonedRun{fmt::format("it has made {} external calls", place)};
  ExternalCall& record = outcome_->calls.emplace_back();
  record.callee = callee;
  observe_leaves(callee->type->fields, "argument", record.arguments);
  memory_.observe_data();
  spend(memory_.data().size() / 256);
  if (place < recorded_call_limit(*invocation_)) {
    outcome_->memory_at_calls.insert(outcome_->memory_at_calls.end(), memory_.data().begin(), memory_.data().end());
  }
  external_results(callee, place, word_size_, record.results);
  leaves_.clear();
  for (const uint64_t bits : record.results) leaves_.push_back({bits});
}

const Instruction* Execution::enter(const Routine& routine, const Instruction* call, std::optional<Cell> context) {
  constexpr size_t max_live_cells = 1 << 20;  // So that a guest's stack has room to spill them all.
  const size_t first_cell = frames_.empty() ? 0 : frames_.back().first_cell + routine_->cell_count;
  if (frames_.size() == Interpreter::max_call_depth || first_cell > max_live_cells) {
    throw AbandonedRun{fmt::format("calls are nested {} deep", frames_.size())};
  }
  const uint64_t frame_bytes = uint64_t{routine.bytes_below} + routine.bytes_above;
  spend(frame_bytes / 64);
  const Memory::Frame memory = memory_.push_frame(frame_bytes);
  if (first_cell + routine.cell_count > all_cells_.size()) all_cells_.resize(first_cell + routine.cell_count);
  frames_.push_back({&routine, call, first_cell, memory, memory.address + routine.bytes_below});
  switch_to(frames_.back());

  for (const Routine::Object& object : routine.objects) {
    memory_.add_object(stack_pointer_ + object.offset, object.size, object.alignment, object.symbol);
  }
  for (const Routine::Constant& constant : routine.constants) cells_[constant.cell] = {constant.bits};
  if (routine.function->stage == Stage::Allocated) {
    clobber(~RegisterMask{0}, true);
    cells_[target_.abi.stack_pointer] = {stack_pointer_};
    cells_[target_.abi.static_base] = {0};
  }
  cells_[routine.unused_cell] = {};
  const Tag no_context = rigour_ == Rigour::Exact ? Tag(Taint::Uninitialised, nullptr) : Tag();
  cells_[routine.context_cell] = context.value_or(Cell{junk_.next(), no_context});
  scatter(routine.parameters);
  return jump(0);
}

void Execution::switch_to(const Frame& frame) {
  routine_ = frame.routine;
  cells_ = all_cells_.data() + frame.first_cell;
  stack_pointer_ = frame.stack_pointer;
}

const Instruction* Execution::leave(const Instruction& instruction) {
  const Routine::Site& site = routine_->sites[instruction.aux];
  gather(site.arguments);
  const Frame frame = frames_.back();
  memory_.pop_frame(frame.memory, routine_->objects.size());
  frames_.pop_back();
  if (!frames_.empty()) switch_to(frames_.back());
  return resume(frame.call);
}

const Instruction* Execution::resume(const Instruction* call) {
  if (call == nullptr) {
    observe_leaves(invocation_->function->type->results, "result", outcome_->results);
    return nullptr;
  }
  const Routine::Site& site = routine_->sites[call->aux];
  if (routine_->function->stage == Stage::Allocated) {
    const Abi& abi = target_.abi;
    clobber(~(abi.callee_saved | mask_of(abi.stack_pointer) | mask_of(abi.static_base)), true);
  }
  memory_.forget(stack_pointer_, site.stack_bytes);
  scatter(site.results);
  return call + 1;
}

}  // namespace assay
