// What a rule must establish: that its result is well typed, valid, and the same as its match.
#include <fmt/core.h>

#include <algorithm>

#include "backend/ir/signature.h"
#include "oracle/prove/encoder.h"
#include "oracle/prove/fusion.h"
#include "oracle/smt/linear.h"

namespace assay::proving {

using Form = Datum::Form;
using Run = Match::Run;

void Encoder::require(std::string what, Term failure) {
  if (!logic_.is_false(failure)) obligations_.push_back({std::move(what), failure});
}

Cell Encoder::new_value_type(const ResultNode& node, const Application& value) {
  if (node.type != Term::None) return types.cell_of(host.import(rule, node.type));
  if (&node == &rule.result.back()) return match.type(0);
  if (const Type type = default_type(scene.theory.ops[value.op], scene.theory.types)) return types.of(type);
  throw IllTyped{fmt::format("the new {} needs a <type>", scene.theory.ops[value.op].name)};
}

// An opaque op may only stand for a root that is the same kind of thing, and be given the same.
Datum Encoder::evaluate_opaque(const Application& value, std::span<const Datum> arguments) {
  const OpInfo &info = scene.theory.ops[value.op], &root = scene.theory.ops[match.op(0)];
  const bool lowers_root = !is_generic(value.op) && info.structure == root.structure &&
                           info.successors == root.successors && info.structure_index == root.structure_index;
  const std::vector<Node> given = match.arguments(0);
  if ((value.op != match.op(0) && !lowers_root) || repeats_root_ || match.application(0).more_arguments ||
      arguments.size() < given.size()) {
    throw Unmodelled{fmt::format("a new {} that does not stand for the matched value", info.name)};
  }
  repeats_root_ = true;
  Term differs = logic_.boolean(!info.is_block && arguments.size() != given.size());
  if (info.aux_int && root.aux_int) differs = logic_.either(differs, logic_.differ(value.aux_int, match.aux_int(0)));
  if (root.aux == AuxKind::Type) {
    differs =
        logic_.either(differs, logic_.boolean(!types.are_same(types.cell_of(value.aux), types.cell_of(match.aux(0)))));
  } else if (root.aux != AuxKind::None) {
    differs = logic_.either(differs, logic_.differ(value.aux, match.aux(0)));
  }
  for (size_t i = 0; i < given.size(); ++i) {
    typing.check_replacement(match.type(given[i]), arguments[i].type);
    differs = logic_.either(differs, data.differs(match.value(given[i]), arguments[i]));
  }
  require(fmt::format("the new {} is not given what the matched {} was", info.name, root.name), differs);
  typing.check_replacement(match.type(0), value.type);
  return match.value(0);
}

Datum Encoder::result_as_seen(size_t index, Term use) {
  const ResultNode& node = rule.result[index];
  const bool may_be_spilled =
      node.kind == ResultNode::Kind::New && !(scene.conventions.go && scene.theory.ops[node.op].rematerialize);
  return may_be_spilled ? data.disturb(result_values[index], use) : result_values[index];
}

// Products and chains of sums are compared as polynomials, which have no room for a spill that may cut one short.
void Encoder::settle_widths_of_arithmetic(Cell type) {
  if (match.value(0).form != Form::Bits) return;
  const Term root = match.value(0).term;
  unsigned weight = 0;
  for (const Term term : logic_.reachable({&root, 1})) {
    const TermKind kind = logic_[term].kind;
    weight += kind == TermKind::Multiply ? 2 : kind == TermKind::Add || kind == TermKind::Subtract;
  }
  if (weight < 2) return;
  std::vector<Cell> spilled{type};
  for (Node node = 0; node < rule.match.size(); ++node) {
    if (match.op(node) != Op::Invalid && (node == 0 || reuses_inner_value_)) spilled.push_back(match.type(node));
  }
  for (const Cell each : spilled) {
    if (types.is_within(each, sorts::integral)) data.scalar_width(each);
  }
}

Datum Encoder::evaluate_new(size_t index) {
  const ResultNode& node = rule.result[index];
  const OpInfo& info = scene.theory.ops[node.op];
  const auto import = [&](Term term) { return term == Term::None ? scene.number(0) : host.import(rule, term); };
  Application& value = result_applications[index];
  value = {.op = node.op, .side = Side::Result, .aux_int = import(node.aux_int), .aux = import(node.aux)};
  value.name = scene.variable(1, "result", index);
  value.type = new_value_type(node, value);
  if (index + 1 < rule.result.size() && node.type != Term::None) {
    has_open_inner_type_ |= std::ranges::any_of(rule.graph.reachable({&node.type, 1}),
                                                [&](Term term) { return rule.graph[term].kind == TermKind::Input; });
  }
  std::vector<Datum> arguments;
  for (const uint16_t argument : node.args) {
    arguments.push_back(result_as_seen(argument, scene.variable(1, "use", index, arguments.size())));
    value.argument_types.push_back(arguments.back().type);
  }
  typing.check(value);
  if (has_open_inner_type_ && scene.conventions.is_go_machine()) settle_widths_of_arithmetic(value.type);
  if (info.structure == Structure::Phi &&
      (match.op(0) != Op::Phi || match.has_more_arguments(0) || match.arguments(0).size() != arguments.size())) {
    throw Unmodelled{"a new phi that does not take the place of one with as many arguments"};
  }
  if (info.aux_int) {
    const unsigned width = operand_bits(info.aux_int->operand, scene.machine.word_size);
    const Term canonical = logic_.resize(logic_.fit(value.aux_int, width), 64, width != 1);
    require(fmt::format("the auxint of the new {} is out of range", info.name),
            logic_.differ(value.aux_int, canonical));
  }
  return semantics.is_opaque(node.op) ? evaluate_opaque(value, arguments)
                                      : semantics.apply(value, arguments, result_effects);
}

Datum Encoder::wanted_root(Run run, const Datum& found) {
  Datum wanted = match.value(0, run);
  if (!scene.conventions.go || wanted.form != Form::Bits) return wanted;
  if (const uint64_t unused = ~scene.conventions.used_bits; unused != 0) {
    const Term mask = logic_.constant(logic_.width(wanted.term), unused);
    wanted.undefined =
        wanted.undefined == Term::None ? mask : logic_.either(logic_.fit(wanted.undefined, logic_.width(mask)), mask);
    // Products are compared as polynomials, which have no room for a mask.
    if (~unused == UINT32_MAX && logic_.width(wanted.term) > 32) wanted.term = logic_.fit(wanted.term, 32);
  }
  const auto rounds = [&](const MatchNode& node) {
    return scene.theory.ops[node.op].name.find("Round") != std::string::npos;
  };
  if (scene.conventions.in_registers() && found.form == Form::Bits && has_fused_sum(logic_, found.term) &&
      std::ranges::none_of(rule.match, rounds)) {
    const Term unfused = std::exchange(wanted.term, fuse_sums(logic_, wanted.term));
    if (wanted.term != unfused) scene.contracts.emplace("x*y + z may be fused");
  }
  return wanted;
}

// The match may be run exactly, or with its inner values as the result sees them; the result must agree with one. A
// new value with a matched one's type loses no more in a spill than that one would have.
Term Encoder::root_differs(bool whole) {
  const size_t last = rule.result.size() - 1;
  Datum found = result_values[last];
  typing.check_replacement(match.type(0), found.type);
  if (rule.swaps_successors) {
    if (found.form != Form::Bits) return logic_.boolean(true);
    found.term = logic_.binary(TermKind::Xor, found.term, logic_.constant(8, 1));
  }
  if (types.identity(found.type) != types.identity(match.type(0)))
    found = result_as_seen(last, scene.variable(1, "last use"));

  Term differs = logic_.boolean(true);
  for (const Run run : {Run::Exact, Run::Disturbed, Run::Spilled}) {
    if (run == Run::Disturbed && !reuses_inner_value_) continue;
    if (run == Run::Spilled && !(has_open_inner_type_ && scene.conventions.is_go_machine())) continue;
    Datum wanted = wanted_root(run, found);
    differs = logic_.both(differs, data.differs(wanted, found, whole));
    if (scene.conventions.values == Conventions::Values::WholeRegisters &&
        types.is_within(wanted.type, sorts::integral)) {
      wanted.term = data.reload(data.bits(wanted, scene.word_bits), wanted.type);
      // A new root will be reloaded just as the old one was, so it must be the same before that.
      if (rule.result[last].kind != ResultNode::Kind::New) differs = logic_.both(differs, data.differs(wanted, found));
    }
  }
  assume_effects();
  return differs;
}

void Encoder::require_root() {
  const Term differs = root_differs(false);
  require_effects();
  Obligation root{scene.theory.ops[match.op(0)].is_block ? "the result takes the other branch" : "the result differs",
                  differs};
  const Datum& wanted = match.value(0);
  if (scene.conventions.is_go_machine() && wanted.form == Form::Bits && types.is_within(wanted.type, sorts::integral)) {
    const bool is_whole = scene.conventions.values == Conventions::Values::WholeRegisters;
    const bool is_partial =
        ~scene.conventions.used_bits != 0 || (!is_whole && logic_.width(wanted.term) < scene.word_bits);
    root.failure_in_register = is_partial ? logic_.boolean(true) : is_whole ? differs : root_differs(true);
  }
  if (!logic_.is_false(differs) || root.failure_in_register != Term::None) obligations_.push_back(std::move(root));
}

// An atomic op may touch the neighbours of a byte, since no other thread can see that it writes back what they held.
Effects::Access Encoder::widened(const Effects::Access& access) {
  const auto is_atomic = [&](Op op) { return scene.theory.ops[op].has_effect; };
  const auto is_plain_access = [&](const ResultNode& node) {
    const std::vector<Parameter>& parameters = scene.theory.ops[node.op].parameters;
    return !is_atomic(node.op) && std::ranges::count(parameters, Operand::Mem, &Parameter::operand) != 0;
  };
  const auto touches_word = [&](const Effects::Access& own) { return logic_.is_constant(own.count, 4); };
  if (!scene.conventions.is_go_machine() || !logic_.is_constant(access.count, 1) || !is_atomic(match.op(0)) ||
      std::ranges::any_of(rule.result, is_plain_access) ||
      std::ranges::none_of(result_effects.accesses, touches_word)) {
    return access;
  }
  scene.contracts.emplace("an atomic op on a byte may be done on the aligned word that holds it");
  const auto word = [&](uint64_t bits) { return logic_.constant(scene.word_bits, bits); };
  return {logic_.both(access.address, word(~uint64_t{3})), word(4), access.writes};
}

void Encoder::require_effects() {
  for (const auto* requirements : {&result_effects.preconditions, &result_effects.alignments}) {
    for (const auto& [op, what, holds] : *requirements) {
      require(fmt::format("the new {} {}", scene.theory.ops[op].name, what), logic_.negation(holds));
    }
  }

  const auto all = [&](std::span<const Term> terms) {
    Term result = logic_.boolean(true);
    for (const Term term : terms) result = logic_.both(result, term);
    return result;
  };
  require("the result panics where the match does not, or the reverse",
          logic_.differ(all(match.root_effects.nil_checks), all(result_effects.nil_checks)));
  if (semantics.is_opaque(match.op(0)) && !repeats_root_) {
    require(fmt::format("the result does not do what the {} did", scene.theory.ops[match.op(0)].name),
            logic_.boolean(true));
  }

  const Term index = scene.variable(scene.word_bits, "byte");
  for (const Effects::Access& access : result_effects.accesses) {
    Term stray = logic_.below(index, access.count);
    for (const Effects* effects : {&match.root_effects, &match.inner_effects}) {
      for (const Effects::Access& matched : effects->accesses) {
        const Effects::Access allowed = widened(matched);
        if (access.writes && !allowed.writes) continue;
        const Term offset =
            LinearSum(logic_, scene.word_bits).add(access.address).add(index).subtract(allowed.address).to_term();
        stray = logic_.both(stray, logic_.negation(logic_.below(offset, allowed.count)));
      }
    }
    require(fmt::format("the result {0} memory that the match does not {1}", access.writes ? "writes" : "reads",
                        access.writes ? "write" : "touch"),
            stray);
  }
}

std::vector<Obligation> Encoder::obligations() {
  result_applications.resize(rule.result.size());
  try {
    for (size_t i = 0; i < rule.result.size(); ++i) {
      const ResultNode& node = rule.result[i];
      if (node.kind == ResultNode::Kind::New) {
        result_values.push_back(evaluate_new(i));
        continue;
      }
      const std::optional<Node> reused =
          node.kind == ResultNode::Kind::Matched ? node.matched : match.node_of(host.import(rule, node.value));
      if (!reused) throw IllTyped{"the result uses a value that is not there"};
      if (match.resolve(*reused) == 0) throw IllTyped{"the result uses the value that it replaces"};
      const bool is_disturbed = scene.conventions.in_registers() && match.op(*reused) != Op::Invalid;
      reuses_inner_value_ |= is_disturbed;
      result_values.push_back(match.as_seen(*reused, is_disturbed ? Run::Disturbed : Run::Exact));
    }
    require_root();
  } catch (const IllTyped& error) {
    return {{.what = error.why, .failure = logic_.boolean(true), .is_about_types = true}};
  }
  return obligations_;
}

}  // namespace assay::proving
