// Flattens and rebuilds sums.
#include "oracle/smt/linear.h"

#include "backend/lang/term_arithmetic.h"

namespace assay {

LinearSum& LinearSum::add(Term term, uint64_t coefficient) {
  const TermNode node = logic_[term];
  const uint64_t mask = low_bits(width_);
  const Term x = node.operand_storage[0], y = node.operand_storage[1];
  if (node.kind == TermKind::Constant) {
    constant_ = (constant_ + coefficient * node.immediate) & mask;
    return *this;
  }
  if (steps_left_ != 0) {
    --steps_left_;
    switch (node.kind) {
      case TermKind::Add: return add(x, coefficient).add(y, coefficient);
      case TermKind::Subtract: return add(x, coefficient).add(y, -coefficient);
      case TermKind::Negate: return add(x, -coefficient);
      case TermKind::Not: return add(x, -coefficient).add(logic_.constant(width_, 1), -coefficient);
      case TermKind::Multiply:
        if (logic_.is_constant(y)) return add(x, coefficient * logic_[y].immediate);
        break;
      case TermKind::ShiftLeft:
        if (logic_.is_constant(y) && logic_[y].immediate < 64) return add(x, coefficient << logic_[y].immediate);
        break;
      case TermKind::Extract:
        if (node.immediate == 0) return add(x, coefficient);
        break;
      case TermKind::ZeroExtend:
      case TermKind::SignExtend:
        if (logic_.width(x) >= width_) return add(x, coefficient);
        break;
      default: break;
    }
  }
  const Term low = logic_.fit(term, width_);
  coefficients_[low] = (coefficients_[low] + coefficient) & mask;
  if (coefficients_[low] == 0) coefficients_.erase(low);
  return *this;
}

Term LinearSum::variable_part(bool negated) const {
  Term sum = logic_.constant(width_, 0);
  for (const bool subtracting : {false, true}) {
    for (const auto& [term, own] : coefficients_) {
      const uint64_t coefficient = negated ? -own : own;
      if ((coefficient >> (width_ - 1) & 1) != subtracting) continue;
      const Term scaled =
          logic_.binary(TermKind::Multiply, term, logic_.constant(width_, subtracting ? -coefficient : coefficient));
      sum = subtracting ? logic_.subtract(sum, scaled) : logic_.add(sum, scaled);
    }
  }
  return sum;
}

Term LinearSum::to_term() const { return logic_.add(variable_part(false), constant_); }

// The first coefficient is made positive, so that a - b and b - a share one subtraction.
Term LinearSum::is_zero() const {
  const bool negated = !coefficients_.empty() && (coefficients_.begin()->second >> (width_ - 1) & 1) != 0;
  return logic_.equal(variable_part(negated), negated ? constant_ : -constant_);
}

}  // namespace assay
