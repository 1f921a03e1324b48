// Makes parameters, results and calls follow the target's calling convention.
//
// Stack pieces are ordinary loads and stores, so the memory chain orders them: a call's results are loaded from the
// memory that it leaves, before the next call's arguments replace that memory, and parameters from the entry's memory.
#include <utility>

#include "backend/ir/module.h"
#include "backend/passes/pass.h"
#include "backend/passes/pieces.h"
#include "backend/target/target.h"

namespace assay {
namespace {

// PanicBounds numbers its kinds as Go does: a signed and an unsigned index, then the forms of slicing.
PanicKind panic_kind(const Value* panic) {
  if (panic->op == Op::Panic) return static_cast<PanicKind>(panic->aux_int);
  return panic->aux_int == 0 || panic->aux_int == 1 ? PanicKind::Index : PanicKind::Slice;
}

bool is_source_call(const Value* v) {
  return v->op == Op::StaticLECall || v->op == Op::ClosureLECall || v->op == Op::InterLECall || v->op == Op::WB;
}

class CallExpander {
 public:
  explicit CallExpander(Function& f) : f_(f), word_size_(f.word_size()) {
    layout_.arguments.reserve(16);
    layout_.results.reserve(16);
  }

  void run() {
    f_.for_each_value([&](Value* v) { collect(v); });
    const CallLayout& own_layout = lay_out(f_.signature());
    const uint32_t body_limit = f_.value_limit();
    expand_parameters(own_layout);
    if (!homeless_.empty()) give_parameters_homes(body_limit);
    for (Block* block : f_.blocks) {
      if (block->kind() == Op::Ret) expand_return(block, own_layout);
    }
    for (Value* call : calls_) expand_call(call);
    for (Value* panic : panics_) expand_panic(panic);
    eliminate_copies(f_);
    for (Value* v : replaced_) v->invalidate();
    f_.sweep();
  }

 private:
  // A parameter that fits SSA, but whose address is taken.
  struct Homeless {
    const Symbol* home;
    Value* value;
  };

  void collect(Value* v) {
    switch (v->op) {
      case Op::InitMem: entry_memory_ = v; break;
      case Op::Arg: parameter_uses_.push_back(v); break;
      case Op::LocalAddr:
        if (v->symbol()->kind == SymbolKind::Parameter) parameter_uses_.push_back(v);
        break;
      case Op::VarDef:
      case Op::VarLive:
        // A parameter no longer has storage under its own name.
        if (v->symbol()->kind == SymbolKind::Parameter) v->become_copy_of(v->memory_arg());
        break;
      case Op::GetClosurePtr: parameter_uses_.push_back(v); break;
      case Op::WB: call_for_room(v); [[fallthrough]];
      case Op::StaticLECall:
      case Op::ClosureLECall:
      case Op::InterLECall: calls_.push_back(v); break;
      case Op::Select0:
      case Op::Select1:
      case Op::SelectN:
      case Op::SelectNAddr:
        if (const Value* call = past_copies(v->arg(0)); is_source_call(call)) {
          if (next_selector_.empty()) next_selector_ = f_.value_table<Value*>();
          next_selector_[v->id] = std::exchange(next_selector_[call->id], v);
        }
        break;
      case Op::Panic:
      case Op::PanicBounds: panics_.push_back(v); break;
      case Op::MakeResult: replaced_.push_back(v); break;
      case Op::Dereference:
        if (v->type->fits_ssa) {
          v->op = Op::Load;
        } else {
          replaced_.push_back(v);
        }
        break;
      default: break;
    }
  }

  void call_for_room(Value* barrier) {
    barrier->reset(Op::StaticLECall, {f_.integer_constant(types::int_, barrier->aux_int), barrier->memory_arg()});
    barrier->aux = runtime_module().find("runtime.gcWriteBarrier");
  }

  // Each layout replaces the last.
  const CallLayout& lay_out(Type signature) {
    f_.target()->abi.lay_out_call(signature, layout_);
    return layout_;
  }

  Value* entry_memory() {
    if (entry_memory_ == nullptr) entry_memory_ = f_.constant(Op::InitMem, types::mem);
    return entry_memory_;
  }

  // The caller's stack pointer, which is what the offsets of this function's own stack pieces count from.
  Value* incoming_area(const Builder& builder, const CallLayout& layout, Value* memory) {
    if (incoming_area_ == nullptr) {
      const Type bytes = f_.types().array_of(types::uint8, layout.stack_bytes);
      incoming_area_ = f_.add_stack_symbol(SymbolKind::StackArguments, ".args", bytes);
    }
    return builder.address_of(incoming_area_, memory);
  }

