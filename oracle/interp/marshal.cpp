// Flattens a CallLayout into transfers.
#include "oracle/interp/marshal.h"

namespace assay {
namespace {

Type leaf_type(Type type, uint32_t leaf, unsigned word_size) {
  Type found = type;
  for_each_leaf(type, word_size, [&](Type candidate, int64_t) {
    if (leaf-- == 0) found = candidate;
  });
  return found;
}

// Returns the number of leaves.
size_t flatten(std::span<const Piece> pieces, std::span<const Field> values, unsigned word_size,
               std::vector<Transfer>& transfers) {
  transfers.clear();
  uint32_t parameter = 0, first_leaf = 0;
  for (uint32_t i = 0; i < pieces.size(); ++i) {
    const Piece& piece = pieces[i];
    while (parameter < piece.parameter) first_leaf += count_leaves(values[parameter++].type);
    Transfer transfer{.leaf = first_leaf, .piece = i, .stack_offset = static_cast<int32_t>(piece.stack_offset)};
    if (piece.part == Piece::Part::InMemory) {
      for_each_leaf(values[parameter].type, word_size, [&](Type leaf, int64_t offset) {
        transfer.stack_offset = static_cast<int32_t>(piece.stack_offset + offset);
        transfer.bytes = transfer.travel_bytes = leaf->size(word_size);
        transfers.push_back(transfer);
        ++transfer.leaf;
      });
      continue;
    }
    const bool whole = piece.part == Piece::Part::Whole;
    transfer.leaf += piece.leaf;
    transfer.reg = piece.reg;
    transfer.shift = piece.part == Piece::Part::High ? 32 : 0;
    transfer.bytes = whole ? leaf_type(values[parameter].type, piece.leaf, word_size)->size(word_size) : 4;
    transfer.travel_bytes = piece.type->size(word_size);
    transfer.sign_extended = piece.sign_extended;
    transfers.push_back(transfer);
  }
  return count_leaves(values);
}

}  // namespace

void Marshalling::compute(const Target& target, Type signature) {
  target.abi.lay_out_call(signature, layout_);
  argument_leaves = flatten(layout_.arguments, signature->fields, target.machine.word_size, arguments);
  result_leaves = flatten(layout_.results, signature->results, target.machine.word_size, results);
  stack_bytes = layout_.stack_bytes;
}

}  // namespace assay
