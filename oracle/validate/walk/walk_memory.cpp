// Ops that read or write memory, and nil checks.
#include <algorithm>

#include "oracle/validate/walk/walker.h"

namespace assay::validation {

using enum TermKind;

// Gives something that is known to hold of the addresses.
Term Walker::apply_to_memory(const Value* v, const TermNode& node, std::span<const Term> operands, Leaves& memory) {
  const OpInfo& info = f_.info(v);
  if (node.kind == Store) {
    const int64_t size = graph_.width(operands[2]) / 8;
    const int64_t alignment = info.has_effect && is_generic(v->op) ? size : alignment_for(size, false);
    store(memory, graph_.address(operands[1]), operands[2], alignment);
    return graph_.boolean(true);
  }
  const Term count = graph_.canonical_sum(operands.back());  // It may be the distance between two addresses.
  if (!graph_.is_constant(count)) throw GiveUp{info.name + " writes an unknown number of bytes", true};
  const auto size = static_cast<int64_t>(graph_[count].immediate);
  const Type type = info.aux == AuxKind::Type ? v->aux_type() : nullptr;
  const int64_t alignment = type != nullptr ? alignment_for(type->alignment(word_size_), false) : 1;
  const Address to = place(graph_.address(operands[1]), size, alignment, true, type);
  Term& region = memory[frame_.region_of(to)];
  const Term before = region;
  Term known = graph_.boolean(true);
  if (node.kind == ZeroBytes) {
    region = attempt_.memories.zero(region, to, size);
  } else {
    const Address from = place(graph_.address(operands[2]), size, alignment, false);
    region = attempt_.memories.copy(region, to, memory[frame_.region_of(from)], from, size);
    if (attempt_.memories.are_apart(to, from) || frame_.region_of(to) != frame_.region_of(from)) {
      const Term ahead = graph_.at_most(operands[3], graph_.subtract(operands[1], operands[2]));
      known = graph_.both(ahead, graph_.at_most(operands[3], graph_.subtract(operands[2], operands[1])));
    } else if (is_before_ && (v->op == Op::Move || v->op == Op::MoveValue)) {
      attempt_.judge.assume_same_or_apart(site_.paths, to, from, size);
    }
  }
  if (audit_) audit_->check_write(site_, to, size, type, before, region);
  return known;
}

int64_t Walker::alignment_for(int64_t size, bool is_float) const {
  const bool is_free = graph_.machine.unaligned_access && !(is_float && word_size_ == 4);
  return is_free ? 1 : std::clamp<int64_t>(size, 1, word_size_);
}

Address Walker::place(const Address& address, int64_t size, int64_t alignment, bool writes, Type type) {
  if (size == 0) return address;
  Access access{address, size, alignment, writes, site_.paths, type};
  side_.access(site_, access);
  const int32_t object = access.address.object;
  const uint32_t own = object >= 0 ? graph_.regions_in(graph_.objects[object].address) : 0;
  attempt_.setting.escaped |= graph_.regions_in(access.address.base) & ~own;
  return access.address;
}

Term Walker::load(const Leaves& memory, const Address& address, int64_t size, int64_t alignment) {
  if (const Term flag = audit_ ? audit_->flag_at(address, size) : Term::None; flag != Term::None) return flag;
  const Address from = place(address, size, alignment, false);
  return attempt_.memories.load(memory[frame_.region_of(from)], from, size);
}

void Walker::store(Leaves& memory, const Address& address, Term value, int64_t alignment, Type type) {
  if (audit_ && audit_->logs(site_, address, value)) return;
  expose(value);
  const Address to = place(address, graph_.width(value) / 8, alignment, true, type);
  Term& region = memory[frame_.region_of(to)];
  region = attempt_.memories.store(region, to, value);
}

void Walker::store_leaves(Leaves& memory, const Address& address, Type type, std::span<const Term> leaves) {
  size_t next = 0;
  for_each_leaf(type, word_size_, [&](Type leaf, int64_t offset) {
    const Term value = resized(leaves[next++], bits_of(leaf));
    store(memory, address + offset, value, alignment_for(leaf->size(word_size_), leaf->is_float()), leaf);
  });
}

// A value that does not fit SSA is copied, padding and all, and its bools are only bytes.
void Walker::load_value(const Value* v) {
  const Leaves memory = memory_of(v->memory_arg());
  Address address = graph_.address(read(v->arg(0), graph_.word_bits));
  if (!v->type->fits_ssa) {
    address = place(address, v->type->size(word_size_), alignment_for(v->type->alignment(word_size_), false), false);
  }
  for_each_leaf(v->type, word_size_, [&](Type leaf, int64_t offset) {
    const int64_t size = leaf->size(word_size_);
    if (!v->type->fits_ssa) {
      return made_.push_back(attempt_.memories.load(memory[frame_.region_of(address)], address + offset, size));
    }
    const Term bits = load(memory, address + offset, size, alignment_for(size, leaf->is_float()));
    made_.push_back(leaf->is_bool() ? graph_.slice(bits, 0, 1) : bits);
    if (leaf->is_bool()) side_.require(site_, graph_.equal(graph_.as_byte(made_.back()), bits));
  });
}

void Walker::store_value(const Value* v) {
  Leaves value;
  append(v->arg(1), v->aux_type(), value);
  made_ = memory_of(v->memory_arg());
  const Address address = graph_.address(read(v->arg(0), graph_.word_bits));
  const Term heap = made_[0];
  store_leaves(made_, address, v->aux_type(), value);
  if (audit_) audit_->check_write(site_, address, v->aux_type()->size(word_size_), v->aux_type(), heap, made_[0]);
}

// Before the pass, the variable may keep its bytes, and so it does if it keeps them afterward.
void Walker::forget_variable(const Value* v) {
  made_ = memory_of(v->memory_arg());
  const Value* later = other_.value(v->label);
  if (v->aux == nullptr || !v->symbol()->on_stack() || (is_before_ && (later == nullptr || later->op != v->op))) return;
  const Address address = graph_.address(frame_.address_of(v->symbol()));
  Term& region = made_[frame_.region_of(address)];
  region = attempt_.memories.copy(region, address, junk(0), address, v->symbol()->type->size(word_size_));
}

// Offsets keep a pointer in its object, and so never make it nil.
void Walker::assume_offsets_keep_pointer(const Value* pointer, unsigned depth) {
  if (!is_before_ || slots_[pointer->id].time == 0) return;
  const Value* base = pointer;
  while ((base->op == Op::OffPtr || base->op == Op::AddPtr || base->op == Op::Copy) &&
         base->arg(0)->type->is_pointer()) {
    base = base->arg(0);
  }
  // In a loop that is unrolled, the two may have their terms from different iterations.
  const bool is_current = slots_[base->id].visits == 1 || (base->block == site_.value->block && depth != 0);
  if (base != pointer && is_current) {
    const Term is_object = graph_.nonzero(leaves_of(base)[0]);
    attempt_.judge.assume(slots_[pointer->id].paths, graph_.implies(is_object, graph_.nonzero(leaves_of(pointer)[0])));
  }
  if (base->op != Op::Phi || depth == 0) return;
  for (const Value* argument : base->args()) {
    if (slots_[argument->id].time < slots_[base->id].time) assume_offsets_keep_pointer(argument, depth - 1);
  }
}

void Walker::check_nil(const Value* v) {
  assume_offsets_keep_pointer(v->arg(0), 1);
  const Term pointer = read(v->arg(0), graph_.word_bits);
  const Paths is_nil = guards_.both(site_.paths, ~guards_.of(graph_.nonzero(pointer)));
  panic(PanicKind::Nil, v, guards_.both(here_, is_nil));
  site_.paths = guards_.both(site_.paths, ~is_nil);
  if (v->type != types::void_) made_.push_back(pointer);
}

}  // namespace assay::validation
