// Follows "Go internal ABI specification", which is src/cmd/compile/abi-internal.md in a Go tree.
#include "oracle/godump/convention.h"

#include <algorithm>

#include "oracle/interp/leaves.h"

namespace assay::godump {
namespace {

bool has_long_array(Type type) {
  if (type->is(TypeKind::Array) && type->length > 1) return type->size.wide != 0;
  return std::ranges::any_of(type->fields, has_long_array, &Field::type);
}

// Gives each value's offset, and moves `stack` past them.
std::vector<std::optional<int64_t>> assign(std::span<const Field> values, const Convention& convention, int64_t& stack,
                                           std::vector<Piece>& pieces) {
  const unsigned word_size = convention.word_size;
  std::vector<std::optional<int64_t>> offsets;
  size_t integers = 0, floats = 0;
  for (uint32_t i = 0; i < values.size(); ++i) {
    const Type type = values[i].type;
    bool is_in_registers = type->size(word_size) != 0 && !has_long_array(type);
    size_t all_integers = integers, all_floats = floats;
    if (is_in_registers) {
      for_each_leaf(type, word_size, [&](Type leaf, int64_t) { ++(leaf->is_float() ? all_floats : all_integers); });
    }
    is_in_registers &= all_integers <= convention.integers && all_floats <= convention.floats;
    const int64_t start = align_up(stack, type->alignment(word_size));
    offsets.push_back(is_in_registers ? std::nullopt : std::optional(start));
    if (!is_in_registers) stack = start + type->size(word_size);
    if (!is_in_registers && !type->fits_ssa) {
      pieces.push_back({.parameter = i, .part = Piece::Part::InMemory, .type = type, .stack_offset = start});
      continue;
    }
    uint32_t number = 0;
    for_each_leaf(type, word_size, [&](Type leaf, int64_t offset) {
      Piece& piece = pieces.emplace_back(Piece{.parameter = i, .leaf = number++, .type = leaf});
      if (is_in_registers) piece.reg = leaf->is_float() ? Convention::first_float + floats++ : integers++;
      if (!is_in_registers) piece.stack_offset = start + offset;
    });
  }
  stack = align_up(stack, int64_t{word_size});
  return offsets;
}

}  // namespace

GoSignature::GoSignature(Type type, const Convention& convention) : TypeInfo(*type) {
  int64_t stack = convention.stack_start;
  parameter_offsets = assign(fields, convention, stack, layout.arguments);
  result_offsets = assign(results, convention, stack, layout.results);
  layout.stack_bytes = stack;
}

void GoSignature::lay_out_call(Type signature, CallLayout& layout) {
  layout = static_cast<const GoSignature*>(signature)->layout;
}

}  // namespace assay::godump