  // Reads the leaves of one parameter or result. from_register(piece, type) reads a piece that is in a register, and
  // area() gives the address that stack offsets count from.
  template <class FromRegister, class Area>
  std::span<Value*> receive(const Builder& builder, Type type, std::span<const Piece> pieces, Value* memory,
                            FromRegister&& from_register, Area&& area) {
    const std::span<Type> types = received_types(f_, type, pieces);
    const std::span<Value*> values = f_.scratch.array<Value*>(pieces.size());
    for (size_t i = 0; i < pieces.size(); ++i) {
      const Piece& piece = pieces[i];
      if (piece.in_register()) {
        values[i] = from_register(piece, types[i]);
        continue;
      }
      const int64_t extension = piece.type->size(word_size_) - types[i]->size(word_size_);
      const int64_t offset = piece.stack_offset + (f_.target()->machine.big_endian ? extension : 0);
      values[i] = builder.load(types[i], builder.offset(area(), offset), memory);
    }
    return join_pieces(builder, type, pieces, values);
  }

  // `sources` are arguments or results, then memory. Stores the stack pieces, and gives the register pieces, then the
  // memory after those stores.
  template <class Area>
  ArenaVector<Value*> send(const Builder& builder, std::span<Value* const> sources, std::span<const Piece> all_pieces,
                           Area&& area) {
    ArenaVector<Value*> operands(&f_.scratch);
    operands.reserve(all_pieces.size() + 1);
    Value* memory = sources.back();
    for (size_t s = 0; s + 1 < sources.size(); ++s) {
      const std::span<const Piece> pieces = pieces_of(all_pieces, s);
      if (pieces.empty()) continue;
      if (pieces[0].part == Piece::Part::InMemory) {
        Value* to = builder.offset(area(memory), pieces[0].stack_offset);
        memory = builder.move(sources[s]->type, to, sources[s]->arg(0), memory);
        continue;
      }
      leaves_.clear();
      append_leaves(builder, sources[s], leaves_);
      for (const Piece& piece : pieces) {
        Value* value = piece_of_leaf(builder, leaves_[piece.leaf], piece);
        if (piece.in_register()) {
          operands.push_back(value);
        } else {
          memory = builder.store(value->type, builder.offset(area(memory), piece.stack_offset), value, memory);
        }
      }
    }
    operands.push_back(memory);
    return operands;
  }

  // Each register is read by one value, however many ask for it.
  void expand_parameters(const CallLayout& layout) {
    const size_t count = f_.signature()->fields.size();
    const auto leaves = f_.scratch.array<std::span<Value* const>>(count);
    const auto homes = f_.scratch.array<const Symbol*>(count);
    Value* closure = nullptr;
    for (Value* v : parameter_uses_) {
      const Builder entry(f_.entry(), v->position);
      if (v->op == Op::GetClosurePtr) {
        if (closure == nullptr) closure = entry.add(Op::GetClosurePtr, v->type);
        v->become_copy_of(closure);
        continue;
      }
      const Symbol* parameter = v->symbol();
      const std::span<const Piece> pieces = pieces_of(layout.arguments, parameter->index);
      if (!pieces.empty() && pieces[0].part == Piece::Part::InMemory) {
        // The caller's copy belongs to this function, which uses it where it is.
        v->reset(Op::OffPtr, {incoming_area(Builder(v), layout, v->memory_arg())});
        v->aux_int = pieces[0].stack_offset;
        continue;
      }
      std::span<Value* const>& own = leaves[parameter->index];
      if (own.empty() && !pieces.empty()) own = receive_parameter(entry, layout, parameter->type, pieces);
      if (v->op == Op::Arg) {
        std::span<Value* const> from = own;
        v->become_copy_of(assemble(entry, v->type, from));
        continue;
      }
      const Symbol*& home = homes[parameter->index];
      if (home == nullptr) {
        home = f_.add_stack_symbol(SymbolKind::Local, parameter->name + ".home", parameter->type);
        if (std::span<Value* const> from = own; !from.empty()) {
          homeless_.push_back({home, assemble(entry, parameter->type, from)});
        }
      }
      v->aux = home;
    }
  }

  std::span<Value*> receive_parameter(const Builder& entry, const CallLayout& layout, Type type,
                                      std::span<const Piece> pieces) {
    const auto from_register = [&](const Piece& piece, Type received) {
      const Op op = received->is_float() ? Op::ArgFloatReg : Op::ArgIntReg;
      return entry.add(op, received, {}, &piece - layout.arguments.data());
    };
    return receive(entry, type, pieces, entry_memory(), from_register,
                   [&] { return incoming_area(entry, layout, entry_memory()); });
  }

  // Stores the parameters ahead of the body, which is every value but those made in the entry to receive them.
  void give_parameters_homes(uint32_t body_limit) {
    const Builder entry(f_.entry(), {});
    Value* memory = entry_memory();
    for (const auto& [home, value] : homeless_) {
      memory = entry.store(home->type, entry.address_of(home, memory), value, memory);
    }
    f_.for_each_value([&](Value* v) {
      const bool is_body = v->id < body_limit || v->block != f_.entry();
      for (size_t i = 0; is_body && i < v->arg_count(); ++i) {
        if (v->arg(i)->op == Op::InitMem) v->set_arg(i, memory);
      }
    });
  }

