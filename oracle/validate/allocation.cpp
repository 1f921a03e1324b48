// Holds an allocated function against the scheduled one. It shares no code with the allocator.
//
// Every value claims a content: a move, spill or reload claims that of its operand, and equal constants claim the same.
// Each instruction is checked alone against these claims, and ContentFlow checks that the claims are true where read.
#include "oracle/validate/allocation.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <bit>

#include "backend/target/target.h"
#include "oracle/validate/allocation_flow.h"

namespace assay {
namespace {

constexpr uint32_t flags_place = 64;
constexpr uint32_t first_slot_place = 65;

bool is_move(const Value* v) { return v->op == Op::Copy || v->op == Op::StoreReg || v->op == Op::LoadReg; }
bool is_selector(const Value* v) { return v->op == Op::Select0 || v->op == Op::Select1 || v->op == Op::SelectN; }
bool is_base(const Value* v) { return v->op == Op::SP || v->op == Op::SB; }

// It does no more than give another value a second name.
bool is_alias(const Value* v) { return is_move(v) || (v->op == Op::Phi && v->arg_count() == 1); }

class AllocationChecker {
 public:
  AllocationChecker(const Function& before, const Function& after)
      : before_(before),
        f_(after),
        abi_(after.target()->abi),
        originals_(after.value_table<const Value*>()),
        original_blocks_(after.block_table<const Block*>()),
        claims_(after.value_table<Claim>()),
        flow_(after, first_slot_place + after.stack_symbol_count()) {
    abi_.lay_out_call(f_.signature(), own_layout_);
    before.for_each_value([&](const Value* v) { originals_[v->id] = v; });
    for (const Block* b : before.blocks) original_blocks_[b->id] = b;
  }

  void run() {
    for (const Block* b : f_.blocks) {
      flow_.enter(b);
      if (b == f_.entry()) receive_arguments();
      check_order(b);
      for (const Value* v : b->values) check(v);
      check(b->terminator);
    }
    flow_.finish();
    check_namings();
  }

 private:
  enum class Source : uint64_t { Result = 1, Entry, Constant };

  struct Claim {
    uint64_t identity = 0;
    Type type = nullptr;  // Of the value that was first defined.
  };

  static uint64_t identity(Source source, uint64_t number, uint64_t member = 0) {
    return static_cast<uint64_t>(source) << 60 | member << 32 | number;
  }

  static void require(bool condition, const Value* v, const char* cause) {
    if (!condition) throw CompilerFault(cause, v);
  }

  bool is_constant(const Value* v) const {
    return f_.info(v).rematerialize && v->type->is_scalar() && std::ranges::all_of(v->args(), is_base);
  }

  Register entry_register(const Value* v) const {
    switch (v->op) {
      case Op::SP: return abi_.stack_pointer;
      case Op::SB: return abi_.static_base;
      case Op::GetClosurePtr: return abi_.closure_context;
      case Op::ArgIntReg:
      case Op::ArgFloatReg: return own_layout_.arguments[v->aux_int].reg;
      default: return no_register;
    }
  }

  // The two functions have different Symbol objects for one stack variable.
  uintptr_t aux_key(const Value* v) const {
    const bool on_stack = f_.info(v).aux == AuxKind::Symbol && v->aux != nullptr && v->symbol()->on_stack();
    return on_stack ? 2 * uintptr_t{v->symbol()->index} + 1 : reinterpret_cast<uintptr_t>(v->aux);
  }

  // For a value of either function: one that both have makes the same claim in each.
  Claim claim_of(const Value* start) {
    const Value* v = start;
    for (size_t steps = 0; claims_[v->id].identity == 0 && is_alias(v); v = v->arg(0)) {
      require(++steps <= claims_.size(), v, "the value is a copy of itself");
    }
    if (claims_[v->id].identity == 0) claims_[v->id] = {first_identity(v), v->type};
    for (const Value* alias = start; alias != v; alias = alias->arg(0)) claims_[alias->id] = claims_[v->id];
    return claims_[v->id];
  }

