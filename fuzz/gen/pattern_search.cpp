// Finds constants and types that satisfy a rule's conditions, by climbing towards more conditions met.
#include "backend/ir/function.h"
#include "fuzz/gen/constants.h"
#include "fuzz/gen/rule_pattern.h"

namespace assay {
namespace {

using Kind = PatternNode::Kind;

constexpr size_t solution_count = 6;
constexpr uint32_t search_steps = 400;
constexpr Type free_types[] = {types::int8,   types::int16,  types::int32,  types::int64,   types::uint8,
                               types::uint16, types::uint32, types::uint64, types::float32, types::float64};

bool has_aux_int(const PatternNode& node) { return node.kind >= Kind::Constant && generic_ops()[node.op].aux_int; }
bool is_extent(const PatternNode& node) { return node.kind >= Kind::Offset; }
bool holds_number(const PatternNode& node) {
  return node.kind == Kind::Number || (node.kind >= Kind::Constant && node.kind <= Kind::Choice) ||
         node.kind == Kind::Load;
}

// What a condition compares, subtracted: adding it to a constant on one side often makes the two sides equal.
Term difference_of(TermGraph& graph, Term condition) {
  while (graph[condition].kind == TermKind::Not) condition = graph[condition].operands()[0];
  const TermNode node = graph[condition];
  const bool compares = node.kind >= TermKind::Equal && node.kind <= TermKind::LessSigned;
  if (!compares) return graph.constant(64, 0);
  return graph.resize(graph.binary(TermKind::Subtract, node.operands()[0], node.operands()[1]), 64, true);
}

}  // namespace

void RulePattern::prepare() const {
  PatternInstance start;
  start.inputs_.resize(match_input(nodes_.size(), MatchField::Value));
  // Even in a rule whose types contradict each other, every node has one.
  for (const auto& node : nodes_) set_type(node.type_owner, types::int64, start);
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const auto node = static_cast<uint16_t>(i);
    if (has_aux_int(nodes_[i])) search_.slots.push_back({node, false});
    if (nodes_[i].type_owner != i || !(holds_number(nodes_[i]) || nodes_[i].kind == Kind::Store)) continue;
    if (nodes_[i].type == nullptr) {
      search_.slots.push_back({node, true});
    } else {
      set_type(i, nodes_[i].type, start);
    }
  }
  compile_conditions();

  // The same solutions whichever thread or program asks first.
  Random random(0, 0);
  while (search_.solutions.size() < solution_count) {
    PatternInstance& instance = search_.solutions.emplace_back(start);
    for (const Slot& slot : search_.slots) redraw(random, slot, instance);
    Outputs outputs;
    for (uint32_t step = 0; step < search_steps && count_unmet(instance, outputs) != 0; step += 4)
      climb(random, instance, 4);
  }
}

// Keeps the conditions that depend on some slot, and on nothing that an instance lacks.
void RulePattern::compile_conditions() const {
  TermGraph& graph = rule_.graph;
  std::vector<Term> outputs;
  for (const Term condition : rule_.conditions) {
    std::vector<uint16_t> slots;
    bool known = true;
    for (const Term term : graph.reachable(std::array{condition})) {
      const TermNode& input = graph[term];
      if (input.kind == TermKind::Constant && input.width > 1) {
        search_.dictionary.push_back(static_cast<int64_t>(input.immediate));
      }
      if (input.kind != TermKind::Input) continue;
      const PatternNode& node = nodes_[input.immediate / 4];
      const auto field = static_cast<MatchField>(input.immediate % 4);
      const bool is_type = field == (node.kind == Kind::Store ? MatchField::Aux : MatchField::Type);
      known &=
          is_type ? holds_number(node) || node.kind == Kind::Store : field == MatchField::AuxInt && has_aux_int(node);
      for (size_t i = 0; i < search_.slots.size(); ++i) {
        const Slot& slot = search_.slots[i];
        if (slot.is_type == is_type && slot.node == (is_type ? node.type_owner : input.immediate / 4))
          slots.push_back(i);
      }
    }
    if (!known || slots.empty() || outputs.size() == max_conditions) continue;
    for (const uint16_t slot : slots) search_.slots[slot].constrained = true;
    outputs.push_back(condition);
    search_.slots_of.push_back(std::move(slots));
  }
  for (size_t i = 0; i < search_.slots_of.size(); ++i) outputs.push_back(difference_of(graph, outputs[i]));
  if (!outputs.empty()) search_.program.emplace(graph, outputs);
}

size_t RulePattern::count_unmet(const PatternInstance& instance, Outputs& outputs) const {
  if (!search_.program) return 0;
  Environment environment({});
  search_.program->run(instance.inputs_.data(), outputs.data(), environment);
  return std::count(outputs.begin(), outputs.begin() + std::ssize(search_.slots_of), 0);
}

