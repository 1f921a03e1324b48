// Tests among a few values that lie close together, so that one often decides the next, or misses by one.
#include <bit>

#include "fuzz/gen/body_builder.h"

namespace assay {

using enum Stem;

void BodyBuilder::relations_statement() {
  Value* x = integer_subject();
  if (random_.one_in(2)) x = resize(x, random_.among({types::int8, types::uint8, types::int_}));
  switch (random_.below(7)) {
    case 0: return range_branches(x);
    case 1: return flag_branches(x);
    case 2:
    case 3: return probed_loop(x);
    case 4: return guarded_shift(x);
    default: return guarded_probes(x);
  }
}

// Within three of x, by a difference that no range gives away.
Value* BodyBuilder::near(Value* x) {
  if (random_.one_in(4)) return variable_or_constant(x->type);
  Value* low_bits = with_constant(And, variable(x->type), 3);
  return binary(Xor, x, low_bits);
}

Value* BodyBuilder::related_term(std::span<Value* const> terms) {
  Value* x = random_.among(terms);
  switch (random_.below(16)) {
    case 0:
    case 1:
    case 2:
    case 3: return with_constant(Add, x, random_.among({1, 1, -1, -1, 2, -2}));
    case 4:
    case 5: {
      const Stem stem = random_.among({Sub, Sub, Add, And});
      return binary(stem, x, random_.among(terms));
    }
    case 6: return shift(random_.among({Shift::Right, Shift::RightUnsigned}), x, 1);
    default: return x;
  }
}

Value* BodyBuilder::related_test(std::span<Value* const> terms) {
  const Type type = terms[0]->type;
  Value* x = related_term(terms);
  Value* y = random_.one_in(4) ? constant(type, random_.among({0, 0, 1, -1, 8, 64})) : related_term(terms);
  if (x == y) y = x == terms[0] ? terms[1] : terms[0];
  if (random_.one_in(2)) std::swap(x, y);
  const bool is_signed = type->is_signed() != random_.one_in(6);
  if (random_.one_in(6)) return binary(random_.among({Eq, Neq, Neq}), x, y);
  return binary(is_signed ? random_.among({Less, Leq}) : random_.among({LessU, LeqU}), x, y);
}

// Observes something that the tests around it may have settled.
void BodyBuilder::probe(std::span<Value* const> terms) {
  const Type type = terms[0]->type;
  Value* x = related_term(terms);
  switch (random_.below(9)) {
    case 8: {
      constexpr Op by_size[] = {Op::Ctz8, Op::Ctz16, Op::Ctz32, Op::Ctz64};
      if (type->is_word_sized()) x = resize(x, types::int64);
      return sink(add(by_size[std::countr_zero<uint64_t>(x->type->size.wide)], types::int_, {x}));
    }
    case 0: {
      const Stem stem = random_.among({Div, Mod});
      return sink(binary(stem, x, with_constant(Or, random_.among(terms), 1)));
    }
    case 1: return sink(shift(Shift::Left, constant(type, 1), x));
    case 2:
    case 3: {
      Value* index = resize(x, types::int_);
      Value* length = resize(random_.among(terms), types::int_);
      const JoinLabel valid = label(), after = label();
      branch(binary(Leq, word(0), length), valid, after);
      enter(valid);
      sink(add(random_.among({Op::IsInBounds, Op::IsSliceInBounds}), types::bool_, {index, length}));
      jump(after);
      return enter(after);
    }
    default: return sink(related_test(terms));
  }
}

void BodyBuilder::guarded_probes(Value* x) {
  std::array terms = {x, near(x), near(x)};
  if (random_.one_in(3)) {
    Value* test = binary(random_.among({Less, Leq, LessU}), terms[0], terms[1]);
    terms[2] = choose_by_branch(test, terms[0], terms[1]);
  }
  const JoinLabel join = label();
  for (uint32_t guards = random_.between(1, 3); guards != 0; --guards) {
    const JoinLabel inside = label();
    const bool on_true = random_.one_in(2);
    branch(related_test(terms), on_true ? inside : join, on_true ? join : inside);
    enter(inside);
  }
  for (uint32_t probes = random_.between(1, 3); probes != 0; --probes) probe(terms);
  jump(join);
  enter(join);
}

// The branch bounds the count, or misses by one, and is short enough to tempt a pass to run the shift ahead of it.
void BodyBuilder::guarded_shift(Value* x) {
  Value* count = with_constant(And, variable(types::uint8), 127);
  JoinLabel join = label();
  Value* result = add_phi(join, x->type);
  const JoinLabel side = label();
  result->add_arg(x);
  branch(with_constant(random_.among({LessU, LessU, LeqU}), count, 8 * x->type->size.narrow), side, join);
  enter(side);
  result->add_arg(shift(static_cast<Shift>(random_.below(3)), x, count));
  jump(join);
  enter(join);
  offer(result);
}

// The counter may stand still, wrap, or be tested after its step. Another variable changes only if it has changed.
void BodyBuilder::probed_loop(Value* start) {
  const Type type = start->type;
  if (random_.one_in(3)) start = constant(type, random_.among({0, 0, 1, 126, -127}));
  Value* limit = near(start);
  Value* steady = random_constant(type);
  JoinLabel header = label();
  const JoinLabel exit = label();
  Value* counter = add_phi(header, type);
  Value* fuel = add_phi(header, types::int_);
  Value* carried = add_phi(header, type);
  const std::array terms = {counter, limit, start};
  const auto go_on_if = [&](Value* test) {
    const JoinLabel next = label();
    branch(test, next, exit);
    enter(next);
  };
  const int64_t step = random_.among({1, 1, 1, -1, -1, 2, -2});
  const Stem order = random_.one_in(5)   ? Neq
                     : type->is_signed() ? random_.among({Less, Leq})
                                         : random_.among({LessU, LeqU});
  const auto before_limit = [&](Value* i) { return step > 0 ? binary(order, i, limit) : binary(order, limit, i); };

  if (random_.one_in(2)) go_on_if(before_limit(start));
  counter->add_arg(start);
  fuel->add_arg(word(4));
  carried->add_arg(steady);
  jump(header);
  enter_loop(header);
  Value* next = with_constant(Add, counter, step);
  const uint32_t tested_at = random_.below(3);
  if (tested_at != 0) go_on_if(before_limit(tested_at == 1 ? counter : next));
  probe(terms);
  Value* changed = carried;
  if (random_.one_in(3)) {
    Value* test = binary(random_.one_in(4) ? Eq : Neq, carried, steady);
    changed = choose_by_branch(test, with_constant(Add, carried, 1), carried);
    sink(changed);
  }
  if (tested_at == 0) go_on_if(before_limit(next));
  if (random_.one_in(4)) next = choose_by_branch(related_test(terms), next, counter);
  go_on_if(binary(Less, word(0), fuel));
  counter->add_arg(next);
  fuel->add_arg(with_constant(Sub, fuel, 1));
  carried->add_arg(changed);
  jump(header);
  enter(exit);
}

// Two or three tests of one value against constants, joined by && or ||.
void BodyBuilder::range_branches(Value* x) {
  const int64_t centre = random_.one_in(2) ? 0 : random_constant(x->type)->aux_int;
  JoinLabel join = label();
  Value* result = add_phi(join, types::uint8);
  for (uint32_t tests = random_.between(2, 3); tests != 0; --tests) {
    Value* bound = constant(x->type, wrapping_add(centre, random_.among({-2, -1, 0, 1, 2, 9})));
    const Stem stem = random_.among({Less, Leq, LessU, LeqU, Eq, Neq});
    Value* test = random_.one_in(2) ? binary(stem, x, bound) : binary(stem, bound, x);
    const JoinLabel next = label();
    const bool on_true = random_.one_in(2);
    result->add_arg(constant(types::uint8, random_.one_in(8) ? 3 : 2));
    branch(test, on_true ? next : join, on_true ? join : next);
    enter(next);
  }
  if (random_.one_in(2)) sink(x);
  result->add_arg(constant(types::uint8, 5));
  jump(join);
  enter(join);
  offer(result);
}

// A merge that only branches on a flag, while other phis pass through it, sometimes crossed.
void BodyBuilder::flag_branches(Value* x) {
  const std::array terms = {x, near(x)};
  JoinLabel merge = label(), join = label();
  Value* flag = add_phi(merge, types::bool_);
  const std::array passing = {add_phi(merge, x->type), add_phi(merge, x->type)};
  const std::array results = {add_phi(join, x->type), add_phi(join, x->type)};
  const auto supply_pair = [&](const std::array<Value*, 2>& phis, const std::array<Value*, 2>& values) {
    const size_t first = random_.below(2);
    phis[0]->add_arg(values[first]);
    phis[1]->add_arg(values[1 - first]);
  };
  for (uint32_t edges = random_.between(1, 2); edges != 0; --edges) {
    Value* test = related_test(terms);
    const JoinLabel next = label();
    const bool on_true = random_.one_in(2);
    flag->add_arg(random_.one_in(2) ? test : constant(types::bool_, random_.below(2)));
    supply_pair(passing, terms);
    branch(test, on_true ? merge : next, on_true ? next : merge);
    enter(next);
  }
  flag->add_arg(related_test(terms));
  supply_pair(passing, terms);
  jump(merge);
  enter(merge);

  const JoinLabel side = label();
  const bool on_true = random_.one_in(2);
  supply_pair(results, passing);
  branch(flag, on_true ? join : side, on_true ? side : join);
  enter(side);
  sink(x);
  supply_pair(results, random_.one_in(4) ? passing : terms);
  jump(join);
  enter(join);
  for (Value* result : results) offer(result);
}

}  // namespace assay
