// Tells harmless and cheap values from the rest.
#include "backend/passes/speculation.h"

#include "backend/lang/value_facts.h"
#include "backend/passes/integer_ops.h"

namespace assay {
namespace {

constexpr size_t max_speculated_values = 24;

// Arithmetic on a pointer is left out because the branch may be its nil check, and a collector must never see the sum.
std::optional<int> cost_of(const Value* v, unsigned word_size) {
  switch (v->op) {
    case Op::ConstBool:
    case Op::ConstNil:
    case Op::Copy:
    case Op::CvtBoolToUint8: return 0;
    case Op::Not:
    case Op::AndB:
    case Op::OrB:
    case Op::EqB:
    case Op::NeqB:
    case Op::EqPtr:
    case Op::NeqPtr:
    case Op::IsNonNil: return 1;
    case Op::CondSelect: return v->type->is_scalar() && !v->type->is_float() ? std::optional(1) : std::nullopt;
    default: break;
  }
  const IntegerOp family = family_of(v);
  if (family == IntegerOp::Const || family == IntegerOp::Trunc) return 0;
  const bool is_slow = is_division(family) || (family >= IntegerOp::Ctz && family <= IntegerOp::PopCount);
  if (family == IntegerOp::None || is_slow || v->type->is_pointer() || !meets_precondition_anywhere(v)) {
    return std::nullopt;
  }
  const int words = v->arg(0)->type->size(word_size) > word_size ? 3 : 1;
  return words * (family == IntegerOp::Mul || (is_shift(family) && v->aux_int == 0) ? 2 : 1);
}

}  // namespace

bool meets_precondition_anywhere(const Value* v) {
  const Function& f = *v->block->function;
  if (!f.info(v).has_precondition) return true;
  const IntegerOp family = family_of(v);
  if (is_shift(family)) return v->aux_int == 0 || constant_shift(v, 8 * v->type->size(f.word_size())) >= 0;
  if (is_division(family)) return is_integer_constant(v->arg(1)) && v->arg(1)->aux_int != 0 && v->arg(1)->aux_int != -1;
  if (v->op == Op::IsInBounds || v->op == Op::IsSliceInBounds) return is_non_negative(v->arg(1));
  return v->op == Op::Addr && v->arg(0)->op == Op::SB;
}

std::optional<int> speculation_cost(const Block* b, int limit) {
  if (b->values.size() > max_speculated_values) return std::nullopt;
  int sum = 0;
  for (const Value* v : b->values) {
    const std::optional<int> cost = cost_of(v, b->function->word_size());
    if (!cost || sum + *cost > limit) return std::nullopt;
    sum += *cost;
  }
  return sum;
}

}  // namespace assay
