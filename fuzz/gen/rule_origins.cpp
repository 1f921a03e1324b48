// Finds the rules that are live on a machine, and how far each op is from source code.
#include "fuzz/gen/rule_origins.h"

#include <algorithm>
#include <utility>

#include "fuzz/gen/op_catalog.h"

namespace assay {
namespace {

constexpr unsigned stand_in_cost = 4;  // Of a generic op that can only be replaced by an arbitrary operand.

bool is_any(Operand operand) { return operand == Operand::Any; }

bool has_free_type(const OpInfo& info) {
  return std::ranges::any_of(info.results, is_any) || std::ranges::any_of(info.parameters, is_any, &Parameter::operand);
}

TypeSet member_types(const OpInfo& pair, size_t member) {
  return pair.results.size() == 2 ? types_of(pair.results[member]) : type_sets::values;
}

}  // namespace

bool is_source_op(Op op) {
  using enum Op;
  // clang-format off
  switch (op) {
    case Const8: case Const16: case Const32: case Const64: case ConstW: case ConstBool: case Const32F: case Const64F:
    case Select0: case Select1: case SelectN: case MakeTuple: case CondSelect: case Phi: case If:
    case Addr: case LocalAddr: case OffPtr: case AddPtr: case SubPtr: case PtrIndex: case NilCheck: case ConstNil:
    case EqPtr: case NeqPtr: case IsNonNil: case Load: case Store: case Zero: case Move: case KeepAlive:
    case ComplexMake: case StringMake: case SliceMake: case IMake: case ConstString: case ConstSlice:
    case ConstInterface: case ComplexReal: case ComplexImag: case StringLen:
    case SlicePtrUnchecked: case SliceLen: case SliceCap: case ITab: case IData:
      return true;
    default:
      return is_generic(op) && op_catalog().find(op) != nullptr;
  }
  // clang-format on
}

bool is_one_op(const Rule& rule) {
  const auto has_op = [](const MatchNode& node) { return node.op != Op::Invalid; };
  return rule.match.size() == 1 + rule.match[0].args.size() && std::ranges::count_if(rule.match, has_op) == 1;
}

RuleOrigins::RuleOrigins(const RulePipeline& pipeline)
    : ops(*pipeline.ops),
      machine(pipeline.machine),
      origins_(ops.size()),
      simplifications_(ops.size()),
      successors_(ops.size()),
      steps_(ops.size()) {
  TermGraph scratch;
  for (size_t pass = 0; pass < pipeline.passes.size(); ++pass) {
    std::vector<bool> taken(ops.size());
    for (const Rule* rule : pipeline.passes[pass]) {
      if (!rule->unsupported.empty() || rule->match[0].op == Op::Invalid || taken[index(rule->match[0].op)]) continue;
      const TypeSet types = admitted_types(*rule, scratch);
      if (types == 0) continue;
      taken[index(rule->match[0].op)] = rule->conditions.empty() && is_one_op(*rule);
      const auto [entry, is_new] = live_.try_emplace(
          rule, LiveRule{rule, static_cast<uint8_t>(pass), static_cast<uint32_t>(live_.size()), types});
      if (is_new) add(entry->second);
    }
  }
  estimate_costs();
}

const LiveRule* RuleOrigins::find(const Rule& rule) const {
  const auto found = live_.find(&rule);
  return found != live_.end() ? &found->second : nullptr;
}

TypeSet RuleOrigins::admitted_types(const Rule& rule, TermGraph& scratch) const {
  if (rule.conditions.empty()) return type_sets::values;
  const MatchNode& root = rule.match[0];
  const OpInfo& info = ops[root.op];
  const auto has_the_type = [&](unsigned input) {
    if (input == match_input(0, MatchField::Aux)) return info.aux == AuxKind::Type;
    if (input == match_input(0, MatchField::Type)) return std::ranges::any_of(info.results, is_any);
    for (size_t i = 0; i < std::min(root.args.size(), info.parameters.size()); ++i) {
      if (input == match_input(root.args[i], MatchField::Type)) return is_any(info.parameters[i].operand);
    }
    return false;
  };
  const auto admits = [&](Type type) {
    const auto input = [&](unsigned number) {
      return type != nullptr && has_the_type(number) ? scratch.constant(64, std::bit_cast<uint64_t>(type)) : Term::None;
    };
    return std::ranges::none_of(specialize(scratch, rule.graph, rule.conditions, machine, input),
                                [&](Term condition) { return scratch.is_constant(condition, 0); });
  };
  // A machine op's conditions are seldom about the configuration alone, and there are many to look at.
  if (!is_generic(root.op)) return type_sets::values;
  if (!admits(nullptr)) return 0;
  if (!has_free_type(info)) return type_sets::values;
  TypeSet types = 0;
  for (size_t i = 0; (type_sets::values >> i) != 0; ++i) types |= admits(plantable_types()[i]) ? TypeSet{1} << i : 0;
  return types != 0 ? types : type_sets::other;
}

void RuleOrigins::add(const LiveRule& live) {
  const Rule& rule = *live.rule;
  const MatchNode& matched = rule.match[0];
  const OpInfo& info = ops[matched.op];
  if (!is_one_op(rule)) simplifications_[index(matched.op)].push_back(&live);

  TypeSet types = is_source_op(matched.op) ? result_types(info) : type_sets::all;
  if (types == type_sets::values) types = live.free_types;
  if (matched.op == Op::Select0 || matched.op == Op::Select1)
    types = member_types(ops[rule.match[matched.args[0]].op], matched.op == Op::Select1 ? 1 : 0);

  const ResultNode& root = rule.result.back();
  for (size_t i = 0; i < rule.result.size(); ++i) {
    const ResultNode& node = rule.result[i];
    if (node.kind != ResultNode::Kind::New) continue;
    Origin origin{live, static_cast<uint16_t>(i), &node == &root ? Origin::Place::Root : Origin::Place::Inside, types};
    for (size_t member = 0; member < 2 && root.op == Op::MakeTuple; ++member) {
      if (root.args[member] != i) continue;
      origin.place = member == 0 ? Origin::Place::FirstMember : Origin::Place::SecondMember;
      origin.types = member_types(info, member);
    }
    origins_[index(node.op)].push_back(origin);
    if (origin.place == Origin::Place::Root) successors_[index(matched.op)].push_back(node.op);
  }
}

void RuleOrigins::estimate_costs() {
  costs_.assign(ops.size(), unreachable);
  for (size_t op = 0; op < costs_.size(); ++op) {
    if (is_generic(static_cast<Op>(op))) costs_[op] = is_source_op(static_cast<Op>(op)) ? 0 : stand_in_cost;
  }
  costs_[index(Op::SB)] = costs_[index(Op::SP)] = 0;
  for (bool changed = true; std::exchange(changed, false);) {
    for (size_t op = 0; op < costs_.size(); ++op) {
      for (Origin& origin : origins_[op]) {
        const Rule& rule = *origin.live.rule;
        const Op root = rule.match[0].op;
        const bool is_dead_end = is_generic(root) && !is_source_op(root) && origins_[index(root)].empty();
        unsigned cost = is_dead_end ? unreachable : origin.place == Origin::Place::Inside ? 2 : 0;
        for (const MatchNode& node : rule.match) {
          if (node.op != Op::Invalid) cost += std::max(costs_[index(node.op)], 1U);
        }
        origin.cost = std::min(cost + (is_source_op(root) ? 0 : 1), unreachable);
        changed |= origin.cost < costs_[op];
        costs_[op] = std::min(costs_[op], origin.cost);
      }
    }
  }
}

unsigned RuleOrigins::steps_between(Op earlier, Op later) const {
  return steps_[index(earlier)].get([&] {
    auto steps = std::make_unique<std::vector<uint8_t>>(ops.size(), unreachable);
    (*steps)[index(earlier)] = 0;
    std::vector<Op> queue{earlier};
    for (size_t next = 0; next < queue.size(); ++next) {
      const size_t op = index(queue[next]);
      for (const Op successor : successors_[op]) {
        if ((*steps)[index(successor)] != unreachable || (*steps)[op] + 1U == unreachable) continue;
        (*steps)[index(successor)] = (*steps)[op] + 1;
        queue.push_back(successor);
      }
    }
    return steps;
  })[index(later)];
}

}  // namespace assay
