// The encoding of each kind of term for Z3.
#include "oracle/smt/z3_formula.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "backend/lang/term_arithmetic.h"
#include "oracle/smt/z3_check.h"

namespace assay {

using enum TermKind;

std::string z3_version() { return Z3_get_full_version(); }

Z3Context::~Z3Context() {
  if (context_ != nullptr) Z3_del_context(context_);
}

Z3_context Z3Context::renewed() {
  constexpr unsigned uses_of_one_context = 1000;
  if (uses_++ % uses_of_one_context == 0) {
    if (context_ != nullptr) Z3_del_context(context_);
    Z3_config config = Z3_mk_config();
    context_ = Z3_mk_context(config);
    Z3_del_config(config);
    // An interrupted check can raise an error too, and Z3's own handler would end the process.
    Z3_set_error_handler(context_, nullptr);
  }
  return context_;
}

Z3Formula::Z3Formula(Z3Context& context, const TermGraph& graph, std::span<const Term> conjuncts)
    : z3_(context.renewed()), graph_(graph), views_(graph.size()) {
  for (const Term term : graph.reachable(conjuncts)) {
    const TermNode& node = graph[term];
    Views& views = views_[static_cast<size_t>(term)];
    has_floats_ |= is_float_arithmetic(node.kind);
    views.boolean = translate_boolean(node);
    views.floating = translate_float(node);
    if (views.boolean != nullptr || views.floating != nullptr) continue;
    views.bits = translate_bits(node);
    if (node.kind == Input) inputs_[term] = views.bits;
    if (Z3_get_error_code(z3_) != Z3_OK) throw std::logic_error("Z3 refuses the term " + graph.to_string(term));
  }
  for (const Term conjunct : conjuncts) assertions_.push_back(boolean(conjunct));
  solver_ = Z3_mk_solver_for_logic(z3_, Z3_mk_string_symbol(z3_, has_floats_ ? "QF_FPBV" : "QF_BV"));
  Z3_solver_inc_ref(z3_, solver_);
  for (Z3_ast assertion : assertions_) Z3_solver_assert(z3_, solver_, assertion);
}

Z3Formula::~Z3Formula() { Z3_solver_dec_ref(z3_, solver_); }

Decision check_for_model(Z3_context z3, Z3_solver solver, const std::map<Term, Z3_ast>& inputs, const Budget& budget) {
  const Z3_lbool answer = check_within(z3, solver, budget);
  if (answer == Z3_L_FALSE) return {Answer::Unsatisfiable};
  Z3_model model = answer == Z3_L_TRUE ? Z3_solver_get_model(z3, solver) : nullptr;
  if (model == nullptr) return {};
  Decision decision{Answer::Satisfiable};
  Z3_model_inc_ref(z3, model);
  for (const auto& [input, variable] : inputs) {
    Z3_ast value = nullptr;
    if (Z3_model_eval(z3, model, variable, true, &value))
      Z3_get_numeral_uint64(z3, value, &decision.model.values[input]);
  }
  Z3_model_dec_ref(z3, model);
  return decision;
}

Decision Z3Formula::check(const Budget& budget) {
  Decision decision = check_for_model(z3_, solver_, inputs_, budget);
  decision.method = "bit-vectors";
  return decision;
}

Decision Z3Formula::check_in_steps(unsigned steps, double most_seconds) {
  Z3_params parameters = Z3_mk_params(z3_);
  Z3_params_inc_ref(z3_, parameters);
  Z3_params_set_uint(z3_, parameters, Z3_mk_string_symbol(z3_, "rlimit"), steps);
  Z3_solver_set_params(z3_, solver_, parameters);
  Z3_params_dec_ref(z3_, parameters);
  return check(Budget(most_seconds));
}

Decision Z3Formula::check_with_other_bits(Term input, uint64_t value, uint64_t mask, const Budget& budget) {
  const unsigned width = graph_.width(input);
  mask &= low_bits(width);
  Z3_ast masked = Z3_mk_bvand(z3_, bits(input), number(width, mask));
  Z3_ast differs = Z3_mk_not(z3_, Z3_mk_eq(z3_, masked, number(width, value & mask)));
  Z3_solver_push(z3_, solver_);
  Z3_solver_assert(z3_, solver_, differs);
  Decision decision = check(budget);
  Z3_solver_pop(z3_, solver_, 1);
  return decision;
}

void Z3Formula::exclude(Term input, uint64_t value) {
  Z3_solver_assert(z3_, solver_, Z3_mk_not(z3_, Z3_mk_eq(z3_, bits(input), number(graph_.width(input), value))));
}

std::string Z3Formula::to_smtlib() const {
  return Z3_benchmark_to_smtlib_string(z3_, "", has_floats_ ? "QF_BVFP" : "QF_BV", "unknown", "", assertions_.size(),
                                       assertions_.data(), Z3_mk_true(z3_));
}

// SMT-LIB has one NaN, so the bits of a float are a new variable: the only one with that value, unless it is a NaN.
Z3_ast Z3Formula::bits(Term term) {
  Views& views = views_[static_cast<size_t>(term)];
  if (views.bits != nullptr) return views.bits;
  if (views.boolean != nullptr) return views.bits = Z3_mk_ite(z3_, views.boolean, number(1, 1), number(1, 0));
  const unsigned width = graph_.width(term);
  views.bits = Z3_mk_fresh_const(z3_, "float", Z3_mk_bv_sort(z3_, width));
  assertions_.push_back(Z3_mk_eq(z3_, Z3_mk_fpa_to_fp_bv(z3_, views.bits, float_sort(width)), views.floating));
  return views.bits;
}

Z3_ast Z3Formula::boolean(Term term) {
  Views& views = views_[static_cast<size_t>(term)];
  if (views.boolean == nullptr) views.boolean = Z3_mk_eq(z3_, views.bits, number(1, 1));
  return views.boolean;
}

Z3_ast Z3Formula::floating(Term term) {
  Views& views = views_[static_cast<size_t>(term)];
  if (views.floating == nullptr) views.floating = Z3_mk_fpa_to_fp_bv(z3_, views.bits, float_sort(graph_.width(term)));
  return views.floating;
}

Z3_ast Z3Formula::number(unsigned width, uint64_t value) const {
  return Z3_mk_unsigned_int64(z3_, value, Z3_mk_bv_sort(z3_, width));
}

Z3_ast Z3Formula::bit_is_set(Z3_ast x, unsigned index) const {
  return Z3_mk_eq(z3_, Z3_mk_extract(z3_, index, index, x), number(1, 1));
}

Z3_ast Z3Formula::resized(Z3_ast x, unsigned from, unsigned to, bool is_signed) const {
  if (to <= from) return to == from ? x : Z3_mk_extract(z3_, to - 1, 0, x);
  return is_signed ? Z3_mk_sign_ext(z3_, to - from, x) : Z3_mk_zero_ext(z3_, to - from, x);
}

Z3_sort Z3Formula::float_sort(unsigned width) const {
  return width == 32 ? Z3_mk_fpa_sort_32(z3_) : Z3_mk_fpa_sort_64(z3_);
}

// Both counts are as wide as their largest value needs.
Z3_ast Z3Formula::count_zeros(Z3_ast x, unsigned width, bool leading) const {
  Z3_ast count = number(std::bit_width(width), width);
  if (std::has_single_bit(width) && width > 1) {
    // By halves: each bit of the count says whether the half that is looked at first is zero.
    Z3_ast rest = x, found = number(1, 0);
    for (unsigned half = width / 2; half != 0; half /= 2) {
      Z3_ast high = Z3_mk_extract(z3_, 2 * half - 1, half, rest), low = Z3_mk_extract(z3_, half - 1, 0, rest);
      Z3_ast is_empty = Z3_mk_eq(z3_, leading ? high : low, number(half, 0));
      rest = leading ? Z3_mk_ite(z3_, is_empty, low, high) : Z3_mk_ite(z3_, is_empty, high, low);
      found = Z3_mk_concat(z3_, found, Z3_mk_ite(z3_, is_empty, number(1, 1), number(1, 0)));
    }
    return Z3_mk_ite(z3_, bit_is_set(rest, 0), found, count);
  }
  for (unsigned zeros = width; zeros-- > 0;) {
    count =
        Z3_mk_ite(z3_, bit_is_set(x, leading ? width - 1 - zeros : zeros), number(std::bit_width(width), zeros), count);
  }
  return count;
}

// By halves, which is how rules split a count, and how programs compute one.
Z3_ast Z3Formula::count_ones(Z3_ast x, unsigned from, unsigned count) const {
  if (count == 1) return Z3_mk_extract(z3_, from, from, x);
  const auto part = [&](unsigned start, unsigned length) {
    return resized(count_ones(x, start, length), std::bit_width(length), std::bit_width(count), false);
  };
  Z3_ast low = part(from, count / 2);
  return Z3_mk_bvadd(z3_, low, part(from + count / 2, count - count / 2));
}

// Out of range, SMT-LIB's result is an unknown function of the operand. Ours is free.
Z3_ast Z3Formula::float_to_integer(const TermNode& node) {
  const bool is_signed = node.kind == FloatToSigned;
  Z3_sort sort = float_sort(graph_.width(node.operands()[0]));
  Z3_ast x = floating(node.operands()[0]), toward_zero = Z3_mk_fpa_rtz(z3_);
  const double limit = std::ldexp(1.0, node.width - is_signed), least = is_signed ? -limit : 0;
  // Where least - 1 is no float, none lies between it and least.
  const int precision = graph_.width(node.operands()[0]) == 32 ? 24 : 53;
  const bool exact = !is_signed || node.width <= precision;
  Z3_ast floor = Z3_mk_fpa_numeral_double(z3_, exact ? least - 1 : least, sort);
  const std::array in_range{exact ? Z3_mk_fpa_gt(z3_, x, floor) : Z3_mk_fpa_geq(z3_, x, floor),
                            Z3_mk_fpa_lt(z3_, x, Z3_mk_fpa_numeral_double(z3_, limit, sort))};
  return Z3_mk_ite(z3_, Z3_mk_and(z3_, 2, in_range.data()),
                   (is_signed ? Z3_mk_fpa_to_sbv : Z3_mk_fpa_to_ubv)(z3_, toward_zero, x, node.width),
                   Z3_mk_fresh_const(z3_, "conversion", Z3_mk_bv_sort(z3_, node.width)));
}

Z3_ast Z3Formula::translate_boolean(const TermNode& node) {
  if (node.width != 1) return nullptr;
  const auto [x, y, z, unused] = node.operand_storage;
  switch (node.kind) {
    case Not: return Z3_mk_not(z3_, boolean(x));
    case And: return Z3_mk_and(z3_, 2, std::array{boolean(x), boolean(y)}.data());
    case Or: return Z3_mk_or(z3_, 2, std::array{boolean(x), boolean(y)}.data());
    case Xor: return Z3_mk_xor(z3_, boolean(x), boolean(y));
    case Select: return Z3_mk_ite(z3_, boolean(x), boolean(y), boolean(z));
    case Equal: return graph_.width(x) == 1 ? Z3_mk_eq(z3_, boolean(x), boolean(y)) : Z3_mk_eq(z3_, bits(x), bits(y));
    case LessUnsigned: return Z3_mk_bvult(z3_, bits(x), bits(y));
    case LessSigned: return Z3_mk_bvslt(z3_, bits(x), bits(y));
    case FloatEqual:
      return x == y ? Z3_mk_not(z3_, Z3_mk_fpa_is_nan(z3_, floating(x))) : Z3_mk_fpa_eq(z3_, floating(x), floating(y));
    case FloatLess: return Z3_mk_fpa_lt(z3_, floating(x), floating(y));
    case FloatLessEqual: return Z3_mk_fpa_leq(z3_, floating(x), floating(y));
    default: return nullptr;
  }
}

Z3_ast Z3Formula::translate_float(const TermNode& node) {
  if (node.kind < FloatAdd || node.kind > UnsignedToFloat) return nullptr;
  const auto [x, y, z, unused] = node.operand_storage;
  Z3_ast nearest = Z3_mk_fpa_rne(z3_);
  switch (node.kind) {
    case FloatAdd: return Z3_mk_fpa_add(z3_, nearest, floating(x), floating(y));
    case FloatSubtract: return Z3_mk_fpa_sub(z3_, nearest, floating(x), floating(y));
    case FloatMultiply: return Z3_mk_fpa_mul(z3_, nearest, floating(x), floating(y));
    case FloatDivide: return Z3_mk_fpa_div(z3_, nearest, floating(x), floating(y));
    case FloatSquareRoot: return Z3_mk_fpa_sqrt(z3_, nearest, floating(x));
    case FloatFusedMultiplyAdd: return Z3_mk_fpa_fma(z3_, nearest, floating(x), floating(y), floating(z));
    case FloatRoundToIntegral: {
      constexpr std::array modes{Z3_mk_fpa_rne, Z3_mk_fpa_rna, Z3_mk_fpa_rtn, Z3_mk_fpa_rtp, Z3_mk_fpa_rtz};
      return Z3_mk_fpa_round_to_integral(z3_, modes.at(node.immediate)(z3_), floating(x));
    }
    case FloatToFloat: return Z3_mk_fpa_to_fp_float(z3_, nearest, floating(x), float_sort(node.width));
    case SignedToFloat: return Z3_mk_fpa_to_fp_signed(z3_, nearest, bits(x), float_sort(node.width));
    default: return Z3_mk_fpa_to_fp_unsigned(z3_, nearest, bits(x), float_sort(node.width));
  }
}

Z3_ast Z3Formula::translate_bits(const TermNode& node) {
  const unsigned width = node.width;
  if (node.kind == Constant) return number(width, node.immediate);
  if (node.kind == Input) {
    const std::string name = "x" + std::to_string(node.immediate) + "_" + std::to_string(width);
    return Z3_mk_const(z3_, Z3_mk_string_symbol(z3_, name.c_str()), Z3_mk_bv_sort(z3_, width));
  }
  if (!is_arithmetic(node.kind)) throw std::logic_error("a memory or a query has reached Z3");
  if (node.kind == FloatToSigned || node.kind == FloatToUnsigned) return float_to_integer(node);
  const std::span<const Term> operands = node.operands();
  if (node.kind == Select) return Z3_mk_ite(z3_, boolean(operands[0]), bits(operands[1]), bits(operands[2]));

  Z3_ast x = bits(operands[0]), y = operands.size() > 1 ? bits(operands[1]) : nullptr;
  const unsigned from = graph_.width(operands[0]);
  switch (node.kind) {
    case Not: return Z3_mk_bvnot(z3_, x);
    case Negate: return Z3_mk_bvneg(z3_, x);
    case PopCount: return resized(count_ones(x, 0, from), std::bit_width(from), width, false);
    case LeadingZeros:
    case TrailingZeros:
      return resized(count_zeros(x, from, node.kind == LeadingZeros), std::bit_width(from), width, false);
    case ReverseBits:
    case ReverseBytes: {
      const unsigned step = node.kind == ReverseBits ? 1 : 8;
      Z3_ast result = Z3_mk_extract(z3_, step - 1, 0, x);
      for (unsigned i = step; i < width; i += step)
        result = Z3_mk_concat(z3_, result, Z3_mk_extract(z3_, i + step - 1, i, x));
      return result;
    }
    case And: return Z3_mk_bvand(z3_, x, y);
    case Or: return Z3_mk_bvor(z3_, x, y);
    case Xor: return Z3_mk_bvxor(z3_, x, y);
    case Add: return Z3_mk_bvadd(z3_, x, y);
    case Subtract: return Z3_mk_bvsub(z3_, x, y);
    case Multiply: return Z3_mk_bvmul(z3_, x, y);
    case MultiplyHighUnsigned:
    case MultiplyHighSigned: {
      const bool is_signed = node.kind == MultiplyHighSigned;
      Z3_ast product =
          Z3_mk_bvmul(z3_, resized(x, width, 2 * width, is_signed), resized(y, width, 2 * width, is_signed));
      return Z3_mk_extract(z3_, 2 * width - 1, width, product);
    }
    case DivideUnsigned: return Z3_mk_bvudiv(z3_, x, y);
    case DivideSigned: return Z3_mk_bvsdiv(z3_, x, y);
    case RemainderUnsigned: return Z3_mk_bvurem(z3_, x, y);
    case RemainderSigned: return Z3_mk_bvsrem(z3_, x, y);
    case ShiftLeft: return Z3_mk_bvshl(z3_, x, y);
    case ShiftRightUnsigned: return Z3_mk_bvlshr(z3_, x, y);
    case ShiftRightSigned: return Z3_mk_bvashr(z3_, x, y);
    case RotateLeft: {
      if (!std::has_single_bit(width)) {
        Z3_ast count = Z3_mk_bvurem(z3_, y, number(width, width));
        return Z3_mk_bvor(z3_, Z3_mk_bvshl(z3_, x, count),
                          Z3_mk_bvlshr(z3_, x, Z3_mk_bvsub(z3_, number(width, width), count)));
      }
      for (unsigned bit = 0; 1U << bit < width; ++bit) {
        x = Z3_mk_ite(z3_, bit_is_set(y, bit), Z3_mk_rotate_left(z3_, 1U << bit, x), x);
      }
      return x;
    }
    case ZeroExtend:
    case SignExtend: return resized(x, from, width, node.kind == SignExtend);
    case Extract: return Z3_mk_extract(z3_, node.immediate + width - 1, node.immediate, x);
    case Concat: return Z3_mk_concat(z3_, x, y);
    default: throw std::logic_error("a kind of term has no encoding");
  }
}

}  // namespace assay
