// Read over write, byte by byte.
#include "oracle/smt/memory.h"

#include "oracle/smt/linear.h"

namespace assay {
namespace {

// No query of a rule can have these names.
constexpr std::string_view shift_name = "shift memory", overlay_name = "overlay memory", blend_name = "blend memory";

}  // namespace

Term shift_memory(Logic& logic, Term memory, Term from) {
  return logic.is_constant(from, 0) ? memory : logic.query(shift_name, 0, std::array{memory, from});
}

Term overlay_memory(Logic& logic, Term memory, Term to, Term source, Term count) {
  return logic.query(overlay_name, 0, std::array{memory, to, source, count});
}

Term blend_memory(Logic& logic, Term first, Term second, Term selector, Term enabled) {
  return logic.is_false(enabled) ? second : logic.query(blend_name, 0, std::array{first, second, selector, enabled});
}

MemoryForm memory_form(const TermGraph& graph, Term memory) {
  const TermNode& node = graph[memory];
  switch (node.kind) {
    case TermKind::Store: return MemoryForm::Store;
    case TermKind::ZeroBytes: return MemoryForm::Zero;
    case TermKind::MoveBytes: return MemoryForm::Move;
    case TermKind::Query:
      if (graph.query_name(node) == shift_name) return MemoryForm::Shift;
      if (graph.query_name(node) == overlay_name) return MemoryForm::Overlay;
      if (graph.query_name(node) == blend_name) return MemoryForm::Blend;
      [[fallthrough]];
    default: return MemoryForm::Free;
  }
}

Term MemoryReader::sum(Term x, Term y) { return LinearSum(logic_, logic_.width(x)).add(x).add(y).to_term(); }

Term MemoryReader::load(Term memory, Term address, unsigned width) {
  Term value = Term::None;
  for (unsigned i = 0; i < width / 8; ++i) {
    const Term next = byte(memory, sum(address, logic_.constant(logic_.width(address), i)));
    value = i == 0 ? next : logic_.binary(TermKind::Concat, big_endian_ ? value : next, big_endian_ ? next : value);
  }
  return value;
}

Term MemoryReader::byte(Term memory, Term address) {
  const auto [entry, is_new] = bytes_.try_emplace({memory, address});
  if (is_new) entry->second = read(memory, address);
  return entry->second;
}

Term MemoryReader::read(Term memory, Term address) {
  const MemoryForm form = memory_form(logic_, memory);
  const auto [before, place, third, fourth] = logic_[memory].operand_storage;
  if (form == MemoryForm::Free) return free_byte_(memory, address);
  if (form == MemoryForm::Shift) return byte(before, sum(address, place));
  if (form == MemoryForm::Blend) {
    const Term first = logic_.both(fourth, logic_.fit(byte(third, address), 1));
    return logic_.select(first, byte(before, address), byte(place, address));
  }

  const unsigned address_width = logic_.width(address);
  if (form == MemoryForm::Store) {
    const unsigned size = logic_.width(third) / 8;
    std::vector<std::pair<Term, Term>> choices;
    for (unsigned i = 0; i < size; ++i) {
      const Term is_here = LinearSum(logic_, address_width).add(address).subtract(logic_.add(place, i)).is_zero();
      const Term part = logic_.bits_at(third, 8 * (big_endian_ ? size - 1 - i : i), 8);
      if (logic_.is_true(is_here)) return part;
      choices.emplace_back(is_here, part);
    }
    Term result = byte(before, address);
    for (const auto& [is_here, part] : choices) result = logic_.select(is_here, part, result);
    return result;
  }

  const Term offset = LinearSum(logic_, address_width).add(address).subtract(place).to_term();
  const Term inside = logic_.below(offset, logic_.fit(form == MemoryForm::Zero ? third : fourth, address_width));
  if (logic_.is_false(inside)) return byte(before, address);
  const Term written = form == MemoryForm::Zero   ? logic_.constant(8, 0)
                       : form == MemoryForm::Move ? byte(before, sum(third, offset))
                                                  : byte(third, offset);
  return logic_.is_true(inside) ? written : logic_.select(inside, written, byte(before, address));
}

}  // namespace assay
