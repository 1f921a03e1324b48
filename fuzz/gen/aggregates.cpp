// Makes complex numbers, strings, slices, interfaces, structs and arrays, and takes them apart.
#include "fuzz/gen/body_builder.h"

namespace assay {

void BodyBuilder::aggregate_statement() {
  Value* whole = pool_.pick_if(random_, [](const Value* v) { return v->type->is_aggregate(); });
  if (whole == nullptr || random_.one_in(4)) {
    if (whole != nullptr) pool_.mark(whole, whole->uses == 0 ? trait::pending : 0);
    const Type type = random_.one_in(8) ? types::string : draft_.palette.value_type(random_);
    if (!type->is_aggregate()) return scalar_statement();
    offer(make_aggregate(type));
    return;
  }
  if (random_.one_in(8)) return select_from(whole);
  if (!whole->type->is(TypeKind::Slice) && !whole->type->is(TypeKind::String)) return take_apart(whole);
  switch (random_.below(4)) {
    case 0: return take_apart(whole);
    case 1: return reslice(whole);
    default: return access(some_element(sequence_of(whole)));
  }
}

Value* BodyBuilder::make_aggregate(Type type) {
  const auto part = [&](size_t i) { return operand(type->fields[i].type); };
  Value* whole = nullptr;
  if (type->size.wide == 0 && (type->is(TypeKind::Array) || random_.one_in(2))) {
    whole = add(Op::Empty, type);
  } else if (type->is(TypeKind::String)) {
    return string_constant();
  } else if (type->is(TypeKind::Slice)) {
    return make_slice(type);
  } else if (type->is(TypeKind::Complex)) {
    whole = add(Op::ComplexMake, type, {part(0), part(1)});
  } else if (type->is(TypeKind::Interface)) {
    whole = random_.one_in(4) ? add(Op::ConstInterface, type)
                              : add(Op::IMake, type, {operand(types::uintptr), operand(types::byte_pointer)});
  } else if (type->is(TypeKind::Array)) {
    whole = add(Op::ArrayMake1, type, {operand(type->element)});
  } else {
    std::array<Value*, TypeTable::max_ssa_fields> fields{};
    for (size_t i = 0; i < type->fields.size(); ++i) fields[i] = part(i);
    whole = add(Op::StructMake, type);
    for (size_t i = 0; i < type->fields.size(); ++i) whole->add_arg(fields[i]);
  }
  return pool_.mark(whole, trait::unknown);
}

Value* BodyBuilder::make_slice(Type type) {
  if (random_.one_in(6)) return pool_.mark(add(Op::ConstSlice, type), trait::unknown);
  constexpr uint32_t capacity = InputMaker::usual_length + 1;
  Value* array = address(draft_.writable_global(types().array_of(type->element, capacity)));
  return add(Op::SliceMake, type,
             {offset_address(array, type->element, 0), word(capacity - random_.below(2)), word(capacity)});
}

Value* BodyBuilder::string_constant() {
  const Literal text = draft_.inputs.literal(types::string);
  Value* v = add(Op::ConstString, types::string, {}, 0, draft_.module->string_constant(text.text));
  return pool_.mark(v, text.text.size() < InputMaker::usual_length ? trait::doubtful : 0);
}

void BodyBuilder::take_apart(Value* whole) {
  const Type type = whole->type;
  if (type->fields.empty()) return observe(whole);
  const uint32_t first = random_.below(type->fields.size());
  const uint32_t last = random_.between(first, type->fields.size() - 1);
  for (uint32_t i = first; i <= last; ++i) {
    const Type part = type->fields[i].type;
    switch (type->kind) {
      case TypeKind::Complex:
        offer(add(i == 0 ? Op::ComplexReal : Op::ComplexImag, part, {whole}), trait::unknown);
        break;
      case TypeKind::Interface:
        offer(i == 0 ? add(Op::ITab, types::uintptr, {whole}) : add(Op::IData, types::byte_pointer, {whole}),
              trait::unknown);
        break;
      // The pointer of an empty string or slice points to nothing, so it is not offered.
      case TypeKind::String: return static_cast<void>(offer(add(Op::StringLen, types::int_, {whole})));
      case TypeKind::Slice:
        if (i == 0) {
          offer(add(Op::IsNonNil, types::bool_, {add(Op::SlicePtrUnchecked, pointer_to(type->element), {whole})}));
        } else {
          offer(add(i == 1 ? Op::SliceLen : Op::SliceCap, types::int_, {whole}));
        }
        break;
      case TypeKind::Array: offer(add(Op::ArraySelect, part, {whole}), trait::unknown); break;
      default: offer(add(Op::StructSelect, part, {whole}, i), trait::unknown); break;
    }
  }
}

// s[low:], as Go compiles it: the pointer does not move if nothing is left, so it never leaves its object.
void BodyBuilder::reslice(Value* whole) {
  const bool is_string = whole->type->is(TypeKind::String);
  const Sequence sequence = sequence_of(whole);
  const bool likely = sequence.likely_length != 0;
  Value* low = random_.one_in(2) ? word(random_.below(3)) : with_constant(Stem::And, variable(types::int_), 3);
  Value* fits = add(Op::IsSliceInBounds, types::bool_, {low, sequence.length});
  if (likely || take_risk()) {
    check(fits, PanicKind::Slice);
  } else {
    low = choose(fits, low, word(0));
  }
  Value* length = binary(Stem::Sub, sequence.length, low);
  Value* capacity = is_string ? length : binary(Stem::Sub, add(Op::SliceCap, types::int_, {whole}), low);
  Value* step = binary(Stem::And, low, add(Op::Slicemask, types::int_, {capacity}));
  const Type pointer = pointer_to(sequence.element);
  Value* start =
      add(Op::PtrIndex, pointer, {add(is_string ? Op::StringPtr : Op::SlicePtrUnchecked, pointer, {whole}), step});
  offer(is_string ? add(Op::StringMake, whole->type, {start, length})
                  : add(Op::SliceMake, whole->type, {start, length, capacity}),
        pool_.traits(whole) | trait::doubtful);
}

}  // namespace assay
