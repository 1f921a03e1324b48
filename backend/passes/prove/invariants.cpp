// Finds induction variables, and minima and maxima, from the comparisons that branches make.
#include "backend/passes/prove/invariants.h"

#include <utility>

namespace assay {
namespace {

// Which ways a value may have moved from a phi, by constant steps.
constexpr unsigned up = 1, down = 2, anywhere = up | down;

class StepFinder {
 public:
  explicit StepFinder(const Value* phi) : phis_{phi} {}

  unsigned directions(Value* v) {
    if (std::count(phis_.begin(), phis_.begin() + phi_count_, v) != 0) return 0;
    if (--steps_ < 0) return anywhere;
    if (const auto [base, offset] = split_constant(v); base != v) return (offset < 0 ? down : up) | directions(base);
    if (v->op != Op::Phi || phi_count_ == phis_.size() || v->arg_count() > max_steps) return anywhere;
    phis_[phi_count_++] = v;
    unsigned found = 0;
    for (Value* argument : v->args()) found |= directions(argument);
    return found;
  }

 private:
  static constexpr int max_steps = 32;

  std::array<const Value*, 8> phis_;
  size_t phi_count_ = 1;
  int steps_ = max_steps;
};

class Guesser {
 public:
  explicit Guesser(const Function& f)
      : f_(f),
        dominators_(f.dominators()),
        guesses_(f.block_table<PhiBound*>()),
        counters_(f.value_table<Counter*>()) {}

  std::span<PhiBound*> run() {
    for (const Block* b : dominators_.preorder()) {
      if (b->predecessors.size() == 2) guess_extremes(b);
      if (b->kind() != Op::If || !(is_comparison(family_of(b->control())) || is_bounds_check(b->control()))) continue;
      for (const size_t side : {0, 1}) guess_from_test(b->control(), side);
    }
    return guesses_;
  }

 private:
  static constexpr int max_limits = 2;  // For one counter.

  struct Counter {
    Value* start = nullptr;  // Null if the loop is entered with several values.
    Value* next = nullptr;   // What some edge back carries; null if the phi is not at the head of a loop.
    unsigned directions = 0;
    std::array<bool, 2> has_start_bound{};  // By signedness.
    int limits = 0;
  };

  void add(const PhiBound& guess) {
    PhiBound* made = f_.scratch.make<PhiBound>(guess);
    made->next = std::exchange(guesses_[guess.phi->block->id], made);
  }

  bool is_available(const Value* v, const Block* b) const {
    return is_integer_constant(v) || (v->block != b && dominators_.dominates(v->block, b));
  }

  Counter& counter_of(const Value* phi) {
    Counter*& counter = counters_[phi->id];
    if (counter != nullptr) return *counter;
    counter = f_.scratch.make<Counter>();
    StepFinder steps(phi);
    bool has_one_start = true;
    for (size_t i = 0; i < phi->arg_count(); ++i) {
      Value* argument = phi->arg(i);
      if (dominators_.dominates(phi->block, phi->block->predecessor(i))) {
        counter->directions |= steps.directions(argument);
        counter->next = argument;
      } else {
        has_one_start &= counter->start == nullptr || counter->start == argument;
        counter->start = argument;
      }
    }
    if (!has_one_start) counter->start = nullptr;
    return *counter;
  }

  void guess_from_test(const Value* test, size_t side) {
    Value* tested = test->arg(side);
    Value* phi = split_constant(tested).base;
    if (phi->op != Op::Phi) return;
    Counter& counter = counter_of(phi);
    if (counter.directions != up && counter.directions != down) return;

    using enum PhiBound::Kind;
    const bool rises = counter.directions == up;
    const std::optional<Ordering> ordering = ordering_of(test);
    const bool is_equality = !ordering && !is_bounds_check(test);
    const Signedness signedness = ordering                                 ? ordering->signedness
                                  : is_equality && !phi->type->is_signed() ? Signedness::Unsigned
                                                                           : Signedness::Signed;
    if (!std::exchange(counter.has_start_bound[static_cast<size_t>(signedness)], true)) {
      add({phi, nullptr, Number, signedness, !rises});
      if (counter.start != nullptr && !is_integer_constant(counter.start) && is_available(counter.start, phi->block)) {
        add({phi, counter.start, Relation, signedness, !rises});
      }
    }

    // A test of the phi itself bounds it in the body with no guess, unless the test is for equality.
    Value* limit = test->arg(1 - side);
    const bool tests_next = tested == counter.next;
    if (!(tests_next || (is_equality && tested == phi)) || is_bounds_check(test) || !is_available(limit, phi->block) ||
        ++counter.limits > max_limits) {
      return;
    }
    const bool strict = ordering ? ordering->strict == (rises == (side == 0)) : tests_next;
    if (ordering) add({phi, limit, Number, signedness, rises, strict});
    if (!ordering || !is_integer_constant(limit)) add({phi, limit, Relation, signedness, rises, strict});
  }

  // Which of the four bounds hold is known by the time the walk reaches the block, so a wrong one costs little.
  void guess_extremes(const Block* merge) {
    const Block* head = dominators_.parent(merge);
    const std::optional<Ordering> test = head->kind() == Op::If ? ordering_of(head->control()) : std::nullopt;
    if (!test || dominators_.dominates(merge, merge->predecessor(0)) ||
        dominators_.dominates(merge, merge->predecessor(1))) {
      return;
    }
    for (Value* phi : merge->values) {
      if (phi->op != Op::Phi || !std::ranges::is_permutation(phi->args(), std::array{test->low, test->high})) continue;
      for (Value* other : phi->args()) {
        for (const bool is_upper : {false, true})
          add({phi, other, PhiBound::Kind::Relation, test->signedness, is_upper});
      }
    }
  }

  const Function& f_;
  const DominatorTree& dominators_;
  std::span<PhiBound*> guesses_;
  std::span<Counter*> counters_;
};

}  // namespace

std::span<PhiBound*> guess_phi_bounds(const Function& f) { return Guesser(f).run(); }

}  // namespace assay
