// The ops that select and join the parts of each kind of type.
#include "backend/passes/parts.h"

namespace assay {
namespace {

constexpr Field signed_halves[] = {{"hi", types::int32, {0, 0}}, {"lo", types::uint32, {4, 4}}};
constexpr Field unsigned_halves[] = {{"hi", types::uint32, {0, 0}}, {"lo", types::uint32, {4, 4}}};

struct PartOps {
  Op make;
  std::array<Op, 3> select;  // One for each part; or just one, which takes the part's index as its aux.
};

PartOps ops_for(Type type) {
  switch (type->kind) {
    case TypeKind::Complex: return {Op::ComplexMake, {Op::ComplexReal, Op::ComplexImag}};
    case TypeKind::String: return {Op::StringMake, {Op::StringPtr, Op::StringLen}};
    case TypeKind::Slice: return {Op::SliceMake, {Op::SlicePtr, Op::SliceLen, Op::SliceCap}};
    case TypeKind::Interface: return {Op::IMake, {Op::ITab, Op::IData}};
    case TypeKind::Struct: return {Op::StructMake, {Op::StructSelect}};
    case TypeKind::Array: return {Op::ArrayMake1, {Op::ArraySelect}};
    case TypeKind::Tuple: return {Op::MakeTuple, {Op::Select0, Op::Select1}};
    default: return {Op::Int64Make, {Op::Int64Hi, Op::Int64Lo}};
  }
}

}  // namespace

std::span<const Field> parts_of(Type type) {
  if (type->is_aggregate()) return type->fields;
  return type->is_signed() ? signed_halves : unsigned_halves;
}

Op make_op(Type type) { return ops_for(type).make; }

Value* select_part(const Builder& builder, Value* whole, size_t index) {
  const PartOps ops = ops_for(whole->type);
  if (whole->op == ops.make) return whole->arg(index);
  const Type type = parts_of(whole->type)[index].type;
  if (type->leaf_count == 0) return builder.add(Op::Empty, type);
  if (ops.select[1] == Op::Invalid) return builder.add(ops.select[0], type, {whole}, static_cast<int64_t>(index));
  return builder.add(ops.select[index], type, {whole});
}

void append_leaves(const Builder& builder, Value* whole, ArenaVector<Value*>& leaves) {
  if (!whole->type->is_aggregate()) {
    leaves.push_back(whole);
    return;
  }
  const std::span<const Field> fields = whole->type->fields;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].type->leaf_count != 0) append_leaves(builder, select_part(builder, whole, i), leaves);
  }
}

Value* assemble(const Builder& builder, Type type, std::span<Value* const>& leaves) {
  if (!type->is_aggregate()) {
    Value* leaf = leaves.front();
    leaves = leaves.subspan(1);
    return leaf;
  }
  if (type->leaf_count == 0) return builder.add(Op::Empty, type);
  Value* whole = builder.add(make_op(type), type);
  for (const Field& field : type->fields) whole->add_arg(assemble(builder, field.type, leaves));
  return whole;
}

}  // namespace assay
