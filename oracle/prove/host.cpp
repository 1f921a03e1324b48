// The contracts of the queries.
#include "oracle/prove/host.h"

#include <algorithm>

#include "oracle/gotree/go_machine.h"

namespace assay::proving {

// An operand that cannot matter is left out, since to import it might split the case.
Term Host::import(const Rule& rule, Term term, std::span<const Node> nodes) {
  std::vector<Term> copies(static_cast<size_t>(term) + 1, Term::None);
  const std::function<Term(Term)> copy = [&](Term original) {
    Term& known = copies[static_cast<size_t>(original)];
    if (known != Term::None) return known;
    const TermNode& node = rule.graph[original];
    std::array<Term, 4> storage{};
    for (size_t i = 0; i < node.operand_count; ++i) {
      storage[i] = copy(node.operands()[i]);
      if (i != 0 || logic_.width(storage[0]) != 1 || !logic_.is_constant(storage[0])) continue;
      const bool holds = logic_.is_true(storage[0]);
      if (node.kind == TermKind::Select) return known = copy(node.operands()[holds ? 1 : 2]);
      if (node.kind == (holds ? TermKind::Or : TermKind::And)) return known = storage[0];
    }
    return known = import_node(rule.graph, node, std::span(storage).first(node.operand_count), nodes);
  };
  return copy(term);
}

Term Host::import_node(const TermGraph& graph, const TermNode& node, std::span<const Term> operands,
                       std::span<const Node> nodes) {
  if (node.kind == TermKind::Input) return input(node.immediate, nodes);
  if (node.kind == TermKind::Query) {
    const Term known = answer(graph.query_name(node), node.width, operands);
    return known != Term::None ? known : logic_.query(graph.query_name(node), node.width, operands);
  }
  const Term known = node.kind == TermKind::Equal ? compare(operands[0], operands[1]) : Term::None;
  return known != Term::None ? known : logic_.make(node.kind, node.width, operands, node.immediate);
}

Term Host::input(uint64_t number, std::span<const Node> nodes) {
  const Node node = match_.resolve(nodes.empty() ? number / 4 : nodes[number / 4]);
  switch (static_cast<MatchField>(number % 4)) {
    case MatchField::Value: return match_.handle(node);
    case MatchField::Type: return types_.handle(match_.type(node));
    case MatchField::AuxInt: return match_.aux_int(node);
    case MatchField::Aux: return match_.aux(node);
  }
  return Term::None;
}

// Types, values and ops are compared by splitting the case.
Term Host::compare(Term x, Term y) {
  if (logic_.is_constant(x)) std::swap(x, y);
  if (types_.is_handle(x) || types_.is_handle(y)) {
    const Cell first = types_.cell_of(x);
    return logic_.boolean(types_.are_same(first, types_.cell_of(y)));
  }
  if (match_.is_handle(x) || match_.is_handle(y)) {
    const std::optional<Node> a = match_.node_of(x), b = match_.node_of(y);
    return logic_.boolean(a && b ? match_.are_same(*a, *b) : a == b);
  }
  const TermNode node = logic_[x];
  if (node.kind != TermKind::Query || logic_.query_name(node) != "Value.Op" || !logic_.is_constant(y))
    return Term::None;
  const Node asked = *match_.node_of(node.operands()[0]);
  if (logic_[y].immediate >= first_op_without_meaning && match_.op(asked) == Op::Invalid) return Term::None;
  return logic_.boolean(match_.has_op(asked, static_cast<Op>(logic_[y].immediate)));
}

Term Host::free_answer(std::string_view query, unsigned width, std::span<const Term> operands) {
  return scene_.variable(width, "answer", logic_.query(query, width, operands));
}

Term Host::promise(std::string_view query, std::span<const Term> operands, Term truth) {
  scene_.contracts.emplace(query);
  return logic_.both(free_answer(query, 1, operands), truth);
}

// None leaves the query as an unknown function.
Term Host::answer(std::string_view query, unsigned width, std::span<const Term> operands) {
  if (const Term known = semantics_.answer(query, width, operands); known != Term::None) return known;
  if (const Term known = answer_for_go(query, width, operands); known != Term::None) return known;
  if (query.starts_with("Value.")) return answer_about_value(query, width, operands);
  if (query == "isSamePtr" || query == "disjoint") return answer_about_addresses(query, operands);
  if (query == "passName" || query == "canMergeLoad") return free_answer(query, width, operands);
  if (query == "isNonNegative") {
    const std::optional<Node> node = match_.node_of(operands[0]);
    if (!node || !types_.is(match_.type(*node), sorts::integral)) return free_answer(query, width, operands);
    const Term bits = data_.bits(match_.value(*node), data_.scalar_width(match_.type(*node)));
    return promise(query, operands, logic_.negation(logic_.negative(bits)));
  }
  return answer_about_symbol(query, width, operands);
}

Term Host::answer_about_value(std::string_view field, unsigned width, std::span<const Term> operands) {
  const std::optional<Node> node = match_.node_of(operands[0]);
  if (!node) return logic_.constant(width, 0);
  const Term handle = match_.handle(*node);
  if (field == "Value.Type") return types_.handle(match_.type(*node));
  if (field == "Value.AuxInt") return match_.aux_int(*node);
  if (field == "Value.Aux") return match_.aux(*node);
  if (field == "Value.ArgCount") return logic_.fit(match_.argument_count(*node), width);
  if (field == "Value.Uses") return logic_.fit(scene_.variable(31, "uses", *node), width);
  if (field == "Value.Block") return free_answer(field, width, {&handle, 1});
  if (field == "Value.Op") {
    const Op op = match_.op(*node);
    return op == Op::Invalid ? logic_.query(field, width, {&handle, 1})
                             : logic_.constant(width, static_cast<uint64_t>(op));
  }
  if (field != "Value.Args") return Term::None;
  const std::optional<Node> argument = match_.argument(*node, logic_.resize(operands[1], 64, true));
  return argument ? match_.handle(match_.resolve(*argument)) : scene_.number(0);
}

Term Host::answer_about_addresses(std::string_view query, std::span<const Term> operands) {
  const bool is_same = query == "isSamePtr";
  const std::optional<Node> first = match_.node_of(operands[0]), second = match_.node_of(operands[is_same ? 1 : 2]);
  if (!first || !second) return logic_.boolean(false);
  const Term p = data_.bits(match_.value(*first), scene_.word_bits),
             q = data_.bits(match_.value(*second), scene_.word_bits);
  if (is_same) {
    return same_pointers.emplace_back(AddressPair{*first, *second, promise(query, operands, logic_.equal(p, q))})
        .answer;
  }
  const auto is_empty = [&](Term size) {
    return logic_.negation(logic_.binary(TermKind::LessSigned, scene_.number(0), size));
  };
  const auto ends_by = [&](Term start, Term size, Term end) {
    return logic_.at_most(size, logic_.fit(logic_.subtract(end, start), 64));
  };
  const Term n = operands[1], m = operands[3];
  const Term apart =
      logic_.either(logic_.either(is_empty(n), is_empty(m)), logic_.both(ends_by(p, n, q), ends_by(q, m, p)));
  return disjoint_pointers.emplace_back(AddressPair{*first, *second, promise(query, operands, apart)}).answer;
}

Term Host::answer_about_symbol(std::string_view query, unsigned width, std::span<const Term> operands) {
  if (query == "isReadOnly") return is_read_only(operands);
  if (query == "readOnlyBits") return logic_.query("symbol bits", width, operands);
  if (query != "symOnStack" && query != "symSize" && query != "symAlignment") return Term::None;
  scene_.contracts.emplace(query);
  if (query == "symOnStack") return symbols_.is_on_stack(operands[0]);
  return query == "symSize" ? symbols_.size(operands[0]) : symbols_.alignment(operands[0]);
}

Term Host::is_read_only(std::span<const Term> operands) {
  return promise("isReadOnly", operands, holds_symbol_bits(operands));
}

Term Host::holds_symbol_bits(std::span<const Term> operands) {
  const Term address = logic_.add(symbols_.address(operands[0]), scene_.word(operands[1]));
  const Term bits = logic_.query("symbol bits", 64, operands);
  Term truth = logic_.boolean(true);
  for (Node node = 0; node < match_.size(); ++node) {
    if (!types_.is_within(match_.type(node), only(Sort::Mem))) continue;
    for (const unsigned size : {1, 2, 4, 8}) {
      const Term loaded = logic_.make(TermKind::Load, 8 * size, {match_.value(node).term, address});
      truth = logic_.both(truth,
                          logic_.implies(logic_.equal(operands[2], size), logic_.equal(logic_.fit(loaded, 64), bits)));
    }
  }
  return truth;
}

}  // namespace assay::proving
