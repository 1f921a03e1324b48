// Walks a signature's leaves, and hands out registers and stack slots.
#include "backend/target/call_builder.h"

#include <absl/strings/str_split.h>

#include <bit>

namespace assay {

std::vector<Register> register_list(const OpTable& ops, std::string_view names) {
  std::vector<Register> list;
  for (const absl::string_view name : absl::StrSplit(absl::string_view(names.data(), names.size()), ' ')) {
    list.push_back(static_cast<Register>(std::countr_zero(ops.register_mask({name.data(), name.size()}))));
  }
  return list;
}

void CallBuilder::lay_out(Type signature) {
  next_offset_ = convention_.reserved_bytes;
  lay_out_side(signature->fields, convention_.arguments, layout_.arguments);
  lay_out_side(signature->results, convention_.results, layout_.results);
  layout_.stack_bytes = next_offset_;
}

void CallBuilder::lay_out_side(std::span<const Field> fields, const Convention::Side& side,
                               std::vector<Piece>& pieces) {
  side_ = &side;
  pieces_ = &pieces;
  pieces.clear();
  next_integer_ = next_float_ = 0;
  for (uint32_t i = 0; i < fields.size(); ++i) {
    const Type type = fields[i].type;
    piece_ = {.parameter = i};
    in_aggregate_ = type->is_aggregate();
    if (!type->fits_ssa) {
      add(Piece::Part::InMemory, type, no_register);
      continue;
    }
    for_each_leaf(type, convention_.word_size, [&](Type leaf, int64_t /*offset*/) {
      piece_.sign_extended = false;
      place(leaf);
      ++piece_.leaf;
    });
  }
}

void CallBuilder::place(Type leaf) {
  if (!leaf->is_float()) {
    place_as_integer(leaf);
  } else if (!place_in_float_register(leaf)) {
    place_on_stack(leaf);
  }
}

void CallBuilder::place_as_integer(Type leaf) {
  const std::vector<Register>& registers = side_->integers;
  const bool pair = size_of(leaf) > convention_.word_size;
  if (pair) next_integer_ += next_integer_ % 2;
  if (next_integer_ + pair >= registers.size()) {
    next_integer_ = registers.size();
    place_on_stack(leaf);
  } else if (pair) {
    add_halves(registers[next_integer_], registers[next_integer_ + 1]);
    next_integer_ += 2;
  } else {
    add_whole(leaf, leaf->is_float() ? types::integer(size_of(leaf), false) : leaf, registers[next_integer_++]);
  }
}

bool CallBuilder::place_in_float_register(Type leaf) {
  if (next_float_ >= side_->floats.size()) return false;
  add(Piece::Part::Whole, leaf, side_->floats[next_float_++]);
  return true;
}

void CallBuilder::place_on_stack(Type leaf) {
  next_offset_ = align_up(next_offset_, size_of(leaf));
  if (size_of(leaf) > convention_.word_size && !leaf->is_float()) {
    add_halves(no_register, no_register);
  } else {
    add_whole(leaf, leaf, no_register);
  }
}

void CallBuilder::add_halves(Register first, Register second) {
  add(convention_.big_endian ? Piece::Part::High : Piece::Part::Low, types::uint32, first);
  add(convention_.big_endian ? Piece::Part::Low : Piece::Part::High, types::uint32, second);
}

void CallBuilder::add_whole(Type leaf, Type travels_as, Register reg) {
  if (!leaf->is_float() && size_of(leaf) < side_->extend_to) {
    piece_.sign_extended = piece_.sign_extended || leaf->is_signed();
    travels_as = types::integer(side_->extend_to, piece_.sign_extended);
  }
  add(Piece::Part::Whole, travels_as, reg);
}

void CallBuilder::add(Piece::Part part, Type type, Register reg) {
  piece_.part = part;
  piece_.type = type;
  piece_.reg = reg;
  piece_.stack_offset = 0;
  if (reg == no_register) {
    const int64_t slot = align_up(size_of(type), convention_.word_size);
    // A scalar is where the low bytes of a word in its slot would be.
    piece_.stack_offset = next_offset_ + (convention_.big_endian && type->is_scalar() ? slot - size_of(type) : 0);
    next_offset_ += slot;
  }
  if (!layout_.size_only) pieces_->push_back(piece_);
}

}  // namespace assay
