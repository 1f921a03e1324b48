// Lists the plantable types, and answers queries about them.
#include "fuzz/gen/type_set.h"

#include <algorithm>

#include "backend/ir/signature.h"

namespace assay {
namespace {

// These types belong to no module. They only answer conditions; the planter makes the module's own.
struct Examples {
  mutable TypeTable table;
  std::array<Type, 21> types = {types::int8,
                                types::int16,
                                types::int32,
                                types::int64,
                                types::uint8,
                                types::uint16,
                                types::uint32,
                                types::uint64,
                                types::int_,
                                types::uint,
                                types::float32,
                                types::float64,
                                types::bool_,
                                types::byte_pointer,
                                types::complex64,
                                types::complex128,
                                types::string,
                                types::interface,
                                table.slice_of(types::uint8),
                                types::mem,
                                types::flags};
  Symbol global{SymbolKind::Global, "", table.array_of(types::uint64, buffer_bytes / 8)};
  Symbol local{SymbolKind::Local, "", global.type};
  std::array<TypeSet, static_cast<size_t>(Operand::Tuple) + 1> by_operand{};

  Examples() {
    for (size_t number = 0; number < by_operand.size(); ++number) {
      const auto operand = static_cast<Operand>(number);
      for (size_t i = 0; i < types.size(); ++i) {
        if (accepts(operand, types[i], 4, false) && accepts(operand, types[i], 8, false))
          by_operand[number] |= TypeSet{1} << i;
      }
      // Pointers and words may stand for each other, but a planted pointer is always known to be one.
      if (operand == Operand::Ptr) by_operand[number] = type_sets::pointers;
      if (operand < Operand::Ptr) by_operand[number] &= type_sets::numbers;
      if (operand == Operand::Any) by_operand[number] = type_sets::values;
      if (by_operand[number] == 0) by_operand[number] = type_sets::other;
    }
  }
};

const Examples& examples() {
  static const Examples made;
  return made;
}

}  // namespace

std::span<const Type> plantable_types() { return examples().types; }
TypeSet types_of(Operand operand) { return examples().by_operand[static_cast<size_t>(operand)]; }
TypeSet result_types(const OpInfo& op) { return op.results.size() == 1 ? types_of(op.results[0]) : type_sets::other; }

TypeSet integers_of_size(int64_t bytes, unsigned word_size) {
  return TypeSet{0x11} << std::countr_zero(static_cast<uint64_t>(bytes)) | (bytes == word_size ? type_sets::words : 0);
}

int64_t largest_integer_size(TypeSet types, unsigned word_size) {
  int64_t bytes = 8;
  while (bytes != 0 && (types & integers_of_size(bytes, word_size)) == 0) bytes /= 2;
  return bytes;
}

const Symbol& some_buffer(bool on_stack) { return on_stack ? examples().local : examples().global; }

QueryContext planting_context(const Machine& machine) { return {machine, &examples().table}; }

bool is_answerable(std::string_view query) {
  constexpr std::string_view prefixes[] = {"Type.", "Types.", "Config.", "CanSSA", "sym"};
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return query.starts_with(prefix); }) &&
         find_query(query) != nullptr;
}

std::vector<Term> specialize(TermGraph& to, const TermGraph& from, std::span<const Term> roots, const Machine& machine,
                             const std::function<Term(unsigned)>& input) {
  return to.import(from, roots, [&](const TermNode& node, std::span<const Term> operands) {
    if (node.kind == TermKind::Input) return input(node.immediate);
    if (node.kind != TermKind::Query) return Term::None;
    std::array<uint64_t, 4> values{};
    for (size_t i = 0; i < operands.size(); ++i) {
      if (!to.is_constant(operands[i])) return Term::None;
      values[i] = to[operands[i]].immediate;
    }
    const std::string_view name = from.query_name(node);
    if (!is_answerable(name)) return Term::None;
    return to.constant(node.width, find_query(name)(planting_context(machine), values.data()));
  });
}

}  // namespace assay