  uint64_t first_identity(const Value* v) {
    if (entry_register(v) != no_register) return identity(Source::Entry, entry_register(v));
    if (is_selector(v)) return identity(Source::Result, v->arg(0)->id, member_of(v));
    if (!is_constant(v)) return identity(Source::Result, v->id);
    uint32_t bases = 0;
    for (const Value* base : v->args()) bases = 2 * bases + (base->op == Op::SP ? 1 : 0);
    const auto [entry, is_new] =
        constants_.try_emplace({v->op, v->type, v->aux_int, aux_key(v), bases}, constants_.size());
    return identity(Source::Constant, entry->second);
  }

  static uint64_t member_of(const Value* v) { return v->op == Op::SelectN ? v->aux_int : v->op == Op::Select1 ? 1 : 0; }

  int64_t size_of(Type type) const { return type->size(f_.word_size()); }

  // Whether a reload by one type gives the bits that a reload by the other does.
  bool same_width(Type a, Type b) const {
    const bool fills_register = size_of(a) >= f_.word_size();
    return size_of(a) == size_of(b) && a->is_float() == b->is_float() &&
           (fills_register || a->is_signed() == b->is_signed());
  }

  Register register_of(const Value* v, const Value* user) const {
    const Location& location = f_.locations[v->id];
    require(location.slot == nullptr && location.reg < f_.ops().registers().size(), user, "a register is needed here");
    return location.reg;
  }

  uint32_t slot_of(const Value* v, const Value* user) const {
    const Symbol* slot = f_.locations[v->id].slot;
    require(slot != nullptr && slot->kind == SymbolKind::SpillSlot, user, "a spill slot is needed here");
    require(size_of(slot->type) >= size_of(user->type), user, "the slot is too small");
    return first_slot_place + slot->index;
  }

  void write_register(Register r, uint64_t content, const Value* writer) {
    require((abi_.allocatable & mask_of(r)) != 0, writer, "the register is reserved");
    flow_.write(r, {content});
  }

  Register read_register(const Value* v, size_t i) {
    const Register r = register_of(v->arg(i), v);
    const uint64_t content = claim_of(v->arg(i)).identity;
    // Nothing may write a reserved register, so there is no need to trace one.
    const bool is_reserved = (abi_.allocatable & mask_of(r)) == 0;
    if (!is_reserved || content != identity(Source::Entry, r)) flow_.read(r, {content}, v, i);
    return r;
  }

  void receive_arguments() {
    flow_.write(abi_.closure_context, {identity(Source::Entry, abi_.closure_context)});
    for (const Piece& piece : own_layout_.arguments) {
      if (piece.in_register()) flow_.write(piece.reg, {identity(Source::Entry, piece.reg)});
    }
  }

  // Apart from moves and constants, the block has the instructions that it had.
  void check_order(const Block* b) const {
    const auto is_fixed = [&](const Value* v) { return !is_alias(v) && !is_constant(v); };
    const Block* original = original_blocks_[b->id];
    require(original != nullptr || b->kind() == Op::Plain, b->terminator, "a new block must be Plain");
    std::span<Value* const> rest;
    if (original != nullptr) rest = original->values;
    for (const Value* v : b->values) {
      if (!is_fixed(v)) continue;
      rest = {std::ranges::find_if(rest, is_fixed), rest.end()};
      require(!rest.empty() && rest.front()->id == v->id, v, "the instruction is new, or out of order");
      rest = rest.subspan(1);
    }
    require(std::ranges::none_of(rest, is_fixed), b->terminator, "the block has lost an instruction");
  }

  void check(const Value* v) {
    if (is_move(v)) return check_move(v);
    if (v->op == Op::Phi) return check_phi(v);
    if (!is_constant(v) && originals_[v->id] != nullptr) check_same_operation(v, originals_[v->id]);
    if (entry_register(v) != no_register) {
      require(register_of(v, v) == entry_register(v), v, "this is not where the caller leaves it");
    } else if (is_selector(v)) {
      // Its tuple wrote the register, so a wrong location is found where the selector is used.
      if (v->type->is_scalar()) register_of(v, v);
    } else if (f_.info(v).is_call() || v->op == Op::MakeResult) {
      check_convention(v);
    } else {
      check_instruction(v);
    }
  }

