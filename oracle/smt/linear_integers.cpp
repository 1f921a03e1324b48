// Terms as linear integer arithmetic.
#include "oracle/smt/linear_integers.h"

#include <algorithm>
#include <optional>

#include "oracle/smt/arithmetic/polynomial.h"
#include "oracle/smt/linear.h"

namespace assay {
namespace {

using enum TermKind;
using arithmetic::floor_divide;
using arithmetic::Integer;
using arithmetic::power_of_two;

class IntegerEncoding {
 public:
  IntegerEncoding(Z3_context z3, Logic& logic) : z3_(z3), logic_(logic), sort_(Z3_mk_int_sort(z3)) {}

  Z3_ast truth(Term term) {
    const auto [entry, is_new] = truths_.try_emplace(term);
    if (is_new) entry->second = translate_truth(term);
    return entry->second;
  }

  std::vector<Z3_ast> definitions;
  std::map<Term, Z3_ast> inputs;

 private:
  struct Number {
    Z3_ast value;
    Integer least, most;
  };

  Z3_ast numeral(const Integer& value) const { return Z3_mk_numeral(z3_, value.get_str().c_str(), sort_); }
  Number constant(const Integer& value) const { return {numeral(value), value, value}; }

  Number variable(const Integer& least, const Integer& most) {
    const Number number{Z3_mk_fresh_const(z3_, "n", sort_), least, most};
    bound(number);
    return number;
  }

  void bound(const Number& x) {
    definitions.insert(definitions.end(),
                       {Z3_mk_ge(z3_, x.value, numeral(x.least)), Z3_mk_le(z3_, x.value, numeral(x.most))});
  }

  // x + factor * y
  Number add(const Number& x, const Number& y, const Integer& factor = 1) const {
    if (factor == 1 && x.least == 0 && x.most == 0) return y;
    Z3_ast scaled = factor == 1 ? y.value : Z3_mk_mul(z3_, 2, std::array{numeral(factor), y.value}.data());
    return {Z3_mk_add(z3_, 2, std::array{x.value, scaled}.data()), x.least + factor * (factor < 0 ? y.most : y.least),
            x.most + factor * (factor < 0 ? y.least : y.most)};
  }

  Number choose(Z3_ast condition, const Number& x, const Number& y) const {
    return {Z3_mk_ite(z3_, condition, x.value, y.value), std::min(x.least, y.least), std::max(x.most, y.most)};
  }

  // The number from `start` on that is congruent to x. A few wraps are told apart by cases, which need no integer
  // search.
  Number wrap(const Number& x, const Integer& modulus, const Integer& start = 0) {
    const Integer first = floor_divide(x.least - start, modulus), last = floor_divide(x.most - start, modulus);
    if (first == last) return first == 0 ? x : add(x, constant(first), -modulus);
    constexpr int most_cases = 5;
    Number result = add(
        x, last - first < most_cases ? constant(last) : quotient(start == 0 ? x : add(x, constant(-start)), modulus),
        -modulus);
    for (Integer wraps = last - 1; last - first < most_cases && wraps >= first; --wraps) {
      result = choose(Z3_mk_lt(z3_, x.value, numeral(start + (wraps + 1) * modulus)), add(x, constant(wraps), -modulus),
                      result);
    }
    result = {result.value, start, start + modulus - 1};
    bound(result);
    return result;
  }

  // Equal quotients are one variable: the solver would be slow to find that two are equal.
  Number quotient(const Number& x, const Integer& divisor) {
    const std::pair key(Z3_get_ast_id(z3_, x.value), divisor);
    if (const auto found = quotients_.find(key); found != quotients_.end()) return found->second;
    const Number result = variable(floor_divide(x.least, divisor), floor_divide(x.most, divisor));
    bound({add(x, result, -divisor).value, 0, divisor - 1});
    return quotients_[key] = result;
  }

  // What can be said without multiplying.
  Number remainder(const Number& x, const Number& y) {
    const Number reduced = variable(0, x.most);
    Z3_ast is_zero = Z3_mk_eq(z3_, y.value, numeral(0));
    Z3_ast is_kept = Z3_mk_or(z3_, 2, std::array{is_zero, Z3_mk_lt(z3_, x.value, y.value)}.data());
    definitions.push_back(Z3_mk_or(z3_, 2, std::array{is_kept, Z3_mk_lt(z3_, reduced.value, y.value)}.data()));
    return choose(is_kept, x, reduced);
  }

  Number exact(Term term, bool is_signed = false) {
    if (const auto found = exacts_.find({term, is_signed}); found != exacts_.end()) return found->second;
    const unsigned width = logic_.width(term);
    return exacts_[{term, is_signed}] =
               wrap(congruent(term), power_of_two(width), is_signed ? Integer(-power_of_two(width - 1)) : 0);
  }

  // Modulo 2^width.
  Number congruent(Term term) {
    const unsigned width = logic_.width(term);
    if (width > 64) return atom(term);
    const auto centered = [&](uint64_t value) {
      return Integer(static_cast<int64_t>(value << (64 - width)) >> (64 - width));
    };
    LinearSum sum(logic_, width);
    sum.add(term);
    Number result = constant(centered(sum.constant()));
    for (const auto& [part, coefficient] : sum.coefficients()) result = add(result, atom(part), centered(coefficient));
    return result;
  }

