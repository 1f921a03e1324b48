// Addresses: of globals, locals, fields and elements, with the checks that make them safe to use.
#include <bit>

#include "fuzz/gen/body_builder.h"

namespace assay {
namespace {

bool has_parts(Type type) {
  return (type->is(TypeKind::Struct) || type->is(TypeKind::Array)) && type->size.narrow != 0;
}

}  // namespace

// The address of something that fits SSA, which may be empty.
Value* BodyBuilder::place(Traits forbidden) {
  const bool may_read_only = (forbidden & trait::read_only) == 0;
  Value* p = nullptr;
  if (random_.percent(65)) {
    p = pool_.pick_if(random_,
                      [&](const Value* v) { return is_reference(v->type) && (pool_.traits(v) & forbidden) == 0; });
  }
  if (p != nullptr) {
    p = p->type->is(TypeKind::Slice) ? some_element(sequence_of(p)) : non_nil(p);
  } else if (!locals_.empty() && random_.one_in(2)) {
    p = pool_.mark(address(random_.among(locals_)), trait::on_stack);
  } else {
    Type type = random_.one_in(3) ? draft_.palette.value_type(random_) : draft_.palette.memory_type(random_);
    if (type->size.narrow == 0) type = types().array_of(draft_.palette.scalar(random_), 1);
    if (random_.one_in(3)) {
      p = new_local(type);
    } else if (may_read_only && !type->has_pointers && random_.one_in(5)) {
      p = pool_.mark(address(draft_.add_global(SymbolKind::ReadOnly, type)), trait::read_only);
    } else {
      p = address(draft_.writable_global(type));
    }
    pool_.use(offer(p));
  }
  const Value* root = p;
  while (!p->type->element->fits_ssa || (has_parts(p->type->element) && !random_.one_in(3))) p = descend(p);
  if (p != root && p->type->element->size.narrow != 0 && random_.one_in(2)) pool_.use(offer(p));
  return p;
}

Value* BodyBuilder::place_of(Type type, Traits forbidden) {
  if ((forbidden & trait::on_stack) == 0 && random_.one_in(5)) return new_local(type);
  return non_nil(operand(pointer_to(type), forbidden));
}

const Symbol* BodyBuilder::declare_local(Type type) {
  return function().add_stack_symbol(SymbolKind::Local, "t" + std::to_string(function().stack_symbol_count()), type);
}

Value* BodyBuilder::new_local(Type type) {
  const Symbol* local = declare_local(type);
  // The source is never in the frame: in a loop it could be this local, which VarDef makes undefined.
  Value* initial = nullptr;
  if (random_.percent(60)) initial = type->fits_ssa ? operand(type) : address(draft_.writable_global(type));
  if (!random_.one_in(3)) effect(Op::VarDef, {}, 0, local);
  Value* p = pool_.mark(address(local), trait::on_stack);
  if (initial == nullptr) {
    zero_whole(p);
  } else if (type->fits_ssa) {
    store(p, initial);
  } else {
    copy_whole(p, initial);
  }
  locals_.push_back(local);
  return p;
}

Value* BodyBuilder::non_nil(Value* p) {
  const Traits traits = pool_.traits(p);
  const Traits kept = traits & trait::confined;
  if ((traits & trait::maybe_nil) == 0 && !random_.one_in(12)) return p;
  if ((traits & trait::maybe_nil) != 0 && (traits & trait::doubtful) != 0 && !take_risk()) {
    Value* spare = address(draft_.writable_global(p->type->element));
    return pool_.mark(choose(add(Op::IsNonNil, types::bool_, {p}), p, spare), kept);
  }
  if (random_.one_in(10)) {
    check(add(Op::IsNonNil, types::bool_, {p}), PanicKind::Nil);
    return pool_.mark(add(Op::Copy, p->type, {p}), kept);
  }
  return pool_.mark(add(Op::NilCheck, p->type, {p, memory()}), kept);
}

Value* BodyBuilder::descend(Value* p) {
  const Type type = p->type->element;
  if (type->is(TypeKind::Array)) return some_element(sequence_of(p));
  return field_address(p, random_.below(type->fields.size()));
}

Value* BodyBuilder::field_address(Value* p, size_t field) {
  const Type type = p->type->element;
  const Field& chosen = type->fields[field];
  if (chosen.offset.narrow == chosen.offset.wide && random_.one_in(2)) {
    return offset_address(p, chosen.type, chosen.offset.wide);
  }
  return pool_.mark(add(Op::FieldPtr, pointer_to(chosen.type), {p}, static_cast<int64_t>(field), type),
                    pool_.traits(p) & trait::confined);
}

Value* BodyBuilder::offset_address(Value* p, Type element, int64_t offset) {
  const Type type = pointer_to(element);
  if (p->type == type && offset == 0) return p;
  return pool_.mark(add(Op::OffPtr, type, {p}, offset), pool_.traits(p) & trait::confined);
}

// An array's length is left null until something needs it as a value.
BodyBuilder::Sequence BodyBuilder::sequence_of(Value* base) {
  const Type type = base->type;
  if (type->is_pointer()) return {base, nullptr, type->element->element, type->element->length};
  const int64_t likely = (pool_.traits(base) & trait::doubtful) != 0 ? 0 : InputMaker::usual_length;
  if (type->is(TypeKind::String)) return {base, add(Op::StringLen, types::int_, {base}), types::uint8, likely};
  return {base, add(Op::SliceLen, types::int_, {base}), type->element, likely};
}

Value* BodyBuilder::length_of(const Sequence& sequence) {
  return sequence.length != nullptr ? sequence.length : word(sequence.likely_length);
}

Value* BodyBuilder::some_element(const Sequence& sequence) {
  const bool is_array = sequence.length == nullptr;
  const int64_t length = std::max<int64_t>(sequence.likely_length, 1);
  const Type element = sequence.element;
  Value* index = nullptr;
  bool likely = sequence.likely_length != 0;
  if (random_.one_in(2)) {
    const uint32_t at = random_.below(length);
    if (is_array && has_fixed_size(element) && random_.one_in(2)) {
      return offset_address(sequence.base, element, at * element->size.wide);
    }
    index = word(at);
  } else {
    Value* x = integer_subject();
    if (length > max_integer(portable_bits(x->type)))
      x = resize(x, types::int_);  // Or the index could come out negative.
    switch (random_.below(5)) {
      case 0: likely = false; break;
      case 1: x = with_constant(Stem::ModU, x, length); break;
      default: x = binary(Stem::And, x, constant(x->type, std::bit_floor<uint64_t>(length) - 1)); break;
    }
    index = sort_of(x->type) == Sort::Word ? x : resize(x, types::int_);
  }
  if (likely && is_array && !random_.one_in(4)) return element_address(sequence, index);
  if (likely || take_risk()) {
    check_index(sequence, index);
    return element_address(sequence, index);
  }

  // Out of bounds, another variable stands in.
  JoinLabel join = label();
  const JoinLabel inside = label();
  Value* p = add_phi(join, pointer_to(element));
  p->add_arg(address(draft_.writable_global(element)));
  branch(add(Op::IsInBounds, types::bool_, {index, is_array ? word(length) : sequence.length}), inside, join);
  enter(inside);
  Value* found = element_address(sequence, index);
  p->add_arg(found);
  jump(join);
  enter(join);
  return pool_.mark(p, pool_.traits(found));
}

void BodyBuilder::check_index(const Sequence& sequence, Value* index) {
  Value* length = length_of(sequence);
  check(add(Op::IsInBounds, types::bool_, {index, length}), PanicKind::Index, index, length);
}

Value* BodyBuilder::element_address(const Sequence& sequence, Value* index) {
  const Type pointer = pointer_to(sequence.element);
  Traits traits = pool_.traits(sequence.base) & trait::confined;
  Value* first = sequence.base;
  if (first->type->is(TypeKind::Slice)) first = add(Op::SlicePtr, pointer, {first});
  if (first->type->is(TypeKind::String)) {
    first = add(Op::StringPtr, pointer, {first});
    traits |= trait::read_only;
  }
  if (!random_.one_in(6)) return pool_.mark(add(Op::PtrIndex, pointer, {first, index}), traits);

  Value* offset = binary(Stem::Mul, index, add(Op::SizeOf, types::int_, {}, 0, sequence.element));
  switch (random_.below(4)) {
    case 0: return pool_.mark(add(Op::SubPtr, pointer, {first, unary(Stem::Neg, offset)}), traits);
    case 1: {
      Value* number = binary(Stem::Add, add(Op::Convert, types::uintptr, {first, memory()}), offset);
      return pool_.mark(add(Op::Convert, pointer, {number, memory()}), traits);
    }
    default: return pool_.mark(add(Op::AddPtr, pointer, {first, offset}), traits);
  }
}

// Compares pointers, or lets one flow on as a value.
void BodyBuilder::pointer_statement() {
  Value* p = random_.one_in(2) ? pool_.pick(random_, Sort::Pointer) : nullptr;
  if (p == nullptr) p = place(0);
  const Type element = p->type->element;
  if (element->size.narrow == 0) return access(p);
  const Traits traits = pool_.traits(p);
  switch (random_.below(7)) {
    case 6: {
      // A field's address, worked out only if there is an object.
      const Type field = draft_.palette.integer(random_);
      Value* array = address(draft_.writable_global(types().array_of(field, 4)));
      Value* object = choose(condition(), array, function().constant(Op::ConstNil, array->type));
      JoinLabel join = label();
      const JoinLabel inside = label();
      Value* chosen = add_phi(join, pointer_to(field));
      chosen->add_arg(address(draft_.writable_global(field)));
      branch(add(Op::IsNonNil, types::bool_, {object}), inside, join);
      enter(inside);
      chosen->add_arg(add(Op::PtrIndex, chosen->type, {object, word(random_.between(1, 3))}));
      jump(join);
      enter(join);
      offer(chosen);
      break;
    }
    case 0: offer(add(Op::IsNonNil, types::bool_, {p})); break;
    case 1:
    case 2: {
      const Op op = random_.among({Op::EqPtr, Op::NeqPtr});
      offer(add(op, types::bool_, {p, operand(p->type, 0)}));
      break;
    }
    case 3: {
      if ((traits & trait::read_only) != 0) return observe(p);
      // A slice of one element, or of an array.
      const bool array = element->is(TypeKind::Array) && element->length <= InputMaker::max_length;
      const Type item = array ? element->element : element;
      Value* length = word(array ? element->length : 1);
      Value* first = offset_address(non_nil(p), item, 0);
      offer(add(Op::SliceMake, types().slice_of(item), {first, length, length}),
            (traits & trait::confined) | trait::doubtful);
      break;
    }
    case 4: {
      // Through a local that nothing else can reach, which may therefore hold a confined pointer.
      Value* cell = address(declare_local(p->type));
      store(cell, p);
      access(place(0));
      offer(add(Op::Copy, p->type, {load(cell)}), traits);
      break;
    }
    default: {
      Value* q = operand(p->type, 0);
      offer(choose(condition(), p, q), traits | pool_.traits(q));
      break;
    }
  }
}

}  // namespace assay
