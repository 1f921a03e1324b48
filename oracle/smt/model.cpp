// The concrete reading of terms under a model.
#include "oracle/smt/model.h"

#include <algorithm>

#include "backend/lang/term_arithmetic.h"
#include "oracle/smt/memory.h"

namespace assay {
namespace {

template <class Map, class Key>
typename Map::mapped_type find_or_zero(const Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? 0 : found->second;
}

}  // namespace

uint64_t Replay::operator()(Term term) {
  if (!values_.contains(term)) {
    for (const Term part : graph_.reachable({&term, 1})) {
      if (!values_.contains(part)) values_[part] = compute_one(part);
    }
  }
  return known(term);
}

bool Replay::holds(std::span<const Term> conjuncts) {
  return std::ranges::all_of(conjuncts, [&](Term conjunct) { return (*this)(conjunct) == 1; });
}

uint8_t Replay::byte(Term memory, uint64_t address) {
  (*this)(memory);
  return known_byte(memory, address);
}

WideInteger Replay::compute_one(Term term) {
  const TermNode& node = graph_[term];
  if (node.width == 0) return 0;
  switch (node.kind) {
    case TermKind::Constant: return node.immediate;
    case TermKind::Input:
    case TermKind::Arbitrary: return find_or_zero(model_.values, term) & low_bits(node.width);
    case TermKind::Query: {
      std::pair<std::string, std::vector<uint64_t>> question;
      question.first = graph_.query_name(node);
      for (const Term operand : node.operands()) question.second.push_back(known(operand));
      return find_or_zero(model_.answers, question) & low_bits(node.width);
    }
    case TermKind::Load: {
      const uint64_t address = known(node.operands()[1]), mask = low_bits(graph_.width(node.operands()[1]));
      const unsigned size = node.width / 8;
      WideInteger value = 0;
      for (unsigned i = 0; i < size; ++i) {
        const uint64_t byte = known_byte(node.operands()[0], (address + (big_endian_ ? i : size - 1 - i)) & mask);
        value = value << 8 | WideInteger(byte);
      }
      return value;
    }
    default: {
      std::array<WideInteger, 3> operands{};
      for (size_t i = 0; i < node.operand_count; ++i) operands[i] = values_.at(node.operands()[i]);
      return compute_wide(Operation::of(graph_, node), operands[0], operands[1], operands[2]);
    }
  }
}

uint8_t Replay::known_byte(Term memory, uint64_t address) const {
  const TermNode& node = graph_[memory];
  const MemoryForm form = memory_form(graph_, memory);
  if (form == MemoryForm::Free) {
    const auto found = model_.memories.find(memory);
    return found == model_.memories.end() ? 0 : find_or_zero(found->second, address);
  }
  const auto& [before, place, third, fourth] = node.operand_storage;
  if (form == MemoryForm::Blend) {
    return known_byte(known(fourth) != 0 && known_byte(third, address) % 2 != 0 ? before : place, address);
  }
  const uint64_t mask = low_bits(graph_.width(place));
  const uint64_t offset = (address - known(place)) & mask;
  switch (form) {
    case MemoryForm::Shift: return known_byte(before, (address + known(place)) & mask);
    case MemoryForm::Store:
      if (const unsigned size = graph_.width(third) / 8; offset < size) {
        const unsigned index = big_endian_ ? size - 1 - offset : offset;
        return static_cast<uint64_t>(values_.at(third) >> 8 * index);
      }
      break;
    case MemoryForm::Zero:
      if (offset < known(third)) return 0;
      break;
    case MemoryForm::Move:
      if (offset < known(fourth)) return known_byte(before, (known(third) + offset) & mask);
      break;
    default:
      if (offset < known(fourth)) return known_byte(third, offset);
  }
  return known_byte(before, address);
}

}  // namespace assay
