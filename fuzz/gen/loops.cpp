// Loops, natural and irreducible, that end after a few trips whatever their inputs.
#include <utility>

#include "fuzz/gen/body_builder.h"

namespace assay {
namespace {

// for i := start; i <test> limit; i += step, or with the operands of the test swapped if `limit_first`.
struct Counting {
  int64_t start, step, limit;
  Stem test;
  bool limit_first;

  bool holds(int64_t i, int64_t bytes) const {
    int64_t x = sign_extend(i, bytes), y = sign_extend(limit, bytes);
    if (limit_first) std::swap(x, y);
    switch (test) {
      case Stem::Less: return x < y;
      case Stem::Leq: return x <= y;
      case Stem::LessU: return static_cast<uint64_t>(x) < static_cast<uint64_t>(y);
      case Stem::LeqU: return static_cast<uint64_t>(x) <= static_cast<uint64_t>(y);
      default: return x != y;
    }
  }

  // Wrapping around is allowed. A loop that tests at the bottom skips the first test.
  bool ends_within(uint32_t trips, int64_t bytes, bool tests_first) const {
    int64_t i = start;
    for (uint32_t trip = 0; trip <= trips; ++trip, i = wrapping_add(i, step)) {
      if ((trip != 0 || tests_first) && !holds(i, bytes)) return true;
    }
    return false;
  }
};

// It starts at zero, or runs up against a limit of the type, or anywhere.
Counting draw_counting(Random& random, Type type, uint32_t trips) {
  const unsigned bits = portable_bits(type);
  const bool down = random.one_in(3), is_signed = type->is_signed();
  const int64_t stride = random.one_in(2) ? random.among<int64_t>({2, 3, 8, random.between(1, 60)}) : 1;
  const int64_t step = down ? -stride : stride;
  const int64_t edge = is_signed ? (down ? min_integer(bits) : max_integer(bits)) : (down ? 0 : -1);
  const int64_t near_edge = wrapping_add(edge, (down ? 1 : -1) * static_cast<int64_t>(random.below(stride + 1)));
  const int64_t from_zero = down ? 0 : step * trips;
  const int64_t limit = random.among({from_zero, from_zero, near_edge, near_edge, boundary_integer(random, bits)});
  const bool inclusive = random.one_in(3);
  Stem test = is_signed ? (inclusive ? Stem::Leq : Stem::Less) : (inclusive ? Stem::LeqU : Stem::LessU);
  if (random.one_in(8)) test = Stem::Neq;
  const int64_t slack = test == Stem::Neq || limit == from_zero ? 0 : random.below(stride);
  const int64_t start = wrapping_add(limit, -step * trips + (down ? -slack : slack));
  return {sign_extend(start, bits / 8), step, sign_extend(limit, bits / 8), test, down};
}

}  // namespace

void BodyBuilder::loop_statement(uint32_t room) {
  const uint32_t max_trips = max_repetitions / repetitions_;
  if (max_trips < 2) return branch_statement(room);
  const uint32_t end = nested_end(room);
  if (max_trips >= InputMaker::max_length && random_.one_in(3)) {
    Value* base = pool_.pick_if(
        random_, [](const Value* v) { return v->type->is(TypeKind::Slice) || v->type->is(TypeKind::String); });
    const Type type = draft_.palette.memory_type(random_);
    if (base == nullptr && type->is(TypeKind::Array) && type->length <= InputMaker::max_length)
      base = place_of(type, 0);
    if (base != nullptr) return sequence_loop(base, end);
  }
  counted_loop(end, std::min(max_trips, random_.among({3U, 4U, 4U, 6U, 12U})));
}

void BodyBuilder::counted_loop(uint32_t end, uint32_t max_trips) {
  const Type type = random_.one_in(3) ? random_.among(integer_types) : draft_.palette.integer(random_);
  const Counting counting = draw_counting(random_, type, random_.between(1, max_trips - 1));
  const bool tests_first = !random_.one_in(3);
  bool ends = counting.ends_within(max_trips, type->size.narrow, tests_first) &&
              counting.ends_within(max_trips, type->size.wide, tests_first);
  const bool wraps = !ends;
  Value* start = nullptr;
  Value* limit = nullptr;
  if (random_.one_in(3)) {
    (random_.one_in(3) ? start : limit) = operand(type);
    ends = false;
  }
  if (start == nullptr) start = constant(type, counting.start);
  if (limit == nullptr) limit = constant(type, counting.limit);
  const auto test = [&](Value* i) {
    return counting.limit_first ? binary(counting.test, limit, i) : binary(counting.test, i, limit);
  };

  LoopFrame loop{.header = label(), .exit = label()};
  const bool subtracts = counting.step < 0 && random_.one_in(2);
  loop.induction = start_counter(loop.header, start, subtracts ? Stem::Sub : Stem::Add,
                                 constant(type, subtracts ? -counting.step : counting.step));
  if (!ends) {
    Value* trips = word(max_trips);
    loop.fuel = start_counter(loop.header, trips, Stem::Sub, word(1));
  }
  const size_t available = pool_.size();
  open_loop(loop);
  if (tests_first) stay_while(test(loop.induction.phi), loop);
  if (!ends) stay_while(binary(Stem::Less, word(0), loop.fuel.phi), loop);
  const Scope scope = open_scope();
  // What a compiler concludes of the counter's range shows in a branch on it against the loop's own bounds.
  if (wraps || random_.one_in(6)) {
    Value* bound = random_.one_in(3) ? constant(type, 0) : random_.among({start, start, limit});
    const Stem order =
        random_.among(type->is_signed() ? std::array{Stem::Less, Stem::Leq} : std::array{Stem::LessU, Stem::LeqU});
    Value* i = loop.induction.phi;
    sink(choose_by_branch(random_.one_in(2) ? binary(order, i, bound) : binary(order, bound, i), i, bound));
  }
  // A continue would skip a test at the bottom.
  loop.may_continue = tests_first;
  loop_body(loop, end, max_trips);
  if (tests_first) {
    continue_loop(loop, scope);
  } else {
    Value* hoped = ends ? nullptr : condition();
    supply(loop.header, true);
    close_scope(scope);
    advance(loop.fuel);
    Value* again = test(advance(loop.induction));
    // The edge back leaves a merge that only branches, as after `a || b`.
    if (random_.one_in(4)) again = choose_by_branch(again, constant(types::bool_, 1), ends ? again : hoped);
    branch(again, loop.header, loop.exit);
  }
  close_loop(loop, available);
}

// Over the elements, up or down, with the bounds check that a compiler would like to remove.
void BodyBuilder::sequence_loop(Value* base, uint32_t end) {
  const Sequence sequence = sequence_of(base);
  Value* length = length_of(sequence);
  const bool down = random_.one_in(3);
  LoopFrame loop{.header = label(), .exit = label()};
  Value* start = down ? binary(Stem::Sub, length, word(1)) : word(random_.one_in(4) ? 1 : 0);
  Value* step = word(random_.one_in(4) ? 2 : 1);
  loop.induction = start_counter(loop.header, start, down ? Stem::Sub : Stem::Add, step);
  const size_t available = pool_.size();
  open_loop(loop);
  Value* index = loop.induction.phi;
  stay_while(down ? binary(Stem::Leq, word(0), index) : binary(Stem::Less, index, length), loop);
  const Scope scope = open_scope();
  if (random_.one_in(4)) {
    Value* last = binary(Stem::Sub, length, word(1));
    index = binary(Stem::Sub, last, index);
  }
  if (!random_.one_in(4)) check_index(sequence, index);
  access(element_address(sequence, index));
  loop_body(loop, end, InputMaker::max_length);
  continue_loop(loop, scope);
  close_loop(loop, available);
}

BodyBuilder::Counter BodyBuilder::start_counter(const JoinLabel& header, Value* start, Stem stem, Value* step) {
  return {header.block->add(Op::Phi, start->type, {start}), step, stem};
}

// Gives the counter's phi its argument for the next edge back.
Value* BodyBuilder::advance(const Counter& counter) {
  if (counter.phi == nullptr) return nullptr;
  Value* next = binary(counter.stem, counter.phi, counter.step);
  counter.phi->add_arg(next);
  return next;
}

void BodyBuilder::open_loop(LoopFrame& loop) {
  declare_phis(loop.header, random_.among({0, 1, 1, 2, 2, 3, 5}), true);
  supply(loop.header);
  jump(loop.header);
  enter_loop(loop.header);
  offer(loop.induction.phi);
  offer_phis(loop.header);
}

void BodyBuilder::stay_while(Value* condition, const LoopFrame& loop) {
  const JoinLabel body = label();
  branch(condition, body, loop.exit, random_.among({Likelihood::Unknown, Likelihood::Likely}));
  enter(body);
}

void BodyBuilder::loop_body(const LoopFrame& loop, uint32_t end, uint32_t trips) {
  const LoopFrame* outer = std::exchange(loop_, &loop);
  const uint32_t repetitions = std::exchange(repetitions_, repetitions_ * trips);
  ++depth_;
  // A body is short, so by chance alone it would seldom have room for another loop.
  if (end > value_count() + 4 && depth_ < max_depth && random_.one_in(4)) loop_statement(end - value_count());
  statements(std::max(end, value_count() + 1));
  --depth_;
  repetitions_ = repetitions;
  loop_ = outer;
}

void BodyBuilder::continue_loop(const LoopFrame& loop, const Scope& scope) {
  supply(loop.header, true);
  close_scope(scope);
  advance(loop.induction);
  advance(loop.fuel);
  jump(loop.header);
}

// What the loop carries would be a dead cycle unless something after it used it.
void BodyBuilder::close_loop(const LoopFrame& loop, size_t available) {
  enter(loop.exit);
  pool_.truncate(available);
  if (random_.one_in(3)) offer(loop.induction.phi);
  offer_phis(loop.header);
}

// On each trip, every value takes the place of the next of its type: cycles of moves, maybe with no register to spare.
void BodyBuilder::rotate_in_loop(std::span<Value*> values) {
  const JoinLabel header = label(), exit = label();
  for (Value*& v : values) v = pool_.mark(header.block->add(Op::Phi, v->type, {v}), trait::unknown);
  for (size_t i = 0; i < values.size(); ++i) {
    size_t next = (i + 1) % values.size();
    while (values[next]->type != values[i]->type) next = (next + 1) % values.size();
    values[i]->add_arg(values[next]);
  }
  Value* trips = word(random_.between(2, 3));
  const Counter fuel = start_counter(header, trips, Stem::Sub, word(1));
  jump(header);
  enter_loop(header);
  Value* left = advance(fuel);
  branch(binary(Stem::Less, word(0), left), header, exit);
  enter(exit);
}

// A cycle of nodes that is entered at two of them. Each passes on the same variables, and what is left of the fuel.
void BodyBuilder::tangle_statement(uint32_t room) {
  constexpr uint32_t max_nodes = 4, steps = 6;
  if (max_repetitions / repetitions_ < steps) return branch_statement(room);
  const uint32_t end = nested_end(room);
  const uint32_t count = random_.between(2, std::min(max_nodes, 2 + room / 40));
  std::array<JoinLabel, max_nodes> nodes;
  std::array<Value*, max_nodes> fuel{};
  JoinLabel exit = label();
  declare_phis(exit, random_.between(1, 2), true);
  for (uint32_t i = 0; i < count; ++i) {
    nodes[i] = label();
    for (Value* phi : exit.phis()) pool_.mark(add_phi(nodes[i], phi->type), pool_.traits(phi));
    fuel[i] = nodes[i].block->add(Op::Phi, types::int_);
  }
  const auto prepare = [&](uint32_t node, Value* left) {
    supply(nodes[node]);
    fuel[node]->add_arg(left);
  };

  Value* entry_test = random_.one_in(4) ? settled_condition() : condition();
  Value* initial = word(random_.between(2, steps));
  prepare(0, initial);
  prepare(1, initial);
  branch(entry_test, nodes[0], nodes[1]);

  const LoopFrame* outer = std::exchange(loop_, nullptr);
  const uint32_t repetitions = std::exchange(repetitions_, repetitions_ * steps);
  ++depth_;
  for (uint32_t i = 0; i < count; ++i) {
    enter_loop(nodes[i]);
    const Scope scope = open_scope();
    offer_phis(nodes[i]);
    statements(value_count() + 1 + (end - std::min(end, value_count())) / (count - i));
    const uint32_t next = (i + 1) % count, other = random_.below(count);
    Value* left = binary(Stem::Sub, fuel[i], word(1));
    Value* test = other != next ? condition() : nullptr;
    prepare(next, left);
    if (test != nullptr) prepare(other, left);
    supply(exit);
    close_scope(scope);
    const JoinLabel onward = test != nullptr ? label() : nodes[next];
    branch(binary(Stem::Less, word(0), left), onward, exit);
    if (test == nullptr) continue;
    enter(onward);
    branch(test, nodes[next], nodes[other]);
  }
  --depth_;
  repetitions_ = repetitions;
  loop_ = outer;
  enter(exit);
  offer_phis(exit);
}

}  // namespace assay
