// Expressions that programmers write and optimisers look for, with the near misses that they must not mistake for them.
#include "fuzz/gen/body_builder.h"

namespace assay {

using enum Stem;

void BodyBuilder::idiom_statement() {
  Value* x = subject();
  if (x->type->is_float()) {
    offer(float_idiom(x), trait::inexact);
    return;
  }
  if (x->type->is_bool()) x = convert(x, draft_.palette.integer(random_));
  if (random_.one_in(25)) return carry_chain(x);
  constexpr std::array idioms = {&BodyBuilder::shift_idiom,    &BodyBuilder::bit_idiom,
                                 &BodyBuilder::algebra_idiom,  &BodyBuilder::comparison_idiom,
                                 &BodyBuilder::division_idiom, &BodyBuilder::width_idiom};
  offer(maybe_widen((this->*random_.among(idioms))(x)));
}

// A target may drop the extension of a value that it computed, or loaded, in a register's low bits.
Value* BodyBuilder::maybe_widen(Value* x) {
  if (!x->type->is_integer() || x->type->size.wide == 8 || !random_.one_in(5)) return x;
  const int64_t size = std::min<int64_t>(8, x->type->size.wide << random_.between(1, 3));
  const Type wide = types::integer(size, random_.one_in(2));
  // Sometimes against the sign of its type, which is how a spill of it would be reloaded.
  const Type narrow = types::integer(x->type->size.wide, x->type->is_signed() != random_.one_in(3));
  return add(catalog_.resize(narrow, wide), wide, {random_.one_in(3) ? offer(x) : x});
}

Value* BodyBuilder::shift_idiom(Value* x) {
  const Type type = x->type;
  const int64_t bits = 8 * type->size(random_.one_in(2) ? 4 : 8);
  const int64_t c = random_.one_in(3) ? 8 * random_.below(bits / 8) : random_.below(bits);
  const auto any_shift = [&] { return static_cast<Shift>(random_.below(3)); };
  const Stem join = random_.among({Or, Or, Xor, Add});
  switch (random_.below(7)) {
    case 0: {  // A rotation by a constant, or the halves of a double shift.
      Value* high = shift(Shift::Left, x, c);
      Value* y = random_.one_in(4) ? variable(type) : x;
      return binary(join, high, shift(Shift::RightUnsigned, y, bits - c + (random_.one_in(8) ? 1 : 0)));
    }
    case 1: {  // A rotation by a variable.
      Value* count = integer_subject();
      Value* mask = constant(count->type, bits - 1);
      const bool left = random_.one_in(2);
      Value* forward = random_.one_in(3) ? count : binary(And, count, mask);
      Value* back =
          random_.one_in(2) ? binary(Sub, constant(count->type, bits), forward) : binary(And, unary(Neg, count), mask);
      Value* high = shift(Shift::Left, x, left ? forward : back);
      return binary(join, high, shift(Shift::RightUnsigned, x, left ? back : forward));
    }
    case 2: {  // A bit field.
      Value* moved = shift(any_shift(), x, c);
      return binary(And, moved, constant(type, low_mask(random_.between(1, bits))));
    }
    case 3: {
      Value* field = binary(And, x, random_constant(type));
      return shift(any_shift(), field, c);
    }
    case 4: {  // A scaled operand.
      Value* scaled = shift(Shift::Left, x, random_.between(1, 4));
      Value* sum = binary(Add, variable(type), scaled);
      return random_.one_in(2) ? sum : binary(Add, sum, random_constant(type));
    }
    default:  // Shifts of shifts, by equal counts, counts that fill the width, and counts whose sum wraps.
      for (uint32_t shifts = random_.between(2, 3); shifts != 0; --shifts) {
        const int64_t count = random_.among<int64_t>({c, c, bits - c, bits - 1, random_.below(bits), -c});
        x = shift(any_shift(), x, count);
      }
      return x;
  }
}

Value* BodyBuilder::bit_idiom(Value* x) {
  const Type type = x->type;
  const Stem logic = random_.among({And, Or, Xor});
  switch (random_.below(6)) {
    case 0: {  // Sets, clears or flips a bit.
      Value* one = constant(type, 1);
      Value* bit = shift(Shift::Left, one, shift_count(type, random_.among({types::uint64, type})));
      return binary(logic, x, logic == And ? unary(Com, bit) : bit);
    }
    case 1: {  // The lowest set bit.
      Value* other = random_.one_in(2) ? unary(Neg, x) : binary(Add, x, constant(type, -1));
      return binary(logic, x, other);
    }
    case 2: {
      Value* complement = unary(Com, x);
      Value* y = variable(type);
      return binary(logic, random_.one_in(2) ? unary(Com, y) : y, complement);
    }
    case 3: return unary(Com, binary(logic, x, variable(type)));
    case 4: {  // Merges two values under a mask.
      Value* mask = variable_or_constant(type);
      Value* kept = binary(And, x, mask);
      Value* y = variable(type);
      return binary(Or, kept, binary(And, y, unary(Com, mask)));
    }
    default: {  // The absolute value.
      Value* sign = shift(Shift::Right, x, 8 * type->size.wide - 1);
      return binary(Sub, binary(Xor, x, sign), sign);
    }
  }
}

// A small tree over two or three ops and very few leaves, in which terms cancel, combine and distribute.
Value* BodyBuilder::algebra_idiom(Value* x) {
  constexpr std::array<Stem, 3> groups[] = {{Add, Sub, Add}, {Add, Sub, Mul}, {Add, Sub, Neg}, {Mul, Neg, Sub},
                                            {Add, Com, Neg}, {And, Or, Xor},  {And, Or, Com},  {Xor, Xor, Com},
                                            {Mul, Mul, Add}, {And, And, And}, {Or, Or, Or}};
  const std::array<Stem, 3> stems = random_.among(groups);
  std::array<Value*, 3> leaves = {x};
  const auto leaf = [&] {
    if (random_.percent(draft_.profile.constant_share / 2)) return random_constant(x->type);
    Value*& chosen = leaves[random_.below(leaves.size())];
    if (chosen == nullptr) chosen = variable_or_constant(x->type);
    return chosen;
  };
  Value* tree = x;
  for (uint32_t ops = random_.between(2, 3); ops != 0; --ops) {
    const Stem stem = random_.among(stems);
    if (stem == Neg || stem == Com) {
      tree = unary(stem, tree);
      continue;
    }
    Value* other = leaf();
    if (tree != x && random_.one_in(3)) {
      const Stem inner = random_.among(stems);
      other = inner == Neg || inner == Com ? unary(inner, other) : binary(inner, other, leaf());
    }
    tree = random_.one_in(2) ? binary(stem, tree, other) : binary(stem, other, tree);
  }
  return tree;
}

Value* BodyBuilder::comparison_idiom(Value* x) {
  const Type type = x->type;
  const auto compare = [&](Value* left, Value* right) {
    if (random_.one_in(3)) std::swap(left, right);
    return binary(random_.among({Eq, Neq, Less, Leq, LessU, LeqU}), left, right);
  };
  const auto small = [&] { return constant(type, random_.among({0, 0, 0, 0, 1, -1})); };
  switch (random_.below(7)) {
    case 0: {  // A range check.
      const bool is_signed = random_.one_in(2), inside = random_.one_in(2);
      const auto order = [&] { return is_signed ? random_.among({Less, Leq}) : random_.among({LessU, LeqU}); };
      Value* low = random_constant(type);
      Value* high =
          random_.one_in(2) ? random_constant(type) : constant(type, wrapping_add(low->aux_int, random_.below(200)));
      Value* first = inside ? binary(order(), low, x) : binary(order(), x, low);
      Value* second = inside ? binary(order(), x, high) : binary(order(), high, x);
      return binary(inside ? And : Or, first, second);
    }
    case 1: {  // An overflow check.
      Value* y = random_.one_in(2) ? constant(type, random_.among({1, 1, -1, 2})) : variable_or_constant(type);
      return compare(x, binary(random_.among({Add, Add, Sub}), x, y));
    }
    case 2: {  // A bit test.
      Value* bit = constant(type, static_cast<int64_t>(uint64_t{1} << random_.below(portable_bits(type))));
      if (random_.one_in(2)) {
        Value* one = constant(type, 1);
        bit = shift(Shift::Left, one, shift_count(type, types::uint64));
      }
      Value* tested = binary(And, x, bit);
      Value* expected = random_.one_in(4) ? bit : constant(type, 0);
      return binary(random_.among({Eq, Neq}), tested, expected);
    }
    case 3: {  // The flags of an arithmetic op.
      Value* y = variable_or_constant(type);
      Value* result = binary(random_.among({Add, Sub, Sub, And, Or, Xor}), x, y);
      return compare(result, small());
    }
    case 4: {
      Value* changed = unary(random_.among({Neg, Com}), x);
      return compare(changed, variable_or_constant(type));
    }
    case 5: {  // A value whose range is known, against a constant.
      Value* limited =
          random_.one_in(2) ? width_idiom(x) : shift(Shift::RightUnsigned, x, random_.below(portable_bits(type)));
      return compare(limited, random_constant(limited->type));
    }
    default: {
      Value* y = random_constant(type);
      Value* result = binary(random_.among({Add, Sub, And, Or, Xor}), x, y);
      return compare(result, random_constant(type));
    }
  }
}

Value* BodyBuilder::division_idiom(Value* x) {
  const Type type = x->type;
  const int64_t power = static_cast<int64_t>(uint64_t{1} << random_.below(random_.one_in(2) ? 5 : portable_bits(type)));
  Value* divisor = random_.one_in(3) ? constant(type, power) : non_zero(variable_or_constant(type), true);
  const bool is_signed = random_.one_in(2);
  if (random_.one_in(6)) x = shift(Shift::RightUnsigned, x, 1);
  Value* result = binary(random_.one_in(2) ? (is_signed ? Div : DivU) : (is_signed ? Mod : ModU), x, divisor);
  switch (random_.below(5)) {
    case 0: return with_constant(random_.among({Eq, Neq}), result, 0);
    case 1: return binary(Add, result, binary(is_signed ? Mod : ModU, x, divisor));
    case 2: return unary(Neg, result);
    default: return result;
  }
}

// To another width and back, perhaps with an op in between.
Value* BodyBuilder::width_idiom(Value* x) {
  Value* other = resize(x, random_.among(integer_types));
  if (random_.one_in(3)) {
    Value* y = variable_or_constant(other->type);
    other = binary(random_.among({Add, Mul, And, Or}), other, y);
  } else if (random_.one_in(3)) {
    const int64_t count = 8 * random_.below(other->type->size.wide);
    other = shift(static_cast<Shift>(random_.below(3)), other, count);
  }
  Value* result = resize(other, random_.one_in(2) ? x->type : random_.among(integer_types));
  return result != x ? result : unary(Com, x);
}

Value* BodyBuilder::float_idiom(Value* x) {
  const Type type = x->type;
  switch (random_.below(5)) {
    case 0: {  // What Go would fuse.
      Value* product = binary(Mul, x, variable_or_constant(type));
      Value* addend = variable_or_constant(type);
      if (random_.one_in(2)) std::swap(product, addend);
      return binary(random_.among({Add, Sub}), product, addend);
    }
    case 1: {  // An op that would do nothing, but for signed zeros and NaNs.
      Value* y = constant(type, float_bits(random_.among({0.0, 0.0, -0.0, 1.0, -1.0, 2.0, 0.25}), portable_bits(type)));
      if (random_.one_in(2)) std::swap(x, y);
      return binary(random_.among({Add, Sub, Mul, Div}), x, y);
    }
    case 2: return add(Op::Not, types::bool_, {comparison(x)});
    case 3: {  // A float32 function, by way of float64.
      Value* wide = convert(x, types::float64);
      const Op function = random_.among({Op::Sqrt, Op::Abs, Op::Neg64F, Op::Floor, Op::Trunc, Op::Round64F});
      return convert(add(function, types::float64, {wide}), types::float32);
    }
    default: {
      Value* negated = unary(Neg, x);
      Value* y = variable_or_constant(type);
      if (random_.one_in(2)) y = unary(Neg, y);
      return binary(random_.among({Add, Sub, Mul, Div, Less, Eq}), y, negated);
    }
  }
}

// Arithmetic on numbers of several words, in which a carry wants to stay in the flags.
void BodyBuilder::carry_chain(Value* x) {
  const Type pair = types().tuple_of(types::uint64, types::uint64);
  const Op op = random_.among({Op::Add64carry, Op::Sub64borrow});
  Value* carry = constant(types::uint64, random_.one_in(4) ? 1 : 0);
  x = resize(x, types::uint64);
  for (uint32_t words = random_.between(2, 3); words != 0; --words) {
    Value* step = add(op, pair, {x, variable_or_constant(types::uint64), carry});
    carry = add(Op::Select1, types::uint64, {step});
    x = variable(types::uint64);
    offer(add(Op::Select0, types::uint64, {step}));
  }
  offer(carry);
}

}  // namespace assay
