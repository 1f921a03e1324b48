// Visits terms from the latest down, so that all of a term's users have been seen before it.
#include "oracle/validate/judge/cone.h"

#include <algorithm>

#include "backend/lang/term_arithmetic.h"

namespace assay::validation {
namespace {

using enum TermKind;

constexpr size_t max_nodes = 600;

// Cutting at one of these would only hide that it is its operand.
bool is_wiring(TermKind kind) { return kind == Not || kind == ZeroExtend || kind == SignExtend || kind == Extract; }

}  // namespace

void Cone::cut(std::span<const Term> roots, Reach reach) {
  ++cuts_;
  marks_.resize(graph_.size());
  roots_.assign(roots.begin(), roots.end());
  input_roots_.clear();
  heap_.clear();
  const auto reach_to = [&](Term term, RootSet from, uint8_t fuel) {
    Mark& reached = mark(term);
    if (reached.cut != cuts_) {
      reached = {.cut = cuts_};
      heap_.push_back(term);
      std::ranges::push_heap(heap_);
    }
    reached.roots |= from;
    reached.fuel = std::max(reached.fuel, fuel);
  };
  for (size_t i = 0; i < roots.size(); ++i) reach_to(roots[i], RootSet{1} << i, reach.alone);

  size_t nodes = 0;
  for (; !heap_.empty(); ++nodes) {
    std::ranges::pop_heap(heap_);
    const Term term = heap_.back();
    heap_.pop_back();
    const TermNode& node = graph_[term];
    if (node.kind == Constant) continue;
    Mark& here = mark(term);
    const bool is_shared = !std::has_single_bit(here.roots);
    if (reach.shared_count == 0) reach.shared = 0;
    const bool costs = !is_wiring(node.kind) && node.width <= 64 &&
                       (graph_.is_value(term) || (is_shared && reach.shared == 0) || nodes > max_nodes);
    const uint8_t fuel = nodes > max_nodes ? 0 : is_shared ? std::min(here.fuel, reach.shared) : here.fuel;
    here.is_input = !is_arithmetic(node.kind) || (costs && fuel == 0);
    if (here.is_input) {
      input_roots_.push_back(here.roots);
    } else {
      reach.shared_count -= is_shared && costs && reach.shared_count != 255;
      for (const Term operand : node.operands()) reach_to(operand, here.roots, fuel - costs);
    }
  }
  graph_.spend(nodes);
}

std::vector<RootSet> Cone::groups(RootSet together) const {
  std::vector<RootSet> result;
  RootSet left = low_bits(roots_.size());
  for (RootSet group = together; left != 0; group = 0) {
    if (group == 0) group = left & -left;
    for (RootSet before = 0; before != group;) {
      before = group;
      for (const RootSet roots : input_roots_) group |= (roots & group) != 0 ? roots : 0;
    }
    result.push_back(group);
    left &= ~group;
  }
  return result;
}

Term Cone::copy(Term term, Lemma& lemma) {
  if (mark(term).lemma == lemmas_) return mark(term).copy;
  const Graph::Nesting nesting(graph_);
  TermNode node = graph_[term];
  if (mark(term).cut == cuts_ && mark(term).is_input) {
    node = {.kind = Input, .width = node.width, .immediate = inputs_.size()};
    inputs_.push_back(term);
  }
  for (size_t i = 0; i < node.operand_count; ++i) node.operand_storage[i] = copy(node.operand_storage[i], lemma);
  lemma.nodes.push_back(node);
  mark(term).lemma = lemmas_;
  return mark(term).copy = static_cast<Term>(lemma.nodes.size() - 1);
}

Lemma Cone::lemma(RootSet roots, Lemma::Form form) {
  ++lemmas_;
  inputs_.clear();
  Lemma lemma{form};
  for (; roots != 0; roots &= roots - 1) lemma.roots.push_back(copy(roots_[std::countr_zero(roots)], lemma));
  const std::vector<Term> facts = graph_.layout_facts(inputs_);
  marks_.resize(graph_.size());
  for (const Term fact : facts) lemma.roots.push_back(copy(fact, lemma));
  return lemma;
}

}  // namespace assay::validation
