// Finds constants and types that satisfy a pattern's conditions, by climbing towards more conditions met.
#include <utility>

#include "backend/ir/function.h"
#include "fuzz/gen/constants.h"
#include "fuzz/gen/rule_pattern.h"

namespace assay {
namespace {

constexpr size_t solution_count = 3;
constexpr uint32_t search_steps = 400;

// What a condition compares, subtracted: adding it to a constant on one side often makes the two sides equal.
Term difference_of(TermGraph& graph, Term condition) {
  while (graph[condition].kind == TermKind::Not) condition = graph[condition].operands()[0];
  const TermNode node = graph[condition];
  const bool compares = node.kind >= TermKind::Equal && node.kind <= TermKind::LessSigned;
  if (!compares) return graph.constant(64, 0);
  return graph.resize(graph.binary(TermKind::Subtract, node.operands()[0], node.operands()[1]), 64, true);
}

Type draw_type(Random& random, TypeSet types) {
  constexpr TypeSet usual = type_sets::sized_integers | type_sets::floats;
  if ((types & usual) != 0 && (types & ~usual) != 0 && !random.one_in(8)) types &= usual;
  for (uint32_t skipped = random.below(std::popcount(types)); skipped != 0; --skipped) types &= types - 1;
  return plantable_types()[std::countr_zero(types)];
}

}  // namespace

RulePattern::RulePattern(Sketch sketch, Random& random)
    : machine_(sketch.machine), nodes_(std::move(sketch.nodes)), has_witness_(sketch.has_witness) {
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const PatternNode& node = nodes_[i];
    if (generic_ops()[node.op].aux_int) slots_.push_back({static_cast<uint16_t>(i), false});
    if (node.type_owner == i) slots_.push_back({static_cast<uint16_t>(i), true});
    if (node.op == Op::AddPtr || node.op == Op::SubPtr || node.op == Op::PtrIndex) mark_index(node.args[1]);
  }
  compile_conditions(sketch);
  while (solutions_.size() < (program_ ? solution_count : 1)) {
    PatternInstance instance;
    instance.inputs_.resize(inputs_of_a_node * nodes_.size());
    for (const Slot& slot : slots_) redraw(random, slot, instance);
    const bool is_met = climb(random, instance, search_steps, true) == 0;
    is_solved_ |= is_met;
    if (is_met || solutions_.empty()) solutions_.push_back(std::move(instance));
    if (!is_met) break;
  }
}

void RulePattern::mark_index(size_t node) {
  if (std::exchange(nodes_[node].is_index, true)) return;
  for (const uint16_t arg : nodes_[node].args) mark_index(arg);
}

// Keeps the conditions that depend on some slot, and on nothing that an instance lacks.
void RulePattern::compile_conditions(Sketch& sketch) {
  TermGraph& graph = sketch.graph;
  std::vector<Term> outputs;
  for (const Term condition : sketch.conditions) {
    std::vector<uint16_t> slots;
    std::vector<int64_t> constants;
    bool known = true, on_numbers = true;
    for (const Term term : graph.reachable(std::array{condition})) {
      const TermNode& node = graph[term];
      known &= node.kind != TermKind::Query || is_answerable(graph.query_name(node));
      on_numbers &= node.kind != TermKind::Query;
      if (node.kind == TermKind::Constant && node.width > 1) constants.push_back(static_cast<int64_t>(node.immediate));
      if (node.kind != TermKind::Input) continue;
      const auto is_input = [&](const Slot& slot) {
        return node.immediate == match_input(slot.node, slot.is_type ? MatchField::Type : MatchField::AuxInt);
      };
      const auto slot = std::ranges::find_if(slots_, is_input);
      known &= slot != slots_.end();
      on_numbers &= known && !slot->is_type;
      slots.push_back(slot - slots_.begin());
    }
    if (!known || slots.empty() || outputs.size() == max_conditions) continue;
    // Any other constant may be the address of a type, which differs from one process to the next.
    if (on_numbers) dictionary_.insert(dictionary_.end(), constants.begin(), constants.end());
    for (const uint16_t slot : slots) slots_[slot].constrained = true;
    outputs.push_back(condition);
    slots_of_.push_back(std::move(slots));
  }
  for (size_t i = 0; i < slots_of_.size(); ++i) outputs.push_back(difference_of(graph, outputs[i]));
  if (!outputs.empty()) program_.emplace(graph, outputs);
}

size_t RulePattern::count_unmet(const PatternInstance& instance, Outputs& outputs) const {
  Environment environment(planting_context(machine_));
  program_->run(instance.inputs_.data(), outputs.data(), environment);
  return std::count(outputs.begin(), outputs.begin() + std::ssize(slots_of_), 0);
}