  void check_same_operation(const Value* v, const Value* original) {
    require(v->op == original->op && v->type == original->type && v->aux_int == original->aux_int &&
                aux_key(v) == aux_key(original) && v->arg_count() == original->arg_count(),
            v, "the instruction has changed");
    const auto same = [&](size_t i, size_t j) {
      return claim_of(v->arg(i)).identity == claim_of(original->arg(j)).identity;
    };
    const bool commuted = f_.info(v).commutative && !same(0, 0);
    for (size_t i = 0; i < v->arg_count(); ++i) {
      require(same(i, commuted && i < 2 ? 1 - i : i), v, "an operand is not the value that it was");
    }
  }

  void check_move(const Value* v) {
    require(v->type->is_scalar(), v, "only what is in a register can be moved");
    const Claim claim = claim_of(v);
    if (v->op == Op::StoreReg) {  // Its width is judged by whatever reads the slot.
      read_register(v, 0);
      flow_.write(slot_of(v, v), {claim.identity, size_of(v->type)});
      return;
    }
    require(same_width(v->type, claim.type), v, "the value is moved at another width than its own");
    if (v->op == Op::LoadReg) {
      flow_.read(slot_of(v->arg(0), v), {claim.identity, size_of(v->type)}, v, 0);
    } else {
      read_register(v, 0);
    }
    write_register(register_of(v, v), claim.identity, v);
  }

  void check_phi(const Value* phi) {
    const Value* original = originals_[phi->id];
    require(original != nullptr && original->op == Op::Phi && original->type == phi->type, phi, "the phi has changed");
    for (size_t i = 0; i < phi->arg_count(); ++i) {
      Edge edge = phi->block->predecessors[i];
      while (original_blocks_[edge.block->id] == nullptr) edge = edge.block->predecessors[0];
      const Value* wanted = original->arg(original_blocks_[edge.block->id]->successors[edge.index].index);
      require(claim_of(phi->arg(i)).identity == claim_of(wanted).identity, phi,
              "an operand is not the value that it was");
    }
    if (!phi->type->is_scalar()) return;

    const Location& location = f_.locations[phi->id];
    const bool on_stack = location.slot != nullptr;
    const uint32_t place = on_stack ? slot_of(phi, phi) : register_of(phi, phi);
    const int64_t bytes = on_stack ? size_of(phi->type) : 0;
    for (size_t i = 0; i < phi->arg_count(); ++i) {
      const Location& argument = f_.locations[phi->arg(i)->id];
      require(argument.slot == location.slot && argument.reg == location.reg, phi,
              "an operand is not in the phi's location");
      flow_.read_at_end(phi->block->predecessor(i), place, {claim_of(phi->arg(i)).identity, bytes}, phi, i);
    }
    if (!on_stack) return write_register(location.reg, claim_of(phi).identity, phi);
    flow_.write(place, {claim_of(phi).identity, bytes});
  }

  void clobber(RegisterMask registers) {
    for (; registers != 0; registers &= registers - 1) flow_.write(std::countr_zero(registers), {});
  }

  void check_convention(const Value* v) {
    const OpInfo& info = f_.info(v);
    size_t next = 0;
    const auto pass = [&](RegisterMask allowed) {
      require((mask_of(read_register(v, next++)) & allowed) != 0, v, "an operand is not where the convention puts it");
    };
    if (info.is_call())
      abi_.lay_out_call(info.aux == AuxKind::Symbol ? v->symbol()->type : v->aux_type(), call_layout_);
    if (info.is_call() && info.structure_index >= 1) pass(abi_.code_pointer);
    if (info.is_call() && info.structure_index >= 2) pass(mask_of(abi_.closure_context));
    for (const Piece& piece : info.is_call() ? call_layout_.arguments : own_layout_.results) {
      if (piece.in_register()) pass(mask_of(piece.reg));
    }
    if (!info.is_call()) {
      require(v == v->block->values.back(), v, "something comes between the results and the return");
      return;
    }
    clobber(abi_.allocatable & ~abi_.callee_saved);
    flow_.write(flags_place, {});
    uint64_t member = 0;
    for (const Piece& piece : call_layout_.results) {
      if (piece.in_register()) flow_.write(piece.reg, {identity(Source::Result, v->id, member++)});
    }
  }

