// Works out from an op's terms how taints pass through it.
#include "oracle/interp/prepared_op.h"

namespace assay {
namespace {

bool is_guarded(const Meaning& meaning) {
  return !meaning.graph.is_constant(meaning.precondition, 1) || !meaning.graph.is_constant(meaning.specified, 1);
}

std::vector<Term> outputs_of(const Meaning& meaning) {
  std::vector<Term> outputs = meaning.results;
  if (is_guarded(meaning)) outputs.insert(outputs.end(), {meaning.precondition, meaning.specified});
  return outputs;
}

bool reads_floats(TermKind kind) {
  return kind >= TermKind::FloatAdd && kind <= TermKind::FloatLessEqual && kind != TermKind::SignedToFloat &&
         kind != TermKind::UnsignedToFloat;
}

Flow source_flow(unsigned source) {
  const auto bit = static_cast<uint8_t>(1 << source);
  return {.depends = bit, .raw = bit, .added = bit, .identity = true};
}

Flow flow_of(const TermGraph& graph, Term term, std::span<const Flow> flows) {
  const TermNode& node = graph[term];
  if (node.width == 0) return {};
  if (node.kind == TermKind::Load) return source_flow(max_operands);
  if (node.kind == TermKind::Input) {
    return node.immediate >= Meaning::first_argument ? source_flow(node.immediate - Meaning::first_argument) : Flow();
  }
  const auto operand = [&](size_t i) -> const Flow& { return flows[static_cast<size_t>(node.operands()[i])]; };
  Flow flow;
  bool of_sources = true, of_comparisons = true;
  Flow::Comparison comparison = Flow::Comparison::None;
  for (size_t i = 0; i < node.operand_count; ++i) {
    flow.depends |= operand(i).depends;
    if (!reads_floats(node.kind) || !operand(i).identity) flow.raw |= operand(i).raw;
    of_sources &= operand(i).identity || graph.is_constant(node.operands()[i], 0);
    of_comparisons &= operand(i).comparison != Flow::Comparison::None || operand(i).depends == 0;
    comparison = std::max(comparison, operand(i).comparison);
  }
  if (node.kind == TermKind::Add || node.kind == TermKind::Subtract) {
    const Flow &x = operand(0), &y = operand(1);
    const bool adds = node.kind == TermKind::Add;
    flow.added = (x.added & ~y.depends) | ((adds ? y.added : y.subtracted) & ~x.depends);
    flow.subtracted = (x.subtracted & ~y.depends) | ((adds ? y.subtracted : y.added) & ~x.depends);
  } else if (of_sources && node.kind == TermKind::Equal) {
    flow.comparison = Flow::Comparison::Equality;
  } else if (of_sources && (node.kind == TermKind::LessUnsigned || node.kind == TermKind::LessSigned)) {
    flow.comparison = Flow::Comparison::Order;
  } else if (of_comparisons) {
    flow.comparison = comparison;
  }
  return flow;
}

// Whether the term has the same value wherever the objects are. `addresses` are the sources that are addresses.
bool is_position_independent(const Flow& flow, const Sources& sources, unsigned addresses, const Memory& memory) {
  const Cell& x = sources[std::countr_zero(addresses)];
  if (std::popcount(addresses) == 1) {
    const unsigned others = flow.depends & ~addresses;
    const bool with_nil = others == 0 || memory.is_nil(sources[std::countr_zero(others)]);
    return flow.comparison == Flow::Comparison::Equality && with_nil && memory.in_bounds(x, true);
  }
  if (std::popcount(addresses) != 2) return false;
  const Cell& y = sources[std::bit_width(addresses) - 1];
  if (x.tag != y.tag) {
    return flow.comparison == Flow::Comparison::Equality && memory.in_bounds(x, false) && memory.in_bounds(y, false);
  }
  if (flow.comparison == Flow::Comparison::Order) return memory.in_bounds(x, true) && memory.in_bounds(y, true);
  return flow.comparison == Flow::Comparison::Equality ||
         ((flow.added & addresses) != 0 && (flow.subtracted & addresses) != 0);
}

}  // namespace

Tag Flow::propagate(const Sources& sources, Taint nan, const Value* value, const Memory& memory) const {
  if (identity) return sources[std::countr_zero(depends)].tag;
  unsigned addresses = 0;
  Tag result;
  for (unsigned rest = depends; rest != 0; rest &= rest - 1) {
    const unsigned source = std::countr_zero(rest);
    const Tag tag = sources[source].tag;
    if (tag.is_address()) {
      addresses |= 1U << source;
    } else if (tag.is_nan()) {
      if ((raw >> source & 1) == 0) continue;
      if (nan != tag.taint()) return tag.exposed(value);
      result = tag;
    } else if (tag) {
      return tag;
    }
  }
  if (addresses == 0) return result;
  if (std::has_single_bit(addresses) && (added & addresses) != 0) return sources[std::countr_zero(addresses)].tag;
  return is_position_independent(*this, sources, addresses, memory) ? result : Tag(Taint::AddressBits, value);
}

PreparedOp::PreparedOp(const OpInfo& op, const Meaning& meaning, unsigned word_size)
    : info(op),
      program(meaning.graph, outputs_of(meaning)),
      result_count(meaning.results.size()),
      guarded(is_guarded(meaning)),
      makes_nan(meaning.makes_nan) {
  if (op.parameters.size() > max_operands || result_count > results.size()) {
    throw InputError(op.position, op.name + " has too many arguments or results to be interpreted");
  }
  const TermGraph& graph = meaning.graph;
  std::vector<Flow> flows(graph.size());
  const auto flow = [&](Term term) -> Flow& { return flows[static_cast<size_t>(term)]; };
  for (const Term term : graph.reachable(outputs_of(meaning))) {
    flow(term) = flow_of(graph, term, flows);
    const TermNode& node = graph[term];
    touches_memory |= node.kind >= TermKind::Load;
    if (node.kind != TermKind::Store) continue;
    const Flow& value = flow(node.operands()[2]);
    const auto depends = static_cast<uint8_t>(stored.depends | value.depends);
    stored = stored.depends == 0 ? value : Flow{.depends = depends, .raw = depends};
  }
  for (size_t i = 0; i < result_count; ++i) results[i] = flow(meaning.results[i]);
  for (size_t i = 0; i < op.results.size(); ++i) {
    const unsigned bits = operand_bits(op.results[i], word_size);
    if (bits != 0) result_bytes[i] = (bits + 7) / 8;
  }
  precondition = flow(meaning.precondition);

  size_t pointer_count = 0;
  for (size_t i = 0; i < op.parameters.size() && pointer_count < 2; ++i) {
    if (op.parameters[i].operand == Operand::Ptr) std::fill(pointers.begin() + pointer_count++, pointers.end(), i);
  }
  plain = result_count == 1 && !guarded && !makes_nan && !touches_memory;
  is_constant = plain && op.parameters.empty() && !op.is_block && op.aux != AuxKind::Symbol;
}

}  // namespace assay
