// Operands that a compiler sees to be constant only after it has lowered their op: the bytes of a constant string.
// By then the generic rules are past, so a machine's own rules meet constants that those would have dealt with.
#include "fuzz/gen/body_builder.h"

namespace assay {

// As few bytes as will do, put together in either order and extended.
Value* BodyBuilder::late_constant(Type type, int64_t number) {
  int64_t size = 1;
  while (size < type->size.narrow && number != sign_extend(number, size) && number != (number & low_mask(8 * size)))
    size *= 2;
  const Type piece = types::integer(size, number < 0);
  const bool big_endian = random_.one_in(2);
  std::string bytes;
  for (int64_t i = 0; i < size; ++i) bytes += static_cast<char>(number >> 8 * (big_endian ? size - 1 - i : i));

  Value* text = add(Op::ConstString, types::string, {}, 0, draft_.module->string_constant(bytes));
  Value* first = add(Op::StringPtr, types::byte_pointer, {text});
  Value* whole = nullptr;
  for (int64_t i = 0; i < size; ++i) {
    Value* byte = load(add(Op::PtrIndex, types::byte_pointer, {first, word(i)}));
    if (size != 1) byte = resize(byte, types::integer(size, false));
    if (const int64_t place = big_endian ? size - 1 - i : i; place != 0) byte = shift(Shift::Left, byte, 8 * place);
    whole = whole == nullptr ? byte : binary(Stem::Or, whole, byte);
  }
  return resize(whole->type == piece ? whole : add(Op::Copy, piece, {whole}), type);
}

void BodyBuilder::late_constant_statement() {
  Value* x = integer_subject();
  const ScalarOp& op = choose_op(x);
  if (op.parameters.size() != 2) return scalar_statement();
  const Type type = op.parameters[1] == nullptr ? draft_.palette.integer(random_) : op.parameters[1];
  // A count near the width, and any other constant mostly small, which keeps the statement short.
  const unsigned bits = random_.one_in(4) ? portable_bits(type) : 8;
  const int64_t number = op.family == Family::Shift && !random_.one_in(4)
                             ? random_.below(2 * portable_bits(x->type) + 2)
                             : boundary_integer(random_, bits);
  std::array args = {x, late_constant(type, sign_extend(number, type->size.narrow))};
  if (sort_of(type) == sort_of(x->type) && random_.one_in(4)) std::swap(args[0], args[1]);
  offer_results(compute(op, args, false, false));
}

}  // namespace assay
