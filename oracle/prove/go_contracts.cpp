// The contracts of the queries that only Go's own rules ask: see oracle/gotree/generic/host.go.
#include "oracle/prove/host.h"

namespace assay::proving {

Term Host::answer_for_go(std::string_view query, unsigned width, std::span<const Term> operands) {
  if (!scene_.conventions.go) return Term::None;
  if (query.starts_with("Config.") || query == "anyAnswer") return free_answer(query, width, operands);
  if (constexpr std::string_view package = "contract."; query.starts_with(package)) {
    return promise(query.substr(package.size()), operands, operands.back());
  }
  if (query == "valueOf") {
    const std::optional<Node> node = match_.node_of(operands[0]);
    if (!node) return scene_.number(0);
    const bool is_integral = types_.is(match_.type(*node), sorts::integral);
    return logic_.fit(data_.bits(match_.value(*node), is_integral ? scene_.word_bits : 64), 64);
  }
  if (query == "isConstZero") return is_constant_zero(operands[0]);
  if (query == "symIsRO") return promise(query, operands, logic_.boolean(true));
  // symIsRO speaks of every offset, so its contract is applied at each one that the rule reads.
  if (query == "readOnlyBits") {
    scene_.assume(logic_.implies(free_answer("symIsRO", 1, operands.first(1)), holds_symbol_bits(operands)));
  }
  if (query != "isSameCall") return Term::None;
  // The reader has used the answer to give a call its meaning. Of a call that is still opaque, it says nothing known.
  for (Node node = 0; node < match_.size(); ++node) {
    if (match_.op(node) != Op::Invalid && scene_.theory.ops[match_.op(node)].is_call()) return Term::None;
  }
  return promise(query, operands, logic_.boolean(true));
}

// A value of an open type cannot be assumed equal to zero, so in one case it simply is zero.
Term Host::is_constant_zero(Term handle) {
  const std::optional<Node> node = match_.node_of(handle);
  if (!node || match_.op(*node) != Op::Invalid) return Term::None;
  scene_.contracts.emplace("isConstZero");
  const auto answer = scene_.state.known_zero.find(*node);
  if (answer != scene_.state.known_zero.end()) return logic_.boolean(answer->second);
  scene_.split([&](Case& c) { c.known_zero[*node] = false; }, [&](Case& c) { c.known_zero[*node] = true; });
}

}  // namespace assay::proving