// Each step changes one slot, of an unmet condition if there is one, and is undone if it meets fewer conditions.
// Returns how many are unmet.
size_t RulePattern::climb(Random& random, PatternInstance& instance, uint32_t steps, bool until_met) const {
  const size_t conditions = slots_of_.size();
  if (conditions == 0) return 0;
  Outputs outputs, changed;
  size_t unmet = count_unmet(instance, outputs);
  for (; steps != 0 && (unmet != 0 || !until_met); --steps) {
    size_t condition = random.below(conditions);
    while (unmet != 0 && outputs[condition] != 0) condition = (condition + 1) % conditions;
    const Slot& slot = slots_[random.among(slots_of_[condition])];
    uint64_t& input = instance.inputs_[match_input(slot.node, slot.is_type ? MatchField::Type : MatchField::AuxInt)];
    const uint64_t old = input;
    const uint64_t difference = outputs[conditions + condition];
    if (!slot.is_type && difference != 0 && random.one_in(3)) {
      // This also takes a satisfied inequality to its edge.
      const uint64_t step = random.one_in(2) ? difference : -difference;
      set_aux_int(slot.node, static_cast<int64_t>(old + step + random.among({0, 0, 1, -1})), instance);
    } else {
      redraw(random, slot, instance);
    }
    const size_t now_unmet = count_unmet(instance, changed);
    // While some are unmet, an occasional step down gets out of a corner.
    if (now_unmet <= unmet || (unmet != 0 && random.one_in(8))) {
      unmet = now_unmet;
      std::copy_n(changed.begin(), 2 * conditions, outputs.begin());
    } else {
      input = old;
    }
  }
  return unmet;
}

void RulePattern::draw(Random& random, PatternInstance& instance, bool may_miss) const {
  instance = solutions_[random.below(solutions_.size())];
  for (const Slot& slot : slots_) {
    if (!slot.constrained) redraw(random, slot, instance);
  }
  climb(random, instance, random.one_in(4) ? 12 : 4, false);
  if (!may_miss || !random.one_in(4)) return;
  const Slot& slot = slots_[random.below(slots_.size())];
  if (slot.is_type) return redraw(random, slot, instance);
  set_aux_int(slot.node, wrapping_add(instance.aux_int(slot.node), random.among({1, -1})), instance);
}

void RulePattern::redraw(Random& random, const Slot& slot, PatternInstance& instance) const {
  const PatternNode& node = nodes_[slot.node];
  if (slot.is_type) {
    instance.inputs_[match_input(slot.node, MatchField::Type)] = std::bit_cast<uint64_t>(draw_type(random, node.types));
    return;
  }
  const Operand operand = generic_ops()[node.op].aux_int->operand;
  const unsigned bits = operand_bits(operand, 4);
  int64_t value = 0;
  if (operand == Operand::Bool) {
    value = random.one_in(node.op == Op::ConstBool ? 2 : 6) ? 1 : 0;
  } else if (is_block_copy(node.op) || ((node.op == Op::OffPtr || node.is_index) && !random.one_in(3))) {
    const int64_t unit = random.among({1, 2, 4, 8, 8});
    value = unit * random.below(is_block_copy(node.op) ? random.among({5, 5, 11}) : 4);
  } else if (operand != Operand::Float32 && operand != Operand::Float64) {
    value = draw_integer(random, bits, instance);
  } else {
    value = !dictionary_.empty() && random.one_in(3) ? random.among(dictionary_) : boundary_float(random, bits);
  }
  set_aux_int(slot.node, value, instance);
}

// A boundary value, a constant of the conditions, or a relative of another of the instance's constants.
int64_t RulePattern::draw_integer(Random& random, unsigned bits, const PatternInstance& instance) const {
  const uint32_t source = random.below(8);
  if (source == 0) return random.below(random.among({8, 16, 32, 64}) + 1);
  if (source == 1 && !dictionary_.empty()) return random.among(dictionary_);
  const Slot& other = slots_[random.below(slots_.size())];
  if (source > 4 || other.is_type) return boundary_integer(random, bits);
  const int64_t x = instance.aux_int(other.node), negated = wrapping_add(~x, 1);
  const int64_t width = random.among({8, 16, 32, 64}), mask = low_mask(x & 63);
  return random.among(
      {x, x, ~x, negated, wrapping_add(negated, width), mask, ~mask, low_mask((width - (x & 63)) & 63)});
}

void RulePattern::set_aux_int(size_t node, int64_t value, PatternInstance& instance) const {
  const Op op = nodes_[node].op;
  const unsigned bits = operand_bits(generic_ops()[op].aux_int->operand, 4);
  value = bits == 1 || op == Op::SelectN ? value & 1 : sign_extend(value, bits / 8);
  if (is_block_copy(op)) value = std::clamp<int64_t>(value, 0, max_extent);
  instance.inputs_[match_input(node, MatchField::AuxInt)] = value;
}

}  // namespace assay
