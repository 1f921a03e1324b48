// Halves, floats in integer registers, and the extension of narrow values.
#include "backend/passes/pieces.h"

#include "backend/ir/module.h"
#include "backend/target/target.h"

namespace assay {
namespace {

Op extension(int64_t from_bytes, int64_t to_bytes, bool is_signed) {
  switch (from_bytes * 10 + to_bytes) {
    case 12: return is_signed ? Op::SignExt8to16 : Op::ZeroExt8to16;
    case 14: return is_signed ? Op::SignExt8to32 : Op::ZeroExt8to32;
    case 18: return is_signed ? Op::SignExt8to64 : Op::ZeroExt8to64;
    case 24: return is_signed ? Op::SignExt16to32 : Op::ZeroExt16to32;
    case 28: return is_signed ? Op::SignExt16to64 : Op::ZeroExt16to64;
    default: return is_signed ? Op::SignExt32to64 : Op::ZeroExt32to64;
  }
}

std::span<Type> leaf_types(const Function& f, Type type) {
  const std::span<Type> leaves = f.scratch.array<Type>(type->leaf_count);
  size_t next = 0;
  for_each_leaf(type, f.word_size(), [&](Type leaf, int64_t) { leaves[next++] = leaf; });
  return leaves;
}

}  // namespace

std::span<const Piece> pieces_of(std::span<const Piece> pieces, size_t parameter) {
  const auto range =
      std::ranges::equal_range(pieces, parameter, {}, [](const Piece& p) { return size_t{p.parameter}; });
  return {range.begin(), range.end()};
}

Value* piece_of_leaf(const Builder& builder, Value* leaf, const Piece& piece) {
  const bool is_float = leaf->type->is_float();
  if (piece.part == Piece::Part::High) return builder.add(is_float ? Op::Float64Hi : Op::Int64Hi, piece.type, {leaf});
  if (piece.part == Piece::Part::Low) return builder.add(is_float ? Op::Float64Lo : Op::Int64Lo, piece.type, {leaf});

  const unsigned word_size = builder.function().word_size();
  const int64_t size = leaf->type->size(word_size);
  const int64_t piece_size = piece.type->size(word_size);
  if (is_float && !piece.type->is_float()) {
    leaf = builder.add(size == 4 ? Op::Cast32Fto32 : Op::Cast64Fto64, types::integer(size, false), {leaf});
  }
  if (piece_size == size) return leaf;
  if (leaf->type->is_bool()) leaf = builder.add(Op::CvtBoolToUint8, types::uint8, {leaf});
  return builder.add(extension(size, piece_size, piece.sign_extended), piece.type, {leaf});
}

std::span<Type> received_types(const Function& f, Type type, std::span<const Piece> pieces) {
  const std::span<Type> leaves = leaf_types(f, type);
  const std::span<Type> result = f.scratch.array<Type>(pieces.size());
  for (size_t i = 0; i < pieces.size(); ++i) {
    const Piece& piece = pieces[i];
    const Type leaf = leaves[piece.leaf];
    if (piece.part != Piece::Part::Whole) {
      result[i] = piece.type;
    } else {
      result[i] = leaf->is_float() && !piece.type->is_float() ? types::integer(leaf->size.wide, false) : leaf;
    }
  }
  return result;
}

std::span<Value*> join_pieces(const Builder& builder, Type type, std::span<const Piece> pieces,
                              std::span<Value* const> values) {
  const std::span<Type> types = leaf_types(builder.function(), type);
  const std::span<Value*> leaves = builder.function().scratch.array<Value*>(types.size());
  for (size_t i = 0; i < pieces.size(); ++i) {
    const Type leaf_type = types[pieces[i].leaf];
    Value*& leaf = leaves[pieces[i].leaf];
    if (pieces[i].part != Piece::Part::Whole && leaf != nullptr) {
      const bool high_last = pieces[i].part == Piece::Part::High;
      leaf = builder.add(leaf_type->is_float() ? Op::Float64Make : Op::Int64Make, leaf_type,
                         {high_last ? values[i] : leaf, high_last ? leaf : values[i]});
    } else if (pieces[i].part == Piece::Part::Whole && leaf_type->is_float() && !values[i]->type->is_float()) {
      leaf = builder.add(leaf_type == types::float32 ? Op::Cast32to32F : Op::Cast64to64F, leaf_type, {values[i]});
    } else {
      leaf = values[i];
    }
  }
  return leaves;
}

Type call_type(const Function& f, Type signature, const CallLayout& layout, bool with_memory) {
  ArenaVector<Type> members(&f.scratch);
  for (size_t r = 0; r < signature->results.size(); ++r) {
    const Type result = signature->results[r].type;
    if (!result->fits_ssa) continue;
    const std::span<const Piece> pieces = pieces_of(layout.results, r);
    const std::span<Type> types = received_types(f, result, pieces);
    for (size_t i = 0; i < pieces.size(); ++i) {
      if (pieces[i].in_register()) members.push_back(types[i]);
    }
  }
  if (with_memory) members.push_back(types::mem);
  return f.types().tuple_of(members);
}

}  // namespace assay
