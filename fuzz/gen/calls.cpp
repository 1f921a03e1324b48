// Calls of every kind, and many values live at once across them.
#include "fuzz/gen/body_builder.h"

namespace assay {

Callee BodyBuilder::make_callee(Type signature, Type context, bool borrows) {
  Symbol* symbol = draft_.add_symbol(SymbolKind::Function, 'c', signature);
  const Callee callee{symbol, context, borrows};
  inner_->build(symbol, random_.between(6, 20), &callee);
  draft_.callees.push_back(callee);
  return callee;
}

Callee BodyBuilder::choose_callee(uint32_t room) {
  // Callees cost as much to compile as anything else, so there are few.
  const bool enough = draft_.callees.size() >= 2 + size_ / 1000;
  if (!draft_.callees.empty() && (enough || random_.one_in(2))) {
    // Callees call only the first two, which bounds the depth of calls.
    return draft_.callees[random_.below(std::min<size_t>(draft_.callees.size(), 2 + size_ / 50))];
  }
  const bool small = room < 30 || random_.one_in(2);
  if (inner_ == nullptr || random_.percent(45)) {
    const uint32_t number = random_.below(small ? 2 : Palette::external_signature_count);
    return draft_.callees.emplace_back(
        Callee{draft_.add_symbol(SymbolKind::Function, 'x', draft_.palette.signature(number, true))});
  }
  const Type signature = draft_.palette.signature(random_.below(small ? 5 : Palette::signature_count), false);
  const Type context = random_.one_in(4) ? pointer_to(draft_.palette.scalar(random_)) : nullptr;
  return make_callee(signature, context, random_.one_in(2));
}

// The callee's address, or that of one of two functions that are called alike.
Value* BodyBuilder::code_pointer(const Callee& callee) {
  Value* code = address(callee.symbol);
  if (inner_ == nullptr || draft_.callees.size() >= 3 + size_ / 1000 || random_.one_in(2)) return code;
  Value* other = address(make_callee(callee.symbol->type, callee.context, callee.borrows).symbol);
  return choose(condition(), code, other);
}

// For a type that does not fit SSA, it gives an address to pass by Dereference.
ArenaVector<Value*> BodyBuilder::passed_values(std::span<const Field> fields, Traits forbidden) {
  ArenaVector<Value*> values(&function().scratch);
  values.reserve(fields.size());
  for (const Field& field : fields) {
    values.push_back(field.type->fits_ssa ? operand(field.type, forbidden)
                                          : non_nil(operand(pointer_to(field.type), 0)));
  }
  return values;
}

void BodyBuilder::dereference_large(std::span<Value*> values, std::span<const Field> fields) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (!fields[i].type->fits_ssa) values[i] = add(Op::Dereference, fields[i].type, {values[i], memory()});
  }
}

Type BodyBuilder::result_tuple(Type signature) {
  ArenaVector<Type> members(&function().scratch);
  for (const Field& result : signature->results) members.push_back(result.type);
  members.push_back(types::mem);
  return types().tuple_of(members);
}

void BodyBuilder::call_statement(uint32_t room) {
  const Callee callee = choose_callee(room);
  const Type signature = callee.symbol->type;
  Value* context = callee.context != nullptr ? place_of(callee.context->element, trait::read_only) : nullptr;
  Value* code =
      context != nullptr || (callee.symbol->body != nullptr && random_.one_in(4)) ? code_pointer(callee) : nullptr;
  ArenaVector<Value*> args = passed_values(signature->fields, callee.borrows ? trait::read_only : trait::confined);
  dereference_large(args, signature->fields);

  const Type tuple = result_tuple(signature);
  Value* call = context != nullptr ? add(Op::ClosureLECall, tuple, {code, context}, 0, signature)
                : code != nullptr  ? add(Op::InterLECall, tuple, {code}, 0, signature)
                                   : add(Op::StaticLECall, tuple, {}, 0, callee.symbol);
  for (Value* arg : args) call->add_arg(arg);
  call->add_arg(memory());
  take_results(call, signature);
}

void BodyBuilder::take_results(Value* call, Type signature) {
  const auto count = std::ssize(signature->results);
  set_memory(add(Op::SelectN, types::mem, {call}, count));
  ArenaVector<Value*> in_memory(&function().scratch);
  for (int64_t i = 0; i < count; ++i) {
    const Type type = signature->results[i].type;
    if (random_.one_in(8)) continue;
    if (type->fits_ssa) {
      offer(add(Op::SelectN, type, {call}, i), trait::unknown);
    } else {
      in_memory.push_back(add(Op::SelectNAddr, pointer_to(type), {call}, i));
    }
  }
  // Such a result must outlive another call. It never reaches a phi, since the same call may overwrite it.
  if (!in_memory.empty() && random_.one_in(3)) call_statement(0);
  for (Value* result : in_memory) {
    copy_whole(address(draft_.add_sink(result->type->element)), result);
  }
}

void BodyBuilder::pressure_statement(uint32_t room) {
  ArenaVector<Value*> held(&function().scratch);
  const uint32_t count = std::min(random_.between(6, 36), room / 3 + 1);
  // A load cannot sink past a store or a call, so what is loaded here stays live.
  const Type element = draft_.palette.scalar(random_);
  Value* array = address(draft_.writable_global(types().array_of(element, InputMaker::max_length)));
  for (uint32_t i = 0; i < count; ++i) {
    if (i < InputMaker::max_length && has_fixed_size(element) && !random_.one_in(3)) {
      held.push_back(pool_.mark(load(offset_address(array, element, i * element->size.wide)), trait::unknown));
    } else {
      scalar_statement();
      held.push_back(subject());
    }
  }
  if (random_.one_in(4)) {
    rotate_in_loop(held);
  } else if (random_.one_in(4)) {
    write(place(trait::read_only));
  } else {
    call_statement(room / 2);
  }
  std::array<Value*, number_sorts> sums{};
  for (Value* v : held) {
    Value*& sum = sums[static_cast<size_t>(sort_of(v->type))];
    const Stem stem = v->type->is_bool() ? Stem::Neq : random_.among({Stem::Add, Stem::Sub});
    sum = sum == nullptr ? v : binary(stem, v, sum);
  }
  for (Value* sum : sums) {
    if (sum != nullptr) offer(sum, trait::inexact);
  }
}

}  // namespace assay