// Each step changes one slot, of an unmet condition if there is one, and is undone if it meets fewer conditions.
void RulePattern::climb(Random& random, PatternInstance& instance, uint32_t steps) const {
  const size_t conditions = search_.slots_of.size();
  if (conditions == 0) return;
  Outputs outputs, changed;
  size_t unmet = count_unmet(instance, outputs);
  for (; steps != 0; --steps) {
    size_t condition = random.below(conditions);
    while (unmet != 0 && outputs[condition] != 0) condition = (condition + 1) % conditions;
    const Slot& slot = search_.slots[random.among(search_.slots_of[condition])];
    const Type old_type = instance.type(slot.node);
    const int64_t old = instance.aux_int(slot.node);
    const uint64_t difference = outputs[conditions + condition];
    if (!slot.is_type && difference != 0 && random.one_in(3)) {
      // This also takes a satisfied inequality to its edge.
      const auto step = static_cast<int64_t>(random.one_in(2) ? difference : -difference);
      set_aux_int(slot.node, wrapping_add(wrapping_add(old, step), random.among({0, 0, 1, -1})), instance);
    } else {
      redraw(random, slot, instance);
    }
    const size_t now_unmet = count_unmet(instance, changed);
    // While some are unmet, an occasional step down gets out of a corner.
    if (now_unmet <= unmet || (unmet != 0 && random.one_in(8))) {
      unmet = now_unmet;
      outputs = changed;
    } else if (slot.is_type) {
      set_type(slot.node, old_type, instance);
    } else {
      set_aux_int(slot.node, old, instance);
    }
  }
}

void RulePattern::draw(Random& random, PatternInstance& instance) const {
  std::call_once(prepared_, [this] { prepare(); });
  instance = search_.solutions[random.below(solution_count)];
  for (const Slot& slot : search_.slots) {
    if (!slot.constrained) redraw(random, slot, instance);
  }
  climb(random, instance, 4);
  if (search_.slots.empty() || !random.one_in(6)) return;
  const Slot& slot = search_.slots[random.below(search_.slots.size())];
  if (slot.is_type) return redraw(random, slot, instance);
  set_aux_int(slot.node, wrapping_add(instance.aux_int(slot.node), random.among({1, -1})), instance);
}

void RulePattern::redraw(Random& random, const Slot& slot, PatternInstance& instance) const {
  if (slot.is_type) return set_type(slot.node, random.among(free_types), instance);
  const PatternNode& node = nodes_[slot.node];
  const Operand operand = generic_ops()[node.op].aux_int->operand;
  const unsigned bits = operand_bits(operand, 4);
  int64_t value = 0;
  if (operand == Operand::Bool) {
    value = random.one_in(node.kind == Kind::Constant ? 2 : 6) ? 1 : 0;
  } else if (is_extent(node)) {
    const int64_t unit = random.among({1, 2, 4, 8, 8});
    value = unit * random.below(node.kind == Kind::Offset ? 3 : 5);
  } else if (operand != Operand::Float32 && operand != Operand::Float64) {
    value = draw_integer(random, bits, instance);
  } else {
    value = !search_.dictionary.empty() && random.one_in(3) ? random.among(search_.dictionary)
                                                            : boundary_float(random, bits);
  }
  set_aux_int(slot.node, value, instance);
}

// A boundary value, a constant of the conditions, or a relative of another of the instance's constants.
int64_t RulePattern::draw_integer(Random& random, unsigned bits, const PatternInstance& instance) const {
  const uint32_t source = random.below(8);
  if (source == 0) return random.below(random.among({8, 16, 32, 64}) + 1);
  if (source == 1 && !search_.dictionary.empty()) return random.among(search_.dictionary);
  if (source > 3) return boundary_integer(random, bits);
  const Slot& other = search_.slots[random.below(search_.slots.size())];
  const int64_t x = instance.aux_int(other.node), negated = wrapping_add(~x, 1);
  const int64_t width = random.among({8, 16, 32, 64}), mask = low_mask(x & 63);
  return random.among(
      {x, x, ~x, negated, wrapping_add(negated, width), mask, ~mask, low_mask((width - (x & 63)) & 63)});
}

void RulePattern::set_aux_int(size_t node, int64_t value, PatternInstance& instance) const {
  const unsigned bits = operand_bits(generic_ops()[nodes_[node].op].aux_int->operand, 4);
  value = bits == 1 ? value & 1 : sign_extend(value, bits / 8);
  if (is_extent(nodes_[node])) value = std::clamp<int64_t>(value, 0, max_extent);
  instance.inputs_[match_input(node, MatchField::AuxInt)] = value;
}

// A store has the type as its aux, and as its type too, which only the planter reads.
void RulePattern::set_type(size_t owner, Type type, PatternInstance& instance) const {
  for (size_t i = 0; i < nodes_.size(); ++i) {
    if (nodes_[i].type_owner != owner) continue;
    instance.inputs_[match_input(i, MatchField::Type)] = std::bit_cast<uint64_t>(type);
    if (nodes_[i].kind == Kind::Store)
      instance.inputs_[match_input(i, MatchField::Aux)] = std::bit_cast<uint64_t>(type);
  }
}

}  // namespace assay
