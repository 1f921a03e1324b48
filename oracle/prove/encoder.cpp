// What a rule may assume, in each of its cases.
#include "oracle/prove/encoder.h"

#include <fmt/core.h>

#include <algorithm>

namespace assay::proving {

Encoder::Encoder(const Rule& encoded, Vocabulary& vocabulary, const Theory& theory, size_t machine, Case start)
    : rule(encoded),
      scene(vocabulary, theory, machine, std::move(start)),
      types(scene),
      typing(scene, types),
      data(scene, types),
      semantics(scene, types, typing, data),
      match(rule, scene, types, typing, data, semantics),
      host(scene, types, data, semantics, match),
      logic_(vocabulary.logic) {}

bool Encoder::assume_match() {
  match.settle_types();
  for (const Term condition : rule.conditions) {
    const Term holds = host.import(rule, condition);
    if (logic_.is_false(holds)) return false;
    scene.assume(holds);
  }
  for (Node node = 0; node < match.size(); ++node) {
    if (node < rule.match.size() || match.op(node) != Op::Invalid) match.value(node);
  }
  assume_effects();
  note_objects();
  if (scene.conventions.go) note_offsets();
  return std::ranges::none_of(scene.assumptions, [&](Term term) { return logic_.is_false(term); });
}

void Encoder::assume_effects() {
  for (const Effects* effects : {&match.root_effects, &match.inner_effects}) {
    for (const Effects::Requirement& requirement : effects->preconditions) scene.assume(requirement.holds);
    for (const Effects::Requirement& requirement : effects->alignments) scene.note(requirement.holds);
    for (const Term specified : effects->specified) scene.assume(specified);
  }
  for (const Term passes : match.inner_effects.nil_checks) scene.assume(passes);
}

void Encoder::note_objects() {
  std::vector<Node> objects;
  for (Node node = 0; node < match.size(); ++node) {
    if (match.op(node) != Op::Addr && match.op(node) != Op::LocalAddr) continue;
    const Term address = match.value(node).term;
    scene.fact_contracts.emplace("each symbol has an address of its own, which is not nil");
    scene.note(logic_.nonzero(address));
    for (const Node other : objects) {
      scene.note(logic_.implies(logic_.differ(match.aux(node), match.aux(other)),
                                logic_.differ(address, match.value(other).term)));
    }
    objects.push_back(node);
  }
}

// Go's conditions add offsets and sizes with no care for overflow.
void Encoder::note_offsets() {
  for (Node node = 0; node < rule.match.size(); ++node) {
    const Op op = match.op(node);
    if (op == Op::Arg) {
      scene.fact_contracts.emplace("a parameter is less than 1 GiB long");
      scene.note(logic_.below(match.aux_int(node), uint64_t{1} << 30));
    }
    const size_t addresses = op == Op::Move ? 2 : op == Op::Load || op == Op::Store || op == Op::Zero ? 1 : 0;
    for (size_t i = 0; i < addresses; ++i) {
      const Node address = match.arguments(node)[i];
      if (match.op(address) != Op::OffPtr) continue;
      scene.fact_contracts.emplace("the offset of an access is no larger than an object can be");
      scene.note(is_go_offset(scene, match.aux_int(address)));
    }
  }
}

// The compiler evaluates a rule on code that may never run, so only what is true of the values' aux may be assumed.
Term Encoder::crash() {
  match.settle_types();
  const Term crashes = host.import(rule, rule.crashes);
  if (logic_.is_false(crashes)) return crashes;
  for (Node node = 0; node < rule.match.size(); ++node) {
    if (match.op(node) == Op::Invalid) continue;
    const Application value = match.application(node);
    std::vector<Datum> arguments;
    for (const Cell type : value.argument_types) {
      arguments.push_back(data.variable(type, scene.variable(1, "any argument", node, arguments.size())));
    }
    Effects effects;
    semantics.apply(value, arguments, effects);
    for (const Effects::Requirement& requirement : effects.preconditions) scene.assume(requirement.holds);
  }
  return crashes;
}

void for_each_case(const Rule& rule, Vocabulary& vocabulary, const Theory& theory, size_t machine, Case start,
                   const std::function<bool(Encoder&)>& visit) {
  constexpr size_t most_cases = 20'000;
  std::vector<Case> pending;
  pending.push_back(std::move(start));
  for (size_t visited = 0; !pending.empty(); ++visited) {
    if (visited == most_cases) throw Unmodelled{fmt::format("more than {} cases of types and ops", most_cases)};
    Encoder encoder(rule, vocabulary, theory, machine, std::move(pending.back()));
    pending.pop_back();
    try {
      if (!visit(encoder)) return;
    } catch (Split& split) {
      std::move(split.cases.rbegin(), split.cases.rend(), std::back_inserter(pending));
    }
  }
}

}  // namespace assay::proving