  void check_class(const Value* v, Register r, RegisterMask allowed, Type type) const {
    const bool in_bank = (f_.ops().registers()[r].bank == RegisterBank::Float) == type->is_float();
    require(allowed != 0 ? (allowed & mask_of(r)) != 0 : in_bank, v, "the op cannot use that register");
  }

  void check_instruction(const Value* v) {
    const OpInfo& info = f_.info(v);
    const RegisterConstraints& constraints = info.registers;
    const bool in_arg0 = constraints.result_in_arg0 || v->op == Op::Convert;
    RegisterMask forbidden = 0;  // To the results.
    for (size_t i = 0; i < v->arg_count(); ++i) {
      const Type type = v->arg(i)->type;
      if (type->is_flags()) flow_.read(flags_place, {claim_of(v->arg(i)).identity}, v, i);
      if (!type->is_scalar()) continue;
      const Register r = read_register(v, i);
      check_class(v, r, i < constraints.inputs.size() ? constraints.inputs[i] : 0, type);
      if (constraints.result_not_in_args && !(i == 0 && in_arg0)) forbidden |= mask_of(r);
    }
    clobber(constraints.clobbers);
    if (info.clobbers_flags) flow_.write(flags_place, {});

    const bool is_tuple = v->type->is_tuple();
    for (size_t member = 0; member < (is_tuple ? v->type->fields.size() : 1); ++member) {
      const Type type = is_tuple ? v->type->fields[member].type : v->type;
      if (!type->is_flags() && !type->is_scalar()) continue;
      const uint64_t content = is_tuple ? identity(Source::Result, v->id, member) : claim_of(v).identity;
      if (type->is_flags()) {
        flow_.write(flags_place, {content});
        continue;
      }
      const Register r = member == 0 ? register_of(v, v) : f_.locations[v->id].second;
      require(r < f_.ops().registers().size(), v, "a register is needed here");
      check_class(v, r, constraints.outputs[member], type);
      require(member != 0 || !in_arg0 || r == register_of(v->arg(0), v), v,
              "the result must replace the first operand");
      require((forbidden & mask_of(r)) == 0, v, "the result needs a register of its own");
      forbidden |= mask_of(r);
      write_register(r, content, v);
    }
  }

  void check_namings() {
    absl::flat_hash_set<std::pair<uint32_t, uint64_t>> held;
    for (const Naming& naming : before_.namings) held.emplace(naming.variable, claim_of(naming.value).identity);
    for (const Naming& naming : f_.namings) {
      require(held.contains({naming.variable, claim_of(naming.value).identity}), naming.value,
              "a variable names a value that does not hold it");
    }
  }

  const Function& before_;
  const Function& f_;
  const Abi& abi_;
  CallLayout own_layout_;
  CallLayout call_layout_;
  std::span<const Value*> originals_;
  std::span<const Block*> original_blocks_;
  std::span<Claim> claims_;
  absl::flat_hash_map<std::tuple<Op, Type, int64_t, uintptr_t, uint32_t>, uint32_t> constants_;
  ContentFlow flow_;
};

}  // namespace

void check_allocation(const Function& scheduled, const Function& allocated) {
  AllocationChecker(scheduled, allocated).run();
}

void check_flags(const Function& scheduled) {
  const Value* setter = nullptr;
  scheduled.for_each_value([&](const Value* v) {
    if (is_selector(v) || is_alias(v)) return;
    for (const Value* flags : v->args()) {
      if (!flags->type->is_flags()) continue;
      while (is_selector(flags) || is_alias(flags)) flags = flags->arg(0);
      if (flags != setter || flags->block != v->block) throw CompilerFault("the flags have been overwritten", v);
    }
    const auto is_flags = [](const Field& member) { return member.type->is_flags(); };
    if (scheduled.info(v).clobbers_flags || scheduled.info(v).is_call()) setter = nullptr;
    if (v->type->is_flags() || (v->type->is_tuple() && std::ranges::any_of(v->type->fields, is_flags))) setter = v;
  });
}

}  // namespace assay
