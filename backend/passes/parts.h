// Taking a value apart and putting one together. The parts of an aggregate are its fields, and those of a 64-bit
// integer its high and low halves.
#pragma once

#include "backend/passes/builder.h"
#include "backend/passes/pass.h"

namespace assay {

// The offsets of an integer's halves are those of a big-endian target.
std::span<const Field> parts_of(Type type);
// The op that makes a value of this type from its parts.
Op make_op(Type type);

Value* select_part(const Builder& builder, Value* whole, size_t index);
// Appends the value's scalars, in for_each_leaf's order.
void append_leaves(const Builder& builder, Value* whole, ArenaVector<Value*>& leaves);
// Makes a value from the scalars at the front of `leaves`, and takes them off.
Value* assemble(const Builder& builder, Type type, std::span<Value* const>& leaves);

inline Value* past_copies(Value* v) { return v->op == Op::Copy ? copy_source(v) : v; }

// Which field of its argument a value whose structure is Part selects.
inline size_t selected_index(const Value* selector) {
  const int index = selector->block->function->info(selector).structure_index;
  return static_cast<size_t>(index >= 0 ? index : selector->aux_int);
}

}  // namespace assay
