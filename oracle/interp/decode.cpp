// Decodes a function's values and blocks into a Routine.
#include <fmt/core.h>

#include "oracle/interp/routine.h"

namespace assay {
namespace {

constexpr uint32_t no_object = 0xffffffff;
constexpr size_t max_cells = 16 << 20;

uint64_t handle(const void* pointer) { return reinterpret_cast<uintptr_t>(pointer); }

size_t field_index(const Value* v, const OpInfo& info) {
  return info.structure_index >= 0 ? info.structure_index : v->aux_int;
}

// Which leaf of the whole a part starts at.
size_t first_leaf(Type whole, size_t field) {
  return whole->is(TypeKind::Array) ? field * count_leaves(whole->element) : count_leaves(whole->fields.first(field));
}

}  // namespace

void Decoder::decode(const Function& f, const GlobalLayout& globals, Rigour rigour, Environment& environment,
                     Routine& routine) {
  function_ = &f;
  globals_ = &globals;
  environment_ = &environment;
  routine_ = &routine;
  rigour_ = rigour;
  allocated_ = f.stage == Stage::Allocated;
  junk_ = Junk();
  routine.instructions.clear();
  routine.constants.clear();
  routine.jumps.assign(1, {f.entry()->id});
  routine.moves.clear();
  routine.sites.clear();
  routine.ports.clear();
  routine.objects.clear();
  routine.bytes_below = routine.bytes_above = 0;
  symbol_objects_.assign(f.stack_symbol_count(), no_object);
  block_starts_.resize(f.block_limit());

  assign_cells();
  decode_entry();
  const bool scheduled = f.stage >= Stage::Scheduled;
  if (!scheduled) order_.start(f);
  for (const Block* block : f.blocks) {
    const auto start = static_cast<uint32_t>(routine.instructions.size());
    block_starts_[block->id] = {start, static_cast<uint32_t>(block->values.size() + 1)};
    if (block == f.entry() && f.stage == Stage::Source) spill_parameters();
    for (const Value* v : scheduled ? std::span<const Value* const>(block->values) : order_.of(*block)) decode_value(v);
    decode_terminator(*block);
  }
  for (Routine::Jump& jump : routine.jumps) {
    jump.cost = block_starts_[jump.target].cost;
    jump.target = block_starts_[jump.target].target;
  }
  if (routine.bytes_above != 0) routine.objects.push_back({0, routine.bytes_above, 16, nullptr});
  routine.bytes_below = align_up(routine.bytes_below + 8, 16);
  routine.bytes_above = align_up(routine.bytes_above, 16);
  routine.function = &f;
}

uint32_t Decoder::new_cells(size_t count) {
  const uint32_t first = routine_->cell_count;
  if (first + count > max_cells) throw AbandonedRun{fmt::format("its values have over {} leaves", max_cells)};
  routine_->cell_count += count;
  return first;
}

void Decoder::assign_cells() {
  routine_->cell_count = allocated_ ? Routine::flags_cell + 1 : 0;
  routine_->unused_cell = new_cells(1);
  cells_.resize(function_->value_limit());
  addressed_parameters_.clear();
  for (const Block* block : function_->blocks) {
    for (const Value* v : block->values) {
      if (v->op == Op::LocalAddr && v->symbol()->kind == SymbolKind::Parameter) addressed_parameters_.push_back(v);
      const size_t count = cell_count(v->type);
      cells_[v->id] = allocated_ ? result_cell(v, 0) : count == 0 ? routine_->unused_cell : new_cells(count);
    }
  }
}

uint32_t Decoder::result_cell(const Value* v, size_t member) const {
  const bool has_members = v->type->is_tuple() && member < v->type->fields.size();
  const Type type = has_members ? v->type->fields[member].type : v->type;
  if (!allocated_) return type->is_memory() ? routine_->unused_cell : cell(v) + member;
  if (type->is_flags()) return Routine::flags_cell;
  const Location location = v->id < function_->locations.size() ? function_->locations[v->id] : Location();
  const Register reg = member == 0 ? location.reg : location.second;
  return reg != no_register ? reg : routine_->unused_cell;
}

// Apart from its neighbours, and no better aligned than it has to be.
uint32_t Decoder::add_object(int64_t size, int64_t alignment, const Symbol* symbol) {
  alignment = std::max<int64_t>(alignment, 1);
  const uint64_t below = align_up(routine_->bytes_below + size + 8, 16) + 16 - alignment % 16;
  if (below > Memory::max_stack_bytes) {
    throw AbandonedRun{fmt::format("its frame is over {} MiB", Memory::max_stack_bytes >> 20)};
  }
  routine_->bytes_below = below;
  routine_->objects.push_back(
      {-static_cast<int32_t>(below), static_cast<uint32_t>(size), static_cast<uint32_t>(alignment), symbol});
  return routine_->objects.size() - 1;
}

uint32_t Decoder::object_of(const Symbol* symbol) {
  if (symbol->kind == SymbolKind::StackArguments && function_->stage != Stage::Source) return incoming_object_;
  uint32_t& object = symbol_objects_[symbol->index];
  if (object == no_object)
    object = add_object(symbol->type->size(word_size_), symbol->type->alignment(word_size_), symbol);
  return object;
}

uint64_t Decoder::address_of(const Symbol* symbol) {
  if (symbol == nullptr) return 0;
  if (symbol->on_stack()) return offset_of(symbol);
  return symbol->kind == SymbolKind::Function ? function_address(symbol) : (*globals_)[symbol].address;
}

Instruction& Decoder::add(Action action, const Value* v, std::initializer_list<uint32_t> operands, uint64_t aux) {
  Instruction& instruction = routine_->instructions.emplace_back();
  instruction.action = action;
  for (const uint32_t operand : operands) instruction.operands[instruction.operand_count++] = operand;
  instruction.results[0] = instruction.results[1] = v == v->block->terminator ? routine_->unused_cell : cell(v);
  instruction.value = v;
  instruction.aux = aux;
  return instruction;
}

void Decoder::add_copy(const Value* v, uint32_t to, uint32_t from, size_t count) {
  if (count != 0 && to != from) add(Action::Copy, v, {from}, count).results.fill(to);
}

void Decoder::mark_address(const Value* v, const Symbol* symbol) {
  if (rigour_ != Rigour::Exact || symbol == nullptr) return;
  if (symbol->on_stack()) {
    add(Action::MarkLocal, v, {}, object_of(symbol));
  } else {
    const bool is_function = symbol->kind == SymbolKind::Function;
    add(Action::MarkGlobal, v, {}, is_function ? function_address(symbol) : (*globals_)[symbol].object);
  }
}

void Decoder::decode_value(const Value* v) {
  const OpInfo& info = function_->info(v);
  const auto argument = [&](size_t i) { return cell(v->arg(i)); };
  switch (info.structure) {
    case Structure::None: decode_meaning(v); break;
    case Structure::Copy: decode_copy(v); break;
    case Structure::Make:
      for (uint32_t i = 0, to = cell(v); i < v->arg_count() && !allocated_; ++i) {
        const size_t count = cell_count(v->arg(i)->type);
        add_copy(v, to, argument(i), count);
        to += count;
      }
      break;
    case Structure::Part:  // In allocated code, a selector only names a register that is already written.
      if (allocated_) break;
      add_copy(v, cell(v), argument(0) + first_leaf(v->arg(0)->type, field_index(v, info)), cell_count(v->type));
      break;
    case Structure::Zero:
      if (cell_count(v->type) != 0) add(Action::Zero, v, {}, cell_count(v->type));
      break;
    case Structure::Choose: add(Action::Choose, v, {argument(0), argument(1), argument(2)}, cell_count(v->type)); break;
    case Structure::Load: add(Action::Load, v, {argument(0)}); break;
    case Structure::Store: add(Action::Store, v, {argument(0), argument(1)}); break;
    case Structure::String: {
      routine_->constants.push_back({cell(v), address_of(v->symbol())});
      routine_->constants.push_back(
          {cell(v) + 1, v->symbol() != nullptr ? static_cast<uint64_t>(v->symbol()->type->length) : 0});
      mark_address(v, v->symbol());
      break;
    }
    case Structure::Argument: decode_argument(v); break;
    case Structure::StackPointer: add(Action::FrameAddress, v); break;
    case Structure::NilCheck: add(Action::NilCheck, v, {argument(0)}); break;
    case Structure::Call: decode_call(v); break;
    case Structure::ResultAddress: {
      const Type type = v->arg(0)->type->fields[v->aux_int].type;
      const uint32_t object = add_object(type->size(word_size_), type->alignment(word_size_), nullptr);
      const uint32_t result = argument(0) + first_leaf(v->arg(0)->type, v->aux_int);
      add(Action::Spill, v, {result}, handle(type)).aux_int = routine_->objects[object].offset;
      add(Action::FrameAddress, v).aux_int = routine_->objects[object].offset;
      if (rigour_ == Rigour::Exact) add(Action::MarkLocal, v, {}, object);
      break;
    }
    case Structure::Panic:
      add(Action::Panic, v, {},
          v->op == Op::Panic ? v->aux_int : static_cast<int>(v->aux_int <= 1 ? PanicKind::Index : PanicKind::Slice));
      break;
    case Structure::WriteBarrier: decode_write_barrier(v); break;
    case Structure::EntryMemory:
    case Structure::Phi:  // Edges give them their values.
    case Structure::Control: break;
  }
  if (!allocated_ || info.is_call()) return;
  const uint32_t first = result_cell(v, 0), second = v->type->is_tuple() ? result_cell(v, 1) : first;
  RegisterMask lost = info.registers.clobbers;
  for (const uint32_t result : {first, second}) lost &= result < Routine::flags_cell ? ~mask_of(result) : lost;
  const bool flags_lost = info.clobbers_flags && first != Routine::flags_cell && second != Routine::flags_cell;
  if (lost != 0 || flags_lost) add(Action::Clobber, v, {}, lost).aux_int = flags_lost;
}

void Decoder::decode_meaning(const Value* v) {
  if (v->op == Op::VarDef && v->symbol() != nullptr && v->symbol()->on_stack()) {
    const Routine::Object object = routine_->objects[object_of(v->symbol())];
    add(Action::Forget, v, {}, object.size).aux_int = object.offset;
    return;
  }
  const PreparedOp& op = ops_[v->op];
  const bool has_symbol = op.info.aux == AuxKind::Symbol;
  const uint64_t aux = has_symbol ? address_of(v->symbol()) : handle(v->aux);
  if (op.is_constant && !allocated_) {
    const uint64_t inputs[] = {static_cast<uint64_t>(v->aux_int), aux, handle(v->type)};
    uint64_t bits = 0;
    op.program.run(inputs, &bits, *environment_);
    routine_->constants.push_back({cell(v), junk_.above(bits, op.result_bytes[0])});
    return;
  }
  std::array<uint32_t, max_operands> operands{};
  for (size_t i = 0; i < v->arg_count(); ++i) {
    operands[i] = cell(v->arg(i));
    if (op.info.parameters[i].operand != Operand::Integer) continue;
    const uint32_t narrowed = new_cells(1);
    add(Action::Narrow, v, {operands[i]}, v->arg(i)->type->size(word_size_)).results.fill(narrowed);
    operands[i] = narrowed;
  }
  Instruction& instruction = add(op.info.is_block ? Action::Branch : op.plain ? Action::Compute : Action::Evaluate, v);
  instruction.operand_count = v->arg_count();
  instruction.operands = operands;
  instruction.op = &op;
  instruction.aux_int = v->aux_int;
  instruction.aux = aux;
  if (op.result_count == 2) instruction.results[1] = result_cell(v, 1);
  if (has_symbol && !op.touches_memory && v->type->is_scalar()) mark_address(v, v->symbol());
}

void Decoder::decode_copy(const Value* v) {
  const Value* spill = v->op == Op::StoreReg ? v : v->arg(0);
  const Symbol* slot = allocated_ && v->op != Op::Copy ? function_->locations[spill->id].slot : nullptr;
  if (slot == nullptr) return add_copy(v, cell(v), cell(v->arg(0)), cell_count(v->type));
  add(v == spill ? Action::Spill : Action::Reload, v, {cell(v->arg(0))}, handle(v->type)).aux_int = offset_of(slot);
}

void Decoder::decode_argument(const Value* v) {
  if (allocated_) return;
  if (v->op == Op::GetClosurePtr) return add_copy(v, cell(v), routine_->context_cell, 1);
  if (v->op != Op::Arg) {
    for (const Routine::Port& port : routine_->parameters.of(routine_->ports)) {
      if (port.transfer.piece == v->aux_int && port.transfer.in_register()) return add_copy(v, cell(v), port.cell, 1);
    }
  } else if (function_->stage == Stage::Source) {
    size_t skipped = 0;
    if (v->aux_int != 0) {
      for_each_leaf(v->symbol()->type, word_size_, [&](Type, int64_t offset) { skipped += offset < v->aux_int; });
    }
    const size_t count = cell_count(v->type);
    if (skipped + count <= count_leaves(v->symbol()->type)) {
      return add_copy(v, cell(v), parameter_cells_[v->symbol()->index] + skipped, count);
    }
  }
  throw InvalidRun{fmt::format("v{} names no argument of {}", v->label, function_->symbol->name)};
}

void Decoder::decode_terminator(const Block& block) {
  const Value* v = block.terminator;
  const size_t first_jump = routine_->jumps.size();
  for (const Edge& edge : block.successors) add_jump(edge);
  if (function_->info(v).structure == Structure::None) {
    decode_meaning(v);
    routine_->instructions.back().results[0] = first_jump;
  } else if (v->op == Op::Ret) {
    decode_return(v);
  } else if (block.successors.empty()) {
    add(Action::Exit, v);
  } else if (v->arg_count() == 0) {
    add(Action::Jump, v, {}, first_jump);
  } else {
    add(Action::JumpTable, v, {cell(v->arg(0))}, first_jump).aux_int = block.successors.size();
  }
}

// In allocated code, the predecessor has already put each phi's value in its place.
void Decoder::add_jump(const Edge& edge) {
  const auto first = static_cast<uint32_t>(routine_->moves.size());
  for (const Value* phi : edge.block->values) {
    if (allocated_) break;
    if (phi->op != Op::Phi) continue;
    const uint32_t from = cell(phi->arg(edge.index));
    for (uint32_t i = 0, count = cell_count(phi->type); i < count; ++i)
      routine_->moves.push_back({cell(phi) + i, from + i});
  }
  routine_->jumps.push_back({edge.block->id, 0, {first, static_cast<uint32_t>(routine_->moves.size() - first)}});
}

}  // namespace assay
