// Reads comparisons through `!`, `&&` and `||`. Any other condition says nothing.
#include "oracle/prove/bounds.h"

#include <algorithm>

namespace assay::proving {
namespace {

using enum TermKind;
using Bounds = std::vector<Bound>;

constexpr unsigned max_depth = 8;  // Of connectives, whose operands may be shared.

Bound* counterpart(Bounds& bounds, const Bound& bound) {
  const auto found = std::ranges::find_if(
      bounds, [&](const Bound& other) { return other.subject == bound.subject && other.is_signed == bound.is_signed; });
  return found != bounds.end() ? &*found : nullptr;
}

Bounds both(Bounds x, const Bounds& y) {
  for (const Bound& bound : y) {
    if (Bound* own = counterpart(x, bound)) {
      own->interval = {std::max(own->interval.low, bound.interval.low),
                       std::min(own->interval.high, bound.interval.high)};
    } else {
      x.push_back(bound);
    }
  }
  return x;
}

Bounds either(Bounds x, const Bounds& y) {
  Bounds shared;
  for (Bound bound : y) {
    const Bound* own = counterpart(x, bound);
    if (own == nullptr) continue;
    bound.interval = {std::min(own->interval.low, bound.interval.low),
                      std::max(own->interval.high, bound.interval.high)};
    shared.push_back(bound);
  }
  return shared;
}

// Where one less or one more than the constant wraps, the interval is only wider than it need be.
Bounds of_comparison(const TermGraph& graph, const TermNode& node, bool holds) {
  const bool constant_is_first = graph.is_constant(node.operands()[0]);
  const Term subject = node.operands()[constant_is_first], constant = node.operands()[!constant_is_first];
  const unsigned width = graph.width(subject);
  if (!graph.is_constant(constant) || width > 64) return {};
  const uint64_t bits = graph[constant].immediate, flipped = bits ^ uint64_t { 1 } << (width - 1);
  if (node.kind == Equal) {
    return holds ? Bounds{{subject, false, {bits, bits}}, {subject, true, {flipped, flipped}}} : Bounds();
  }
  const bool is_signed = node.kind == LessSigned;
  const uint64_t end = is_signed ? flipped : bits;
  return {{subject, is_signed, constant_is_first == holds ? Interval{.low = end + holds} : Interval{0, end - holds}}};
}

Bounds of_condition(const TermGraph& graph, Term condition, bool holds, unsigned depth) {
  const TermNode& node = graph[condition];
  if (node.kind == Equal || node.kind == LessUnsigned || node.kind == LessSigned)
    return of_comparison(graph, node, holds);
  if (node.kind == Not) return of_condition(graph, node.operands()[0], !holds, depth);
  if ((node.kind != And && node.kind != Or) || depth == max_depth) return {};
  const auto of_operand = [&](size_t i) { return of_condition(graph, node.operands()[i], holds, depth + 1); };
  return (node.kind == And) == holds ? both(of_operand(0), of_operand(1)) : either(of_operand(0), of_operand(1));
}

}  // namespace

std::vector<Bound> bounds_of(const Rule& rule) {
  Bounds bounds;
  for (const Term condition : rule.conditions)
    bounds = both(std::move(bounds), of_condition(rule.graph, condition, true, 0));
  return bounds;
}

std::string name_of(const Bound& bound, const Rule& rule, std::span<const uint32_t> nodes) {
  const std::string sign = bound.is_signed ? "signed " : "unsigned ";
  if (nodes.empty()) return sign + rule.graph.to_string(bound.subject);
  TermGraph graph;
  const auto renumber = [&](const TermNode& node, std::span<const Term>) {
    constexpr unsigned stride = match_input(1, MatchField::Value);
    if (node.kind != Input) return Term::None;
    return graph.input(node.width, stride * nodes[node.immediate / stride] + node.immediate % stride);
  };
  return sign + graph.to_string(graph.import(rule.graph, {&bound.subject, 1}, renumber)[0]);
}

}  // namespace assay::proving
