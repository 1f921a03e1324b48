// Plants a pattern's pointers and accesses, and sees to it that each access is aligned and inside its buffer.
#include <algorithm>

#include "fuzz/gen/planter.h"

namespace assay {
namespace {

// Any bytes are a value of such a type.
bool is_plain(Type type) { return type->is_integer() || type->is_float(); }

bool fits_buffer(int64_t offset, int64_t size, int64_t alignment) {
  return offset >= 0 && offset <= buffer_bytes - size && offset % alignment == 0;
}

int64_t times(int64_t x, int64_t factor) {
  return static_cast<int64_t>(static_cast<uint64_t>(x) * static_cast<uint64_t>(factor));
}

}  // namespace

Type Planter::buffer_type() const { return builder_.types().array_of(types::uint64, buffer_bytes / 8); }

bool Planter::is_derived_pointer(size_t node) const {
  const Op op = nodes_[node].op;
  return op == Op::OffPtr || op == Op::AddPtr || op == Op::SubPtr || op == Op::PtrIndex || op == Op::NilCheck;
}

// A word that is known, and whose low half is the same on every target.
Value* Planter::index(size_t node) {
  Value* v = value(node, types::int_);
  const Known number = known(v);
  const bool is_portable = number && static_cast<int32_t>((*number)[0]) == static_cast<int32_t>((*number)[1]);
  return is_portable ? v : pin(types::int_, 8 * random_.below(3));
}

Planter::Address Planter::new_buffer(bool read_only) {
  Draft& draft = builder_.draft_;
  if (!read_only && !pattern_.has_witness()) return {builder_.address(draft.writable_global(buffer_type()))};
  Symbol* global = draft.add_global(read_only ? SymbolKind::ReadOnly : SymbolKind::Global, buffer_type());
  return {builder_.address(global), 0, global};
}

// `offset` will be added to it. If that does not fit, and the pattern leaves the pointer open, it makes up for that.
Planter::Address Planter::base(size_t node, int64_t offset, bool fits) {
  const auto choose = [&](Value* x, Value* y, bool first) {
    return builder_.add(Op::CondSelect, x->type, {x, y, pin(types::bool_, first ? 1 : 0)});
  };
  if (nodes_[node].op == Op::LocalAddr) return {builder_.new_local(buffer_type())};
  if (nodes_[node].op == Op::Addr)
    return new_buffer(std::ranges::none_of(nodes_, writes_memory, &PatternNode::op) && random_.one_in(2));
  if (fits && last_buffer_ && random_.one_in(2)) {
    if (random_.one_in(2)) return *last_buffer_;
    Value* other = new_buffer(false).value;
    return {choose(last_buffer_->value, other, !random_.one_in(4))};
  }
  if (fits && !pattern_.has_witness() && random_.one_in(2)) return {builder_.place_of(buffer_type(), trait::read_only)};

  Address start = new_buffer(false);
  const Type type = start.value->type;
  if (!fits) {
    start.offset = wrapping_add(times(offset, -1), 8 * random_.below(3));
    start.value = builder_.add(Op::AddPtr, type, {start.value, pin(types::int_, start.offset)});
  }
  // A choice hides how the pointer was made, so that no rule merges that into the pattern.
  if (fits || !random_.one_in(4))
    start.value = choose(start.value, builder_.function().constant(Op::ConstNil, type), true);
  return start;
}

// The node as the pattern has it, for an access that lies `offset` past it.
Planter::Address Planter::pointer(size_t node, int64_t offset, int64_t size, int64_t alignment) {
  Address& made = planted_[node].address;
  if (made.value != nullptr) return made;
  if (!is_derived_pointer(node)) {
    made = base(node, offset, fits_buffer(offset, size, alignment));
    if (made.offset == 0) last_buffer_ = made;
    return made;
  }
  const Op op = nodes_[node].op;
  const std::span<const uint16_t> args = nodes_[node].args;
  if (op == Op::NilCheck) {
    made = address(args[0], 1, 1);
    made.value = builder_.add(op, made.value->type, {made.value, builder_.memory()});
    return made;
  }
  Value* count = op != Op::OffPtr ? index(args[1]) : nullptr;
  const int64_t unit = op == Op::PtrIndex ? random_.among({1, 2, 4, 8}) : 1;
  const int64_t step = count == nullptr
                           ? instance_.aux_int(node)
                           : times(known(count).value_or(Known::value_type())[1], op == Op::SubPtr ? -1 : unit);
  made = pointer(args[0], wrapping_add(offset, step), size, alignment);
  made.offset = wrapping_add(made.offset, step);
  made.value =
      builder_.add(op, builder_.pointer_to(types::integer(unit, false)), {made.value}, count == nullptr ? step : 0);
  if (count != nullptr) made.value->add_arg(count);
  return made;
}

// The node, with whatever must be added for the access to be valid.
Planter::Address Planter::address(size_t node, int64_t size, int64_t alignment) {
  Address at = pointer(node, 0, size, alignment);
  if (fits_buffer(at.offset, size, alignment)) return at;
  const int64_t offset = at.offset & (buffer_bytes / 4 - alignment);
  const int64_t step = wrapping_add(offset, times(at.offset, -1));
  // A constant would be folded into the pattern's own, which is wanted only of an access.
  at.value = node == 0 || random_.one_in(4)
                 ? builder_.add(Op::AddPtr, types::byte_pointer, {at.value, pin(types::int_, step)})
                 : builder_.add(Op::OffPtr, types::byte_pointer, {at.value}, step);
  at.offset = offset;
  return at;
}

Value* Planter::place(size_t node, Type type) {
  Value*& p = planted_[node].place;
  if (p == nullptr || p->type->element != type) p = builder_.place_of(type, trait::read_only);
  return p;
}

void Planter::plant_addresses() {
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const PatternNode& node = nodes_[i];
    if (node.op == Op::Load || node.op == Op::Store) {
      const Type type = type_of(i);
      is_plain(type) ? pointer(node.args[0], 0, type->size.wide, type->size.wide).value : place(node.args[0], type);
    } else if (is_block_copy(node.op)) {
      for (size_t arg = 0; arg + 1 < node.args.size(); ++arg) pointer(node.args[arg], 0, instance_.aux_int(i), 1);
    }
  }
}

