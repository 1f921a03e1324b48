// Loops. Each leaf that a loop carries is guessed to equal one of the reference's that starts out equal to it, or a
// half of one. If all of them are then equal after an iteration too, they always are.
#include <algorithm>

#include "oracle/validate/sides/follower.h"

namespace assay::validation {
namespace {

constexpr uint32_t unchanged = 100, same_as = 101;  // Kinds of guess, apart from the reference's.
enum Round { SameLabel, DeletedAndFree, Any, Rounds };

}  // namespace

Term Follower::part_of(Term term, const Carried& own, unsigned from) {
  const unsigned width = graph_.width(own.initial);
  return width < 8 || graph_.width(term) <= width ? term : graph_.slice(term, from, width);
}

bool Follower::pair(CutLoop& loop, size_t own, int round) {
  Carried& carried = loop.carried[own];
  LoopMatch& match = loops_[loop.number];
  const std::span<const Carried> others = reference_.loops[match.other].carried;
  const unsigned width = graph_.width(graph_.as_byte(carried.initial));
  for (size_t i = 0; i < others.size(); ++i) {
    const Carried& other = others[i];
    const unsigned other_width = graph_.width(graph_.as_byte(other.head));
    const bool is_half = width == graph_.word_bits && other_width == 2 * width;
    const bool is_same = other.phi->label == carried.phi->label && other.leaf == carried.leaf;
    if (other.entry != carried.entry || (width != other_width && !is_half)) continue;
    if (width == 0 ? other.leaf != carried.leaf : round == SameLabel && !is_same) continue;
    const Value* later = attempt_.setting.after.value(other.phi->label);
    if (round == DeletedAndFree && later != nullptr && later->op == Op::Phi) continue;

    for (int half = is_half ? 1 : 0; half >= 0; --half) {
      const unsigned from = half * width;
      const Guess guess{carried.phi->label, carried.leaf, same_as + half,
                        uint64_t{other.phi->label} << 32 | other.leaf};
      const auto is_taken = [&](const Pairing& pairing) { return pairing.other == i && pairing.from == from; };
      if (attempt_.wrong_guesses.contains(guess) ||
          (round == DeletedAndFree && std::ranges::any_of(match.pairings, is_taken)) ||
          !judge_.refines(carried.initial, part_of(other.initial, carried, from), carried.entering,
                          round == SameLabel ? effort_ : attempt_.at_most(Effort::Glance))) {
        continue;
      }
      carried.head = part_of(other.head, carried, from);
      match.pairings.push_back({guess, own, i, from, round == SameLabel});
      return true;
    }
  }
  return false;
}

void Follower::enter(CutLoop& loop) {
  LoopMatch& match = loops_[loop.number];
  // A pass that splits phis labels the parts in order.
  std::vector<std::tuple<uint32_t, uint32_t, size_t>> order;
  for (size_t i = 0; i < loop.carried.size(); ++i)
    order.emplace_back(loop.carried[i].phi->label, loop.carried[i].leaf, i);
  std::ranges::sort(order);
  for (int round = 0; round < Rounds && match.other >= 0; ++round) {
    for (const auto& [label, leaf, i] : order) {
      if (loop.carried[i].head == Term::None && (round == SameLabel || graph_.width(loop.carried[i].initial) != 0)) {
        pair(loop, i, round);
      }
    }
  }
  for (const auto& [label, leaf, i] : order) {
    Carried& carried = loop.carried[i];
    if (carried.head != Term::None) continue;
    const Guess guess{label, leaf, unchanged, 0};
    const bool stays = loop.cycle->entries.size() == 1 && !attempt_.wrong_guesses.contains(guess);
    carried.head = stays ? carried.initial : graph_.fresh(graph_.width(graph_.as_byte(carried.initial)));
    if (stays) match.pairings.push_back({guess, i});
  }
}

// A wrong guess can make a right one fail, so those that rest on less are dropped first.
void Follower::repeat(const CutLoop& loop) {
  const LoopMatch& match = loops_[loop.number];
  for (const bool is_by_label : {false, true}) {
    bool is_wrong = false;
    for (const Pairing& pairing : match.pairings) {
      const Carried& carried = loop.carried[pairing.own];
      const Term wanted =
          pairing.other ? part_of(reference_.loops[match.other].carried[*pairing.other].next, carried, pairing.from)
                        : carried.head;
      const Effort effort = pairing.other ? effort_ : attempt_.at_most(Effort::Glance);
      if (pairing.is_by_label != is_by_label || judge_.refines(carried.next, wanted, carried.repeating, effort))
        continue;
      // Only a region of the stack may well differ without being seen to.
      const bool is_stack = graph_.width(wanted) == 0 && carried.leaf != 0;
      if (is_by_label && (!is_stack || effort_ == Effort::Syntax)) {
        fail("v" + std::to_string(carried.phi->label) + " is the same after each iteration");
      }
      attempt_.wrong_guesses.insert(pairing.guess);
      is_wrong = true;
    }
    if (is_wrong) throw WrongGuess();
  }
}

}  // namespace assay::validation
