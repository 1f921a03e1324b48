// Finds the conditions that fix a call's callee.
#include "oracle/gotree/runtime_calls.h"

#include <map>

#include "backend/lang/queries.h"

namespace assay {

void identify_runtime_calls(const OpTable& ops, std::span<Rule> rules) {
  constexpr std::string_view prefix = "runtime_";
  std::map<uint64_t, Op> by_function;
  for (size_t i = 0; i < ops.size(); ++i) {
    const std::string& name = ops[static_cast<Op>(i)].name;
    if (name.starts_with(prefix))
      by_function[string_handle("runtime." + name.substr(prefix.size()))] = static_cast<Op>(i);
  }
  for (Rule& rule : rules) {
    TermGraph& graph = rule.graph;
    for (const Term condition : rule.conditions) {
      const TermNode query = graph[condition];
      if (query.kind != TermKind::Query || graph.query_name(query) != "isSameCall") continue;
      const Term name = query.operands()[1];
      const auto known = graph.is_constant(name) ? by_function.find(graph[name].immediate) : by_function.end();
      for (unsigned i = 0; i < rule.match.size() && known != by_function.end(); ++i) {
        MatchNode& call = rule.match[i];
        const bool is_static = call.op == Op::StaticCall || call.op == Op::StaticLECall;
        if (is_static && !call.more_args && call.args.size() == ops[known->second].parameters.size() &&
            query.operands()[0] == graph.input(64, match_input(i, MatchField::Aux))) {
          call.op = known->second;
        }
      }
    }
  }
}

}  // namespace assay