  Number atom(Term term) {
    if (const auto found = atoms_.find(term); found != atoms_.end()) return found->second;
    const std::optional<Number> known = translate_atom(term);
    const Number number = known ? *known : variable(0, power_of_two(logic_.width(term)) - 1);
    if (logic_[term].kind == Input) inputs[term] = number.value;
    return atoms_[term] = number;
  }

  std::optional<Number> translate_atom(Term term) {
    const TermNode node = logic_[term];
    const auto [x, y, z, unused] = node.operand_storage;
    if (node.width == 1) return choose(truth(term), constant(1), constant(0));
    const uint64_t operand = node.operand_count == 2 && logic_.is_constant(y) ? logic_[y].immediate : 0;
    switch (node.kind) {
      case Constant: return constant(node.immediate);
      case ZeroExtend:
      case SignExtend: return exact(x, node.kind == SignExtend);
      case Concat: return add(exact(y), exact(x), power_of_two(logic_.width(y)));
      case Select: return choose(truth(x), exact(y), exact(z));
      case Extract:
        // Bytes are data, and how they add up only slows the solver.
        if (node.width == 8) return std::nullopt;
        return node.immediate == 0 ? exact(x) : quotient(exact(x), power_of_two(node.immediate));
      case And:
        if (operand == 0 || !std::has_single_bit(operand + 1)) return std::nullopt;
        return wrap(congruent(x), operand + 1);
      case ShiftRightUnsigned:
      case ShiftRightSigned:
        if (operand == 0 || operand >= node.width) return std::nullopt;
        return quotient(exact(x, node.kind == ShiftRightSigned), power_of_two(operand));
      case DivideUnsigned: return operand == 0 ? std::nullopt : std::optional(quotient(exact(x), operand));
      case RemainderUnsigned: return operand == 0 ? remainder(exact(x), exact(y)) : wrap(exact(x), operand);
      case RemainderSigned: {
        if (operand == 0 || node.width > 64 || operand >> (node.width - 1) != 0) return std::nullopt;
        const Number dividend = exact(x, true);
        const Number below = wrap(dividend, operand, 1 - Integer(operand));
        return choose(Z3_mk_lt(z3_, dividend.value, numeral(0)), below, wrap(dividend, operand));
      }
      default: return std::nullopt;
    }
  }

  Z3_ast equal(Term x, Term y) {
    const unsigned width = logic_.width(x);
    if (width == 1) return Z3_mk_eq(z3_, truth(x), truth(y));
    if (logic_[y].kind == Concat) std::swap(x, y);
    // What was loaded is compared byte by byte.
    const auto is_byte = [&](Term part) { return logic_.width(part) == 8; };
    if (const TermNode node = logic_[x]; node.kind == Concat && std::ranges::any_of(node.operands(), is_byte)) {
      const unsigned low = logic_.width(node.operands()[1]);
      Z3_ast high = truth(logic_.equal(node.operands()[0], logic_.bits_at(y, low, width - low)));
      return Z3_mk_and(z3_, 2, std::array{high, truth(logic_.equal(node.operands()[1], logic_.fit(y, low)))}.data());
    }
    Z3_ast first = exact(x).value;
    return Z3_mk_eq(z3_, first, exact(y).value);
  }

  Z3_ast translate_truth(Term term) {
    const TermNode node = logic_[term];
    const auto [x, y, z, unused] = node.operand_storage;
    switch (node.kind) {
      case Constant: return node.immediate != 0 ? Z3_mk_true(z3_) : Z3_mk_false(z3_);
      case Not: return Z3_mk_not(z3_, truth(x));
      case And: return Z3_mk_and(z3_, 2, std::array{truth(x), truth(y)}.data());
      case Or: return Z3_mk_or(z3_, 2, std::array{truth(x), truth(y)}.data());
      case Xor: return Z3_mk_not(z3_, equal(x, y));
      case Select: return Z3_mk_ite(z3_, truth(x), truth(y), truth(z));
      case Equal: return equal(x, y);
      case LessUnsigned:
      case LessSigned: {
        Z3_ast first = exact(x, node.kind == LessSigned).value;
        return Z3_mk_lt(z3_, first, exact(y, node.kind == LessSigned).value);
      }
      case Extract:
        if (node.immediate + 1 == logic_.width(x)) return truth(logic_.negative(x));
        [[fallthrough]];
      default: return Z3_mk_fresh_const(z3_, "b", Z3_mk_bool_sort(z3_));
    }
  }

  Z3_context z3_;
  Logic& logic_;
  Z3_sort sort_;
  std::map<Term, Z3_ast> truths_;
  std::map<Term, Number> atoms_;
  std::map<std::pair<unsigned, Integer>, Number> quotients_;
  std::map<std::pair<Term, bool>, Number> exacts_;
};

}  // namespace

Decision decide_over_integers(Z3Context& context, Logic& logic, std::span<const Term> conjuncts, const Budget& budget) {
  Z3_context z3 = context.renewed();
  IntegerEncoding encoding(z3, logic);
  std::vector<Z3_ast> assertions;
  for (const Term conjunct : conjuncts) assertions.push_back(encoding.truth(conjunct));
  assertions.insert(assertions.end(), encoding.definitions.begin(), encoding.definitions.end());
  Z3_solver solver = Z3_mk_simple_solver(z3);
  Z3_solver_inc_ref(z3, solver);
  for (Z3_ast assertion : assertions) Z3_solver_assert(z3, solver, assertion);
  const Decision decision = check_for_model(z3, solver, encoding.inputs, budget);
  Z3_solver_dec_ref(z3, solver);
  return decision;
}

}  // namespace assay
