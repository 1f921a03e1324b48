// Finds or makes a value of a wanted type, and conditions to branch on.
#include <limits>

#include "fuzz/gen/body_builder.h"

namespace assay {
namespace {

bool holds_number(const Value* v) { return is_number(v->type); }

}  // namespace

Value* BodyBuilder::subject() {
  if (Value* v = pool_.pick_if(random_, holds_number)) return v;
  return variable(draft_.palette.scalar(random_));
}

Value* BodyBuilder::integer_subject() {
  if (Value* v = pool_.pick_if(random_, [](const Value* v) { return v->type->is_integer(); })) return v;
  return variable(draft_.palette.integer(random_));
}

Value* BodyBuilder::variable(Type type) {
  if (Value* v = pool_.pick(random_, sort_of(type))) return v;
  Value* other = random_.one_in(5) ? nullptr : pool_.pick_if(random_, holds_number);
  if (other != nullptr) return pool_.use(offer(convert(other, type), trait::inexact));
  return pool_.use(offer(load(address(draft_.writable_global(type))), trait::unknown));
}

Value* BodyBuilder::variable_or_constant(Type type) {
  return random_.percent(draft_.profile.constant_share) ? random_constant(type) : variable(type);
}

Value* BodyBuilder::random_constant(Type type) {
  if (type->is_bool()) return constant(type, random_.below(2));
  if (type->is_float()) return constant(type, boundary_float(random_, portable_bits(type)));
  if (type->is_word_sized() && random_.one_in(8)) return resize(random_constant(types::int64), type);
  return constant(type, draft_.constants.next(random_, portable_bits(type)));
}

Value* BodyBuilder::operand(Type type, Traits forbidden) {
  if (is_number(type)) {
    if (random_.one_in(8)) return random_constant(type);
    Value* v = variable(type);
    return v->type == type || random_.one_in(2) ? v : add(Op::Copy, type, {v});
  }
  if (!random_.one_in(6)) {
    if (Value* v = pool_.pick(random_, type, forbidden)) return v;
  }
  return type->is_pointer() ? fresh_pointer(type, forbidden) : make_aggregate(type);
}

Value* BodyBuilder::fresh_pointer(Type type, Traits forbidden) {
  if ((forbidden & trait::maybe_nil) == 0 && random_.one_in(6)) {
    return pool_.mark(function().constant(Op::ConstNil, type), trait::maybe_nil | trait::doubtful);
  }
  if ((forbidden & trait::on_stack) == 0 && !locals_.empty()) {
    const Symbol* local = random_.among(locals_);
    if (local->type == type->element) return pool_.mark(address(local), trait::on_stack);
  }
  return address(draft_.writable_global(type->element));
}

// Between any two of bool and the number types, keeping as much as it cheaply can.
Value* BodyBuilder::convert(Value* x, Type type) {
  const Type from = x->type;
  if (from == type) return x;
  if (type->is_bool()) return comparison(x);
  if (from->is_bool()) return convert(add(Op::CvtBoolToUint8, types::uint8, {x}), type);
  if (from->is_integer() && type->is_integer()) return resize(x, type);
  const bool to_narrow = type == types::float32;
  if (from->is_float() && type->is_float()) return add(to_narrow ? Op::Cvt64Fto32F : Op::Cvt32Fto64F, type, {x});
  if (from->is_float()) {
    const bool narrow = from == types::float32;
    return resize(add(narrow ? Op::Cast32Fto32 : Op::Cast64Fto64, narrow ? types::uint32 : types::uint64, {exact(x)}),
                  type);
  }
  if (sort_of(from) == Sort::Int64) return add(to_narrow ? Op::Cvt64to32F : Op::Cvt64to64F, type, {x});
  Value* wide = sort_of(from) == Sort::Int32 ? x : resize(x, types::int32);
  return add(to_narrow ? Op::Cvt32to32F : Op::Cvt32to64F, type, {wide});
}

// The float, with a constant in place of any NaN whose bits are unspecified.
Value* BodyBuilder::exact(Value* x) {
  if ((pool_.traits(x) & trait::inexact) == 0) return x;
  const double stand_in = random_.among({std::numeric_limits<double>::quiet_NaN(), -1.5});
  return add(Op::CondSelect, x->type,
             {x, constant(x->type, float_bits(stand_in, portable_bits(x->type))), binary(Stem::Eq, x, x)});
}

Value* BodyBuilder::comparison(Value* x) {
  if (x->type->is_bool()) return x;
  const ScalarOp* op = random_.among(catalog_.taking(sort_of(x->type), Family::Compare));
  Value* y = random_.one_in(5) ? constant(x->type, 0) : variable_or_constant(x->type);
  if (y == x && !random_.one_in(8)) y = random_constant(x->type);
  if (random_.one_in(3)) std::swap(x, y);
  return add(op->op, types::bool_, {x, y});
}

Value* BodyBuilder::condition() {
  Value* x = subject();
  if (x->type->is_bool()) return random_.one_in(8) ? add(Op::Not, types::bool_, {x}) : x;
  Value* result = x->type->is_integer() && random_.one_in(4) ? comparison_idiom(x) : comparison(x);
  return pool_.use(offer(result));
}

// It is the same on every run, but only reasoning about ranges can tell.
Value* BodyBuilder::settled_condition() {
  Value* small = with_constant(Stem::Add, with_constant(Stem::And, integer_subject(), 15), 3);
  return with_constant(Stem::Less, small, random_.among({2, 20}));
}

// It holds on few runs, though more than none: inputs are often the function's own constants.
Value* BodyBuilder::rare_condition() {
  Value* x = integer_subject();
  return binary(Stem::Eq, x, constant(x->type, random_.between(2, 120)));
}

}  // namespace assay
