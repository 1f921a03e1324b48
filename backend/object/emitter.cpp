// The part of encoding that is the same on every target: pseudo-ops, fall-through, and nil checks by faulting access.
#include "backend/object/emitter.h"

#include <fmt/core.h>

#include <bit>

#include "backend/target/call_builder.h"

namespace assay {
namespace {

bool follows_panic(const Value* exit) {
  const Value* call = exit->arg(0)->op == Op::SelectN ? exit->arg(0)->arg(0) : exit->arg(0);
  return call->op == Op::StaticCall && call->symbol()->panic;
}

bool ends_with_comparison(const Block* b) { return !b->values.empty() && b->values.back()->type->is_flags(); }

// Whether the block is one comparison at most, and a two-way branch that may go to `successor`.
bool only_tests_for(const Function& f, const Block* b, const Block* successor) {
  if (f.info(b->terminator).successors != 2) return false;
  if (b->successor(0) != successor && b->successor(1) != successor) return false;
  const auto rest = std::span(b->values).first(b->values.size() - ends_with_comparison(b));
  return std::ranges::all_of(rest, [](const Value* v) { return v->op == Op::Phi; });
}

}  // namespace

FormTable::FormTable(const OpTable& ops, std::initializer_list<Form> forms) : by_op_(ops.size()) {
  for (auto i = static_cast<size_t>(Op::GenericEnd); i < ops.size(); ++i) {
    const OpInfo& info = ops[static_cast<Op>(i)];
    if (info.is_block) continue;
    const Form* form = std::ranges::find(forms, info.encoding.form, &Form::name);
    if (form == forms.end()) {
      throw InputError(info.position,
                       fmt::format("the encoder has no form '{}' for {}", info.encoding.form, info.name));
    }
    by_op_[i] = form->encode;
  }
}

Emitter::Emitter(const Function& f, const FormTable& forms, MachineCode& code)
    : Assembler(*f.target(), f.symbol, f.scratch, code),
      f_(f),
      abi_(f.target()->abi),
      frame_(f),
      forms_(forms),
      registers_(f.ops().registers()),
      block_labels_(f.block_table<Label>()) {}

void Emitter::emit_function() {
  for (const Block* block : f_.blocks) block_labels_[block->id] = make_label();
  const std::span<Label> ends = code().wants_offsets ? f_.value_table<Label>() : std::span<Label>();
  const auto mark_end = [&](const Value* v) {
    if (!ends.empty()) bind(ends[v->id] = make_label());
  };
  prologue();
  for (size_t b = 0; b < f_.blocks.size(); ++b) {
    block_ = f_.blocks[b];
    bind(label_of(block_));
    for (index_ = 0; index_ < block_->values.size(); ++index_) {
      emit_value(block_->values[index_]);
      mark_end(block_->values[index_]);
    }
    emit_terminator(block_, b + 1 < f_.blocks.size() ? f_.blocks[b + 1] : nullptr);
    mark_end(block_->terminator);
  }
  finish();
  if (ends.empty()) return;
  code().block_starts.assign(f_.block_limit(), 0);
  code().value_ends.assign(f_.value_limit(), 0);
  for (const Block* block : f_.blocks) code().block_starts[block->id] = offset_of(label_of(block));
  f_.for_each_value([&](const Value* v) { code().value_ends[v->id] = offset_of(ends[v->id]); });
}

void Emitter::emit_value(const Value* v) {
  if (!is_generic(v->op)) {
    record_position(v->position);
    access_checks_nil_ = v == checking_access_;
    (this->*forms_[v->op])(v);
    if (access_checks_nil_) throw CompilerFault("the op's form did not mark its access to memory", v);
    return;
  }
  switch (v->op) {
    case Op::Copy:
    case Op::Convert:
      if (register_of(v) != register_of(v->arg(0))) move(register_of(v), register_of(v->arg(0)), v->type);
      break;
    case Op::StoreReg:
      store_to_stack(register_of(v->arg(0)), frame_.offset_of(f_.locations[v->id].slot), v->type);
      break;
    case Op::LoadReg:
      load_from_stack(register_of(v), frame_.offset_of(f_.locations[v->arg(0)->id].slot), v->type);
      break;
    case Op::NilCheck:
      record_position(v->position);
      checking_access_ = access_standing_for(v);
      if (checking_access_ == nullptr) probe(register_of(v->arg(0)));
      break;
    case Op::StaticCall:
    case Op::RuntimeCall:
      record_position(v->position);
      call(v->symbol());
      break;
    case Op::ClosureCall:
    case Op::InterCall:
      record_position(v->position);
      call_indirect(register_of(v->arg(0)));
      break;
    default:
      if (!f_.info(v).pseudo) throw CompilerFault(fmt::format("{} was not lowered", f_.info(v).name), v);
  }
}

// An access through the checked pointer, within the nil page, faults just as a probe would. Only values that cannot be
// observed and cannot fault may come between.
const Value* Emitter::access_standing_for(const Value* nil_check) const {
  constexpr size_t lookahead = 8;
  constexpr int64_t widest_access = 16;
  const auto rest = std::span(block_->values).subspan(index_ + 1);
  for (const Value* v : rest.first(std::min(lookahead, rest.size()))) {
    const OpInfo& info = f_.info(v);
    const auto offset = static_cast<int32_t>(v->aux_int);
    if (info.faults_on_nil && v->arg(0) == nil_check->arg(0) && v->aux == nullptr && offset >= 0 &&
        offset <= nil_page_size - widest_access) {
      return v;
    }
    if (v->memory_arg() != nullptr || info.has_effect || info.has_precondition || info.is_call()) break;
  }
  return nullptr;
}

void Emitter::emit_terminator(const Block* block, const Block* next) {
  const Value* terminator = block->terminator;
  if (terminator->op != Op::Plain || block->successor() != next) record_position(terminator->position);
  if (terminator->op == Op::Ret) return epilogue();
  if (terminator->op == Op::Exit) {
    // A panic does not return, so one trap serves a whole row of them.
    if (next == nullptr || next->kind() != Op::Exit || !follows_panic(terminator)) trap();
    return;
  }
  if (terminator->op == Op::Plain) return emit_jump(block->successor(), next);
  if (is_generic(terminator->op)) {
    throw CompilerFault(fmt::format("{} was not lowered", f_.info(terminator).name), terminator);
  }
  if (f_.info(terminator).successors == OpInfo::many_successors) {
    const std::span<Label> destinations = f_.scratch.array<Label>(block->successors.size());
    for (size_t i = 0; i < destinations.size(); ++i) destinations[i] = label_of(block->successor(i));
    return jump_by_index(terminator, destinations);
  }
  // The branch goes to the successor that needs a jump. If both do, it goes to the likelier, which then takes only one.
  const auto jump_cost = [&](const Block* to) { return to == next ? 0 : only_tests_for(f_, to, next) ? 1 : 2; };
  const int first = jump_cost(block->successor(0)), second = jump_cost(block->successor(1));
  const bool when = first != second ? first > second : block->likelihood != Likelihood::Unlikely;
  branch(terminator, when, label_of(block->successor(when ? 0 : 1)));
  const Block* other = block->successor(when ? 1 : 0);
  emit_jump(other, next);
}

// The way into a rotated loop is a jump to its test, and a branch back. A short test is repeated instead.
void Emitter::emit_jump(const Block* to, const Block* next) {
  if (to == next) return;
  if (!only_tests_for(f_, to, next)) return jump(label_of(to));
  block_ = to;
  index_ = to->values.size() - 1;
  if (ends_with_comparison(to)) emit_value(to->values.back());
  emit_terminator(to, next);
}

// Flags never live from one block into another. The search is cut short, so that a long block takes linear time.
bool Emitter::flags_are_dead() const {
  constexpr size_t lookahead = 32;
  const auto is_flags = [](const Value* v) { return v->type->is_flags(); };
  const auto rest = std::span(block_->values).subspan(index_ + 1);
  for (const Value* v : rest.first(std::min(lookahead, rest.size()))) {
    if (std::ranges::any_of(v->args(), is_flags)) return false;
    const OpInfo& info = f_.info(v);
    if (info.clobbers_flags || info.is_call() || (is_flags(v) && !info.pseudo)) return true;
  }
  return rest.size() <= lookahead && std::ranges::none_of(block_->terminator->args(), is_flags);
}

Emitter::Address Emitter::address_of(const Value* v, size_t base, int64_t offset) const {
  const Symbol* symbol = f_.info(v).aux == AuxKind::Symbol ? v->symbol() : nullptr;
  const bool global = symbol != nullptr && !symbol->on_stack();
  if (global != (register_of(v->arg(base)) == abi_.static_base)) {
    throw CompilerFault("an address must have SB as its base exactly when its symbol is a global", v);
  }
  if (global) return {symbol, 0, offset};
  return {nullptr, in(v, base), offset + (symbol != nullptr ? frame_.offset_of(symbol) : 0)};
}

// A small frame is made in one step. In a large one the saved registers come first, while short offsets reach them.
int64_t Emitter::first_adjustment() const {
  constexpr int64_t small_frame = 1024;
  const int64_t whole = frame_.save_bytes + frame_.body_bytes;
  return whole <= small_frame ? whole : frame_.save_bytes;
}

void Emitter::transfer_saved_registers(int64_t offset, bool saving) {
  frame_.for_each_saved(f_, [&](Register r, int64_t place, Type type) {
    saving ? store_to_stack(r, offset + place, type) : load_from_stack(r, offset + place, type);
  });
}

void Emitter::prologue() {
  const int64_t first = first_adjustment();
  const int64_t second = frame_.save_bytes + frame_.body_bytes - first;
  if (first != 0) adjust_stack(-first);
  transfer_saved_registers(first - frame_.save_bytes, true);
  if (second != 0) adjust_stack(-second);
}

void Emitter::epilogue() {
  const int64_t first = first_adjustment();
  const int64_t second = frame_.save_bytes + frame_.body_bytes - first;
  if (second != 0) adjust_stack(second);
  transfer_saved_registers(first - frame_.save_bytes, false);
  return_to_caller(first);
}

}  // namespace assay
