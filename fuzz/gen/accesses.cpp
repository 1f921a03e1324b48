// Loads, stores, block copies and atomics, often of the same bytes by different routes.
#include "fuzz/gen/body_builder.h"

namespace assay {

void BodyBuilder::access(Value* p) {
  const Type type = p->type->element;
  if (!type->fits_ssa) return access(descend(p));
  if (type->is_integer() && random_.one_in(5)) return overlapping_access(p);
  if ((pool_.traits(p) & trait::read_only) != 0 || random_.percent(45)) {
    read(p);
  } else if ((type->is_integer() || type->is_float()) && random_.one_in(3)) {
    Value* y = variable_or_constant(type);
    const Stem stem = type->is_float() ? random_.among({Stem::Add, Stem::Sub, Stem::Mul, Stem::Div})
                                       : random_.among({Stem::Add, Stem::Sub, Stem::And, Stem::Or, Stem::Xor});
    store(p, binary(stem, load(p), y));
  } else {
    write(p);
  }
}

Value* BodyBuilder::read(Value* p) { return offer(maybe_widen(load(p)), trait::unknown); }

void BodyBuilder::write(Value* p) {
  const Type type = p->type->element;
  if (!type->is_integer() || !random_.one_in(3)) return store(p, operand(type));
  store(p, random_.one_in(2) ? random_constant(type) : resize(integer_subject(), type));
}

// Some of an integer's bytes, as another type. Any bits are a valid integer, so this breaks nothing that holds of it.
void BodyBuilder::overlapping_access(Value* p) {
  const int64_t bytes = p->type->element->size.narrow;
  const int64_t size = std::min<int64_t>(bytes, random_.among({1, 2, 4, 4, 8}));
  Type type = types::integer(size, random_.one_in(2));
  if (size >= 4 && random_.one_in(3)) type = size == 4 ? types::float32 : types::float64;
  Value* part = offset_address(p, type, size * random_.below(bytes / size));
  if ((pool_.traits(p) & trait::read_only) != 0 || random_.one_in(2)) {
    read(part);
  } else if (type->is_float()) {
    store(part, exact(operand(type)));
  } else {
    write(part);
  }
}

// A few accesses in a row through pointers that may be the same: forwarding and dead stores, right and wrong.
void BodyBuilder::aliased_accesses() {
  Value* p = place(trait::read_only);
  const Type type = p->type->element;
  if (type->size.narrow == 0) return access(p);
  Value* q = random_.one_in(4) ? place(trait::read_only) : operand(p->type, trait::read_only);
  if (q->type == p->type && random_.one_in(2)) {
    const Traits traits = pool_.traits(p) | pool_.traits(q);
    q = pool_.mark(choose(condition(), p, q), traits);
  }
  q = non_nil(q);
  for (uint32_t count = random_.between(1, 3); count != 0; --count) {
    Value* to = random_.one_in(2) ? p : q;
    if (random_.one_in(6)) {
      zero_whole(to);
    } else if (random_.one_in(3)) {
      access(to);
    } else {
      write(to);
    }
  }
  Value* from = random_.one_in(2) ? p : q;
  if (from->type->element->is_integer() && random_.one_in(3)) return overlapping_access(from);
  read(from);
}

// An integer read or written piece by piece in either byte order, as encoding/binary does; sometimes wrongly.
void BodyBuilder::combinable_accesses() {
  const Type piece = random_.among({types::uint8, types::uint8, types::uint16, types::uint32});
  const Type whole = types::integer(std::min<int64_t>(8, piece->size.wide << random_.between(1, 3)), false);
  const int64_t count = whole->size.wide / piece->size.wide;
  constexpr int64_t buffer_bytes = 16;
  const int64_t length = buffer_bytes / piece->size.wide;
  Value* buffer = place_of(types().array_of(piece, length), trait::read_only);
  Value* first = buffer;
  if (random_.one_in(2)) {
    Value* index = with_constant(Stem::And, variable(types::int_), length / 4);
    first = element_address(sequence_of(buffer), index);
  }
  const int64_t start = random_.below(length * 3 / 4 - count + 1);
  const bool big_endian = random_.one_in(2), backwards = random_.one_in(3), storing = random_.one_in(2);
  const int64_t step = random_.one_in(10) ? 8 : 8 * piece->size.wide;
  const int64_t odd_one = random_.one_in(8) ? random_.below(count) : count;
  const int64_t interrupted = random_.one_in(5) ? random_.between(1, count - 1) : count;
  Value* x = storing && !random_.one_in(4) ? operand(whole) : nullptr;
  for (int64_t n = 0; n < count; ++n) {
    const int64_t i = backwards ? count - 1 - n : n;
    const int64_t position = (big_endian ? count - 1 - i : i) * step + (i == odd_one ? 1 : 0);
    Value* p = offset_address(first, piece, (start + i) * piece->size.wide);
    if (n == interrupted) {
      // Of any piece, by an index that no pass can see through.
      Value* which = with_constant(Stem::And, variable(types::int_), count - 1);
      Value* other = add(Op::PtrIndex, p->type, {offset_address(first, piece, start * piece->size.wide), which});
      storing ? static_cast<void>(offer(load(other))) : store(other, random_constant(piece));
    }
    if (!storing) {
      Value* part = resize(load(p), whole);
      if (position != 0) part = shift(Shift::Left, part, position);
      x = x == nullptr ? part : binary(Stem::Or, x, part);
    } else if (x == nullptr) {
      store(p, random_constant(piece));
    } else {
      store(p, resize(position == 0 ? x : shift(Shift::RightUnsigned, x, position), piece));
    }
  }
  if (!storing) offer(x);
}

// An access at a variable index, scaled or in bytes, and the one op that a target may fold into it.
void BodyBuilder::indexed_access() {
  const int64_t size = random_.among({1, 2, 4, 4, 4, 8, 8, 8});
  Type type = types::integer(size, random_.one_in(2));
  if (size >= 4 && random_.one_in(4)) type = size == 4 ? types::float32 : types::float64;
  constexpr int64_t elements = 8;
  Value* buffer = place_of(types().array_of(types::uint64, elements), trait::read_only);
  const bool scaled = !random_.one_in(3);
  Value* index = with_constant(Stem::And, variable(types::int_), (elements / 2 - 1) * (scaled ? 1 : size));
  Value* first = offset_address(buffer, type, random_.one_in(2) ? 0 : size * random_.below(elements / 2));
  Value* p = add(scaled ? Op::PtrIndex : Op::AddPtr, pointer_to(type), {first, index});
  pool_.mark(p, pool_.traits(buffer) & trait::confined);

  if (type->is_float()) {
    if (random_.one_in(3)) return store(p, exact(operand(type)));
    offer(binary(random_.among({Stem::Add, Stem::Sub, Stem::Mul, Stem::Div}), variable(type), load(p)), trait::inexact);
    return;
  }
  const auto swap_bytes = [&](Value* x) {
    return size == 1 ? x : add(size == 2 ? Op::Bswap16 : size == 4 ? Op::Bswap32 : Op::Bswap64, type, {x});
  };
  const Stem stem = random_.among({Stem::Add, Stem::Sub, Stem::Mul, Stem::And, Stem::Or, Stem::Xor});
  switch (random_.below(8)) {
    case 0: return store(p, random_constant(type));
    case 1: return store(p, swap_bytes(variable(type)));
    case 2:
    case 3: return store(p, binary(stem, load(p), variable_or_constant(type)));
    case 4: offer(swap_bytes(load(p)), trait::unknown); break;
    case 5: offer(resize(load(p), types::int64), trait::unknown); break;
    case 6: read(p); break;
    default: offer(binary(stem, variable(type), load(p))); break;
  }
}

void BodyBuilder::zero_whole(Value* p) {
  const Type type = p->type->element;
  const bool sized = has_fixed_size(type) && !type->has_pointers && random_.one_in(2);
  effect(sized ? Op::Zero : Op::ZeroValue, {p}, sized ? type->size.wide : 0, type);
}

// Two whole values of one type are the same or apart.
void BodyBuilder::copy_whole(Value* to, Value* from) {
  const Type type = to->type->element;
  const bool sized = has_fixed_size(type) && !type->has_pointers && random_.one_in(2);
  effect(sized ? Op::Move : Op::MoveValue, {to, from}, sized ? type->size.wide : 0, type);
}

void BodyBuilder::block_copy() {
  if (random_.one_in(2)) {
    Value* to =
        random_.one_in(3) ? place(trait::read_only) : place_of(draft_.palette.memory_type(random_), trait::read_only);
    const Type type = to->type->element;
    if (type->size.narrow == 0 || random_.one_in(4)) {
      zero_whole(to);
    } else {
      Value* from = place_of(type, 0);
      copy_whole(to, from);
      if (random_.one_in(3)) copy_whole(place_of(type, trait::read_only), to);
    }
    if (random_.one_in(2)) access(to);
    return;
  }

  // Any number of an array's elements, at any of its offsets.
  const Type element = types::integer(random_.among({1, 1, 2, 4, 8}), false);
  const int64_t size = element->size.wide;
  const uint32_t length = random_.one_in(12) ? 160 : random_.among({4, 12, 32});
  const Type array = types().array_of(element, length);
  Value* buffer = place_of(array, trait::read_only);
  const bool zeroing = random_.one_in(3);
  // A move is between the array's two halves, or from an array that nothing else points to.
  const bool within = !zeroing && random_.one_in(2);
  const uint32_t span = within ? length / 2 : length;
  const uint32_t count = random_.below(span + 1);
  const uint32_t half = within ? random_.below(2) * span : 0;
  const int64_t start = half + random_.below(span - count + 1);
  Value* to = offset_address(buffer, element, std::min<int64_t>(start, length - 1) * size);
  const Type moved = types().array_of(element, count);
  if (zeroing) {
    effect(Op::Zero, {to}, count * size, moved);
  } else {
    Value* source = within ? buffer : address(draft_.add_global(SymbolKind::ReadOnly, array));
    const int64_t from = (within ? span - half : 0) + random_.below(span - count + 1);
    effect(Op::Move, {to, offset_address(source, element, std::min<int64_t>(from, length - 1) * size)}, count * size,
           moved);
  }
  if (random_.one_in(2)) access(buffer);
}

void BodyBuilder::atomic_statement() {
  const ScalarOp& op = *random_.among(catalog_.atomics());
  const Type cell = op.cell->is_pointer() ? pointer_to(draft_.palette.scalar(random_)) : op.cell;
  Value* p = place_of(cell, trait::read_only);
  std::array<Value*, ScalarOp::max_arguments> args{};
  for (size_t i = 0; i < op.parameters.size(); ++i) {
    // A comparison with what the cell holds succeeds.
    args[i] = i == 0 && random_.one_in(3) ? load(p) : variable_or_constant(op.parameters[i]);
  }
  const Type result = op.results.empty() ? nullptr : op.results[0]->is_pointer() ? cell : op.results[0];
  Value* v = add(op.op, result == nullptr ? types::mem : types().tuple_of(result, types::mem), {p});
  for (size_t i = 0; i < op.parameters.size(); ++i) v->add_arg(args[i]);
  v->add_arg(memory());
  set_memory(result == nullptr ? v : add(Op::Select1, types::mem, {v}));
  if (result != nullptr && !random_.one_in(5)) offer(add(Op::Select0, result, {v}), trait::unknown);
}

void BodyBuilder::marker_statement() {
  if (!locals_.empty() && random_.one_in(3)) {
    effect(Op::VarLive, {}, 0, random_.among(locals_));
  } else if (pool_.size() != 0 && !random_.one_in(3)) {
    effect(Op::KeepAlive, {pool_[random_.below(pool_.size())]});
  } else {
    add(Op::InlMark, types::void_, {memory()}, random_.below(4));
  }
}

// Puts later locals and spills beyond the reach of a short offset. Only a few of its elements are ever touched.
void BodyBuilder::use_huge_frame() {
  const uint32_t length = random_.among({300, 600, 4200, 8300, 17000});
  Value* array = address(declare_local(types().array_of(types::uint64, length)));
  pool_.mark(array, trait::on_stack);
  for (const uint32_t index : {0U, random_.below(length), length - 1}) {
    Value* p = offset_address(array, types::uint64, int64_t{8} * index);
    write(p);
    offer(p);
  }
}

}  // namespace assay
