// Runs a condition on one type of each class.
#include "backend/rewrite/type_class.h"

namespace assay {
namespace {

bool is_same_for_all_pointers(std::string_view query) {
  return (query.starts_with("Type.Is") && query != "Type.IsPtr") || query == "Type.Size" || query == "Type.Alignment" ||
         query == "Type.HasPointers";
}

}  // namespace

ClassVerdicts decide_by_type_class(const TermGraph& graph, Term condition, const Program& program, unsigned type_input,
                                   const Machine& machine) {
  bool decides_pointers = true;
  for (const Term term : graph.reachable({&condition, 1})) {
    const TermNode& node = graph[term];
    if (node.kind == TermKind::Input && node.immediate != type_input) return {};
    const bool is_query = node.kind == TermKind::Query;
    if (is_query && !is_same_for_all_pointers(graph.query_name(node))) return {};
    for (const Term operand : node.operands()) decides_pointers &= is_query || graph[operand].kind != TermKind::Input;
  }
  ClassVerdicts verdicts;
  Environment environment({.machine = machine});
  std::vector<uint64_t> inputs(type_input + 1);
  for (unsigned i = 0; i < pointer_class + decides_pointers; ++i) {
    inputs.back() = reinterpret_cast<uint64_t>(i == pointer_class ? types::byte_pointer : &types::builtin[i]);
    uint64_t holds = 0;
    program.run(inputs.data(), &holds, environment);
    (holds != 0 ? verdicts.always : verdicts.never) |= 1U << i;
  }
  return verdicts;
}

}  // namespace assay
