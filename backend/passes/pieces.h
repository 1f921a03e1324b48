// Between the values that a call passes and the pieces that they travel as (abi.h).
#pragma once

#include "backend/passes/parts.h"
#include "backend/target/abi.h"

namespace assay {

// The pieces of one argument or result.
std::span<const Piece> pieces_of(std::span<const Piece> pieces, size_t parameter);

// What the sender puts in a piece's register or stack slot.
Value* piece_of_leaf(const Builder& builder, Value* leaf, const Piece& piece);

// For each of the pieces of a `type`, the type that the receiver reads: no wider than the bits that it may trust.
std::span<Type> received_types(const Function& f, Type type, std::span<const Piece> pieces);
// The leaves of a `type`, from one value of received_types for each of its pieces.
std::span<Value*> join_pieces(const Builder& builder, Type type, std::span<const Piece> pieces,
                              std::span<Value* const> values);

// The tuple that a call gives: what it receives in registers, then memory if it has any.
Type call_type(const Function& f, Type signature, const CallLayout& layout, bool with_memory);

}  // namespace assay
