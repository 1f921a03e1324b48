// Draws scalar ops from the catalog, and establishes their preconditions.
#include <cmath>

#include "fuzz/gen/body_builder.h"

namespace assay {
namespace {

bool is_integer_constant(const Value* v) { return v->arg_count() == 0 && v->aux == nullptr && v->type->is_integer(); }

}  // namespace

void BodyBuilder::scalar_statement() {
  Value* x = subject();
  // Now and then leave the palette, so that any two sorts can meet.
  if (random_.one_in(60)) x = convert(x, random_.among(integer_types));
  const ScalarOp& op = choose_op(x);
  const std::span<const Type> parameters = op.parameters;

  std::array<Value*, ScalarOp::max_arguments> args{x};
  for (size_t i = 1; i < parameters.size(); ++i) {
    const Type type = parameters[i] == nullptr ? draft_.palette.integer(random_)
                      : sort_of(parameters[i]) == sort_of(x->type) && op.family != Family::Shift ? x->type
                                                                                                 : parameters[i];
    if (op.family == Family::Shift) {
      args[i] = shift_count(x->type, type);
    } else if (x->arg_count() != 0 && x->op != Op::Phi && x->arg(0)->type == type && random_.one_in(8)) {
      args[i] = x->args().back()->type == type && random_.one_in(2) ? x->args().back() : x->arg(0);
      pool_.mark(args[i], type->is_float() && args[i]->arg_count() != 0 ? trait::inexact : 0);
    } else {
      args[i] = variable_or_constant(type);
      if (args[i] == x && !random_.one_in(6)) args[i] = random_constant(type);
    }
  }
  if (parameters.size() > 1 && sort_of(args[1]->type) == sort_of(x->type) &&
      random_.one_in(op.family == Family::Shift ? 12 : 3)) {
    std::swap(args[0], args[1]);
  }
  if (random_.one_in(25)) args[0] = random_constant(args[0]->type);
  offer_results(compute(op, std::span(args).first(parameters.size()), op.has_flag && random_.one_in(4), false));
}

const ScalarOp& BodyBuilder::choose_op(const Value* x) {
  const Sort sort = sort_of(x->type);
  // Many rules are about an op applied twice.
  const ScalarOp* again = catalog_.find(x->op);
  if (again != nullptr && again->parameters[0] != nullptr && sort_of(again->parameters[0]) == sort &&
      random_.one_in(8)) {
    return *again;
  }
  for (;;) {
    const auto family = static_cast<Family>(random_.weighted(families_));
    const std::span<const ScalarOp* const> ops = catalog_.taking(sort, family);
    if (ops.empty()) continue;
    const ScalarOp* op = random_.among(ops);
    // A shift by a constant has a 64-bit count in Go's SSA, and so in most rules.
    if (family == Family::Shift && random_.one_in(2)) {
      op = catalog_.find(catalog_.shift(static_cast<Shift>(random_.below(3)), x->type, types::uint64));
    }
    return *op;
  }
}

Value* BodyBuilder::shift_count(Type shifted, Type type) {
  const int64_t bits = 8 * shifted->size(random_.one_in(2) ? 4 : 8);
  switch (random_.below(12)) {
    case 0: return random_constant(type);
    case 1: return constant(type, random_.among<int64_t>({0, 1, bits - 1, bits - 1, bits, bits + 1, -1, 2 * bits}));
    case 2: return constant(type, 8 * random_.below(bits / 8 + 1));
    case 3: return variable(type);
    case 4: {
      Value* count = variable(type);
      if (count->type->is_signed() && take_risk()) check(binary(Stem::Leq, constant(type, 0), count), PanicKind::Shift);
      return count;
    }
    case 5:
    case 6: {
      Value* count = variable(type);
      return binary(Stem::And, count, constant(type, random_.among<int64_t>({bits - 1, bits - 1, 2 * bits - 1, 7})));
    }
    default: return constant(type, random_.below(bits));
  }
}

Value* BodyBuilder::compute(const ScalarOp& op, std::span<Value*> args, bool flag, bool verbatim) {
  for (const Guard& needed : op.guards) {
    Value* x = args[needed.argument];
    if (verbatim && needed.kind == Guard::Kind::NonZero && !is_integer_constant(x) && size_ < 400 &&
        random_.one_in(2)) {
      check(with_constant(Stem::Neq, x, 0), PanicKind::Divide);
    } else {
      guard(op, needed, args, flag);
    }
  }
  const auto result_type = [&](Type type) { return sort_of(type) == sort_of(args[0]->type) ? args[0]->type : type; };
  Type type = result_type(op.results[0]);
  if (op.family == Family::Convert && type->is_integer() && !type->is_word_sized() && random_.one_in(3)) {
    type = types::integer(type->size.wide, !type->is_signed());
  }
  if (op.results.size() == 2) type = types().tuple_of(type, result_type(op.results[1]));

  Value* v = add(op.op, type, {}, flag ? 1 : 0);
  bool from_floats = false;
  for (Value* arg : args) {
    v->add_arg(arg);
    from_floats |= arg->type->is_float();
  }
  return pool_.mark(v, from_floats ? trait::inexact : 0);
}

void BodyBuilder::offer_results(Value* v) {
  const Type type = v->type;
  if (!type->is_tuple()) {
    offer(v);
    return;
  }
  const uint32_t wanted = random_.among({1, 2, 3, 3});
  if ((wanted & 1) != 0) offer(member(v, 0), trait::inexact);
  if ((wanted & 2) != 0) offer(member(v, 1), trait::inexact);
}

Value* BodyBuilder::member(Value* pair, int64_t index) {
  const Type type = pair->type->fields[index].type;
  if (random_.one_in(8)) return add(Op::SelectN, type, {pair}, index);
  return add(index == 0 ? Op::Select0 : Op::Select1, type, {pair});
}

void BodyBuilder::guard(const ScalarOp& op, const Guard& guard, std::span<Value*> args, bool flag) {
  Value*& x = args[guard.argument];
  const Type type = x->type;
  const auto limit_to = [&](int64_t mask) {
    x = is_integer_constant(x) ? constant(type, x->aux_int & mask) : with_constant(Stem::And, x, mask);
  };
  switch (guard.kind) {
    case Guard::Kind::NonZero: x = non_zero(x, op.family == Family::Multiplicative); break;
    case Guard::Kind::NonNegative:
      if (is_integer_constant(x) || random_.one_in(2))
        return limit_to(low_mask(random_.between(1, portable_bits(type) - 1)));
      x = shift(Shift::RightUnsigned, x, 1);
      break;
    case Guard::Kind::AtMostOne: return limit_to(1);
    case Guard::Kind::AtLeastNext: x = binary(Stem::Or, x, args[guard.argument + 1]); break;
    case Guard::Kind::ShiftBound:
      if (flag) limit_to(portable_bits(args[0]->type) - 1);
      break;
    case Guard::Kind::NotMinusOne:
      if (!flag || (is_integer_constant(x) && x->aux_int != -1)) break;
      x = shift(Shift::RightUnsigned, x, 1);
      x = with_constant(Stem::Or, x, 1);
      break;
    case Guard::Kind::FitsResult: x = in_range(x, op.results[0]); break;
    case Guard::Kind::ExactBits: x = exact(x); break;
  }
}

Value* BodyBuilder::non_zero(Value* x, bool divisor) {
  const Type type = x->type;
  if (is_integer_constant(x)) return x->aux_int != 0 ? x : constant(type, random_.between(1, 10));
  const bool risky = divisor && take_risk();
  if (!risky && random_.one_in(3)) {
    Value* is_zero = with_constant(Stem::Eq, x, 0);
    x = choose(is_zero, constant(type, random_.among({1, -1, 3})), x);
  } else if (!risky) {
    x = binary(Stem::Or, x, constant(type, int64_t{1} << (random_.one_in(2) ? 0 : random_.below(portable_bits(type)))));
  }
  if (risky || (divisor && random_.one_in(4))) check(with_constant(Stem::Neq, x, 0), PanicKind::Divide);
  return x;
}

// The float if it converts to that integer type, and otherwise a constant that does.
Value* BodyBuilder::in_range(Value* x, Type integer) {
  const auto number = [&](double value) { return constant(x->type, float_bits(value, portable_bits(x->type))); };
  const double end = std::ldexp(1.0, static_cast<int>(portable_bits(integer)) - (integer->is_signed() ? 1 : 0));
  Value* above = integer->is_signed() ? binary(Stem::Leq, number(-end), x) : binary(Stem::Less, number(-1), x);
  Value* fits = binary(Stem::And, above, binary(Stem::Less, x, number(end)));
  return choose(fits, x, number(random_.among({1.5, end / 2, end * 0.75})));
}

void BodyBuilder::select_statement() {
  Value* x = random_.one_in(4) ? pool_.pick_if(random_, [](const Value*) { return true; }) : nullptr;
  select_from(x != nullptr ? x : subject());
}

void BodyBuilder::select_from(Value* x) {
  Value* y = operand(x->type, 0);
  if (random_.one_in(12)) {
    Value* pair = add(Op::MakeTuple, types().tuple_of(x->type, y->type), {x, y});
    offer(member(pair, 0), pool_.traits(x));
    offer(member(pair, 1), pool_.traits(y));
    return;
  }
  if (random_.one_in(2)) std::swap(x, y);
  offer(choose(condition(), x, y), pool_.traits(x) | pool_.traits(y));
}

// Whatever guarded the first computation dominates the second, and an address that was loaded from is still valid.
void BodyBuilder::repeat_statement() {
  if (pool_.size() == 0) return scalar_statement();
  Value* old = pool_[random_.below(pool_.size())];
  if (old->op == Op::Load) {
    offer(add(Op::Load, old->type, {old->arg(0), memory()}), trait::unknown);
    return;
  }
  if (catalog_.find(old->op) == nullptr) return scalar_statement();
  Value* v = add(old->op, old->type, {}, old->aux_int);
  const bool swap = function().info(old).commutative && random_.one_in(2);
  for (size_t i = 0; i < old->arg_count(); ++i) v->add_arg(old->arg(swap && i < 2 ? 1 - i : i));
  offer(v, pool_.traits(old));
}

}  // namespace assay