Value* Planter::compared_pointer(size_t node) {
  const Op op = nodes_[node].op;
  const bool is_buffer =
      is_derived_pointer(node) || op == Op::Addr || op == Op::LocalAddr || planted_[node].address.value != nullptr;
  if (is_buffer || (op == Op::Invalid && planted_[node].value == nullptr && random_.one_in(2)))
    return address(node, 1, 1).value;
  return value(node, types::byte_pointer);
}

// Afterwards the node's memory, or a later one, is the current one.
void Planter::plant_memory(size_t node) {
  const PatternNode& self = nodes_[node];
  if (planted_[node].value != nullptr || !gives_memory(self.op)) return;
  plant_memory(self.args.back());
  if (self.op == Op::KeepAlive) {
    const Type type = type_of(self.args[0]);
    builder_.effect(Op::KeepAlive, {value(self.args[0], type->is_memory() ? types::int64 : type)});
  } else if (self.op == Op::Store) {
    store(node);
  } else {
    block_copy(node);
  }
  planted_[node].value = builder_.memory();
}

Value* Planter::load(size_t node) {
  const PatternNode& self = nodes_[node];
  const Type type = type_of(node);
  plant_memory(self.args[1]);
  if (!is_plain(type)) return builder_.pool_.mark(builder_.load(place(self.args[0], type)), trait::unknown);
  const int64_t size = type->size.wide;
  const Address at = address(self.args[0], size, size);
  if (self.bits && at.contents != nullptr && at.offset / 8 < std::ssize(at.contents->initial.items)) {
    const int64_t shift = 8 * (pattern_.machine().big_endian ? 8 - size - at.offset % 8 : at.offset % 8);
    const uint64_t mask = static_cast<uint64_t>(low_mask(8 * size)) << shift;
    uint64_t& word = at.contents->initial.items[at.offset / 8].bits;
    word = (word & ~mask) | (*self.bits << shift & mask);
  }
  return builder_.add(Op::Load, type, {at.value, builder_.memory()});
}

void Planter::store(size_t node) {
  const std::span<const uint16_t> args = nodes_[node].args;
  const Type type = type_of(node);
  Value* x = value(args[1], type);
  if (type->is_float()) x = builder_.exact(x);
  Value* p = is_plain(type) ? address(args[0], type->size.wide, type->size.wide).value : place(args[0], type);
  builder_.effect(Op::Store, {p, x}, 0, type);
}

void Planter::block_copy(size_t node) {
  const PatternNode& self = nodes_[node];
  int64_t size = instance_.aux_int(node);
  const Address to = address(self.args[0], size, 1);
  const Address from = self.op == Op::Move ? address(self.args[1], size, 1) : to;
  // The buffers may be the same, and then the two ranges may not overlap in part.
  if (const int64_t distance = std::abs(to.offset - from.offset)) size = std::min(size, distance);
  const int64_t all = size | to.offset | from.offset | random_.among({1, 2, 4, 8, 8, 8});
  const int64_t unit = all & -all;
  const Type type = builder_.types().array_of(types::integer(unit, false), size / unit);
  self.op == Op::Move ? builder_.effect(Op::Move, {to.value, from.value}, size, type)
                      : builder_.effect(Op::Zero, {to.value}, size, type);
}

}  // namespace assay
