// Relates sorts to real types.
#include "oracle/prove/sorts.h"

#include "backend/ir/signature.h"

namespace assay::proving {

Sort sort_of(Type type, unsigned word_size) {
  if (type == nullptr) return Sort::Nil;
  const auto size = static_cast<uint64_t>(type->size(word_size));
  switch (type->kind) {
    case TypeKind::Void: return Sort::Void;
    case TypeKind::Mem: return Sort::Mem;
    case TypeKind::Flags: return Sort::Flags;
    case TypeKind::Bool: return Sort::Bool;
    case TypeKind::Signed:
    case TypeKind::Unsigned: return static_cast<Sort>(2 * (3 - std::countr_zero(size)) + !type->is_signed());
    case TypeKind::Float: return size == 8 ? Sort::Float64 : Sort::Float32;
    case TypeKind::Pointer: return type->element == types::void_ ? Sort::UnsafePointer : Sort::Pointer;
    case TypeKind::Func: return Sort::Func;
    case TypeKind::Complex: return size == 16 ? Sort::Complex128 : Sort::Complex64;
    case TypeKind::String: return Sort::String;
    case TypeKind::Slice: return Sort::Slice;
    case TypeKind::Interface: return Sort::Interface;
    case TypeKind::Struct: return Sort::Struct;
    case TypeKind::Array: return Sort::Array;
    case TypeKind::Tuple: return Sort::Tuple;
  }
  return Sort::Nil;
}

const SortTable& SortTable::of(unsigned word_size) {
  static const SortTable narrow(4), wide(8);
  return word_size == 4 ? narrow : wide;
}

SortTable::SortTable(unsigned word_size) {
  using namespace types;
  for (const Type type : {int64,
                          uint64,
                          int32,
                          uint32,
                          int16,
                          uint16,
                          int8,
                          uint8,
                          bool_,
                          float64,
                          float32,
                          byte_pointer,
                          unsafe_pointer,
                          types_.func_of({}, {}),
                          complex128,
                          complex64,
                          string,
                          types_.slice_of(uint8),
                          interface,
                          types_.struct_of({}),
                          types_.array_of(uint8, 1),
                          types_.tuple_of(uint8, uint8),
                          mem,
                          flags,
                          void_}) {
    examples_[static_cast<size_t>(sort_of(type, word_size))] = type;
  }
  const auto is_number = [](Type type) { return type != nullptr && (type->is_integer() || type->is_pointer()); };
  for (unsigned i = 0; i < sort_count; ++i) {
    const Type type = examples_[i];
    compatible_[i] = SortSet{1} << i | where([&](Type other) {
                       return is_number(type) && is_number(other) && type->size(word_size) == other->size(word_size);
                     });
  }
  for (size_t operand = 0; operand < accepted_.size(); ++operand) {
    for (const bool machine_op : {false, true}) {
      accepted_[operand][machine_op] =
          where([&](Type type) { return accepts(static_cast<Operand>(operand), type, word_size, machine_op); });
    }
  }
}

SortSet SortTable::compatible(SortSet set) const {
  SortSet result = 0;
  for (; set != 0; set &= set - 1) result |= compatible_[std::countr_zero(set)];
  return result;
}

}  // namespace assay::proving
