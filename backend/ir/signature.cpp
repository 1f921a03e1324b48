// Relates operands to types.
#include "backend/ir/signature.h"

namespace assay {

bool accepts(Operand operand, Type type, unsigned word_size, bool machine_op) {
  const int64_t size = type->size(word_size);
  const bool integral = type->is_integer() || type->is_pointer();
  if (machine_op && (operand <= Operand::Integer || operand == Operand::Ptr)) {
    return (integral || type->is_bool()) && size <= word_size;
  }
  using enum Operand;
  switch (operand) {
    case Bool: return type->is_bool();
    case Integer: return integral;
    case Float32:
    case Float64: return type->is_float() && (machine_op || 8 * size == operand_bits(operand, word_size));
    case Mem: return type->is_memory();
    case Flags: return type->is_flags();
    case Any: return type != types::void_;
    case Complex: return type->is(TypeKind::Complex);
    case String: return type->is(TypeKind::String);
    case Slice: return type->is(TypeKind::Slice);
    case Interface: return type->is(TypeKind::Interface);
    case Struct: return type->is(TypeKind::Struct);
    case Array: return type->is(TypeKind::Array);
    case Tuple: return type->is_tuple();
    default: return integral && 8 * size == operand_bits(operand, word_size);
  }
}

Type default_type(Operand operand) {
  using enum Operand;
  switch (operand) {
    case Bool: return types::bool_;
    case Int8:
    case Int16:
    case Int32:
    case Int64: return types::integer(operand_bits(operand, 0) / 8, true);
    case UInt8:
    case UInt16:
    case UInt32:
    case UInt64: return types::integer(operand_bits(operand, 0) / 8, false);
    case Word: return types::int_;
    case UWord: return types::uint;
    case Float32: return types::float32;
    case Float64: return types::float64;
    case Ptr: return types::byte_pointer;
    case Mem: return types::mem;
    case Flags: return types::flags;
    case String: return types::string;
    case Interface: return types::interface;
    default: return nullptr;
  }
}

Type default_type(const OpInfo& op, TypeTable& types) {
  if (op.results.empty()) return types::void_;
  const Type first = default_type(op.results[0]);
  if (op.results.size() == 1 || first == nullptr) return first;
  const Type second = default_type(op.results[1]);
  return second == nullptr ? nullptr : types.tuple_of(first, second);
}

}  // namespace assay