  void expand_return(Block* block, const CallLayout& layout) {
    Value* old = past_copies(block->control());
    const Builder builder(block, old->op == Op::MakeResult ? old->position : block->terminator->position);
    const ArenaVector<Value*> operands =
        send(builder, old->op == Op::MakeResult ? old->args() : std::span(&old, 1), layout.results,
             [&](Value* memory) { return incoming_area(builder, layout, memory); });
    const std::span<Type> members = f_.scratch.array<Type>(operands.size());
    std::ranges::transform(operands, members.begin(), &Value::type);
    Value* result = builder.add(Op::MakeResult, f_.types().tuple_of(members));
    if (old->op == Op::MakeResult) result->position = old->position;
    for (Value* operand : operands) result->add_arg(operand);
    block->terminator->set_arg(0, result);
  }

  void expand_call(Value* call) {
    const Builder builder(call);
    const bool is_static = call->op == Op::StaticLECall;
    const Type signature = is_static ? call->symbol()->type : call->aux_type();
    const CallLayout& layout = lay_out(signature);
    const size_t leading = is_static ? 0 : f_.info(call).structure_index;  // The code pointer and the context.
    const ArenaVector<Value*> operands =
        send(builder, call->args().subspan(leading), layout.arguments, [&](Value*) { return builder.stack_pointer(); });
    while (call->arg_count() > leading) call->remove_last_arg();
    for (Value* operand : operands) call->add_arg(operand);
    call->op = is_static ? Op::StaticCall : call->op == Op::ClosureLECall ? Op::ClosureCall : Op::InterCall;
    call->aux_int = 0;
    call->type = call_type(f_, signature, layout, true);
    expand_results(call, signature, layout);
  }

  // A result whose address is taken is copied to a local at once, because the next call reuses the stack.
  void expand_results(Value* call, Type signature, const CallLayout& layout) {
    struct Result {
      bool selected = false, addressed = false;
      Value* value = nullptr;
      Value* address = nullptr;
    };
    const size_t count = signature->results.size();
    const std::span<Result> results = f_.scratch.array<Result>(count + 1);
    for_each_selector(call, [&](const Value* selector, size_t index) {
      (selector->op == Op::SelectNAddr ? results[index].addressed : results[index].selected) = true;
    });

    const Builder builder(call);
    Value* const after_call = builder.add(Op::SelectN, types::mem, {call}, std::ssize(call->type->fields) - 1);
    Value* memory = after_call;
    int64_t member = 0;
    for (size_t r = 0; r < count; ++r) {
      Result& result = results[r];
      const Type type = signature->results[r].type;
      const std::span<const Piece> pieces = pieces_of(layout.results, r);
      if (!result.selected && !result.addressed) {
        member += std::ranges::count_if(pieces, &Piece::in_register);
        continue;
      }
      if (type->fits_ssa) {
        std::span<Value* const> leaves = receive(
            builder, type, pieces, after_call,
            [&](const Piece&, Type received) { return builder.add(Op::SelectN, received, {call}, member++); },
            [&] { return builder.stack_pointer(); });
        result.value = assemble(builder, type, leaves);
      }
      if (!result.addressed) continue;
      const std::string name = ".result" + std::to_string(f_.stack_symbol_count());
      result.address = builder.address_of(f_.add_stack_symbol(SymbolKind::Local, name, type), memory);
      if (type->fits_ssa) {
        memory = builder.store(type, result.address, result.value, memory);
      } else if (!pieces.empty()) {
        Value* from = builder.offset(builder.stack_pointer(), pieces[0].stack_offset);
        memory = builder.move(type, result.address, from, memory);
      }
    }
    results[count].value = memory;

    for_each_selector(call, [&](Value* selector, size_t index) {
      if (selector->op == Op::SelectNAddr) {
        selector->reset(Op::OffPtr, {results[index].address});  // Unlike a copy, this keeps its pointer type.
      } else {
        selector->become_copy_of(results[index].value);
      }
    });
  }

  template <class Visit>
  void for_each_selector(const Value* call, Visit&& visit) const {
    if (next_selector_.empty()) return;
    for (Value* v = next_selector_[call->id]; v != nullptr; v = next_selector_[v->id]) visit(v, selected_index(v));
  }

  void expand_panic(Value* panic) {
    const Type type = f_.types().tuple_of(std::array{types::mem});
    Value* call = panic->block->add(Op::StaticCall, type, {panic->memory_arg()}, 0, panic_function(panic_kind(panic)),
                                    panic->position);
    panic->reset(Op::SelectN, {call});
  }

  Function& f_;
  const unsigned word_size_;
  CallLayout layout_;
  ArenaVector<Value*> parameter_uses_{&f_.scratch}, calls_{&f_.scratch}, panics_{&f_.scratch};
  ArenaVector<Value*> replaced_{&f_.scratch};  // They have no place in an expanded function.
  ArenaVector<Value*> leaves_{&f_.scratch};
  ArenaVector<Homeless> homeless_{&f_.scratch};
  std::span<Value*> next_selector_;  // By id: a call's first selector, and a selector's next.
  Value* entry_memory_ = nullptr;
  const Symbol* incoming_area_ = nullptr;
};

}  // namespace

void expand_calls(Function& f, PassContext& /*context*/) {
  CallExpander(f).run();
  f.stage = Stage::Expanded;
}

}  // namespace assay
