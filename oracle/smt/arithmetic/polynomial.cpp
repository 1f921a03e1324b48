// Arithmetic on polynomials and intervals.
#include "oracle/smt/arithmetic/polynomial.h"

#include <algorithm>
#include <iterator>

namespace assay::arithmetic {
namespace {

constexpr size_t max_products = 4096;

}  // namespace

Integer floor_divide(const Integer& dividend, const Integer& divisor) {
  Integer quotient;
  mpz_fdiv_q(quotient.get_mpz_t(), dividend.get_mpz_t(), divisor.get_mpz_t());
  return quotient;
}

void Interval::intersect(const Interval& other) {
  if (other.low > low) low = other.low;
  if (other.high < high) high = other.high;
}

Interval operator+(const Interval& x, const Interval& y) { return {x.low + y.low, x.high + y.high}; }

Interval operator*(const Interval& x, const Interval& y) {
  if (x.low >= 0 && y.low >= 0) return {x.low * y.low, x.high * y.high};
  const Integer corners[] = {x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high};
  const auto [least, most] = std::minmax_element(std::begin(corners), std::end(corners));
  return {*least, *most};
}

Interval floor_divide(const Interval& dividend, const Interval& positive_divisor) {
  return {floor_divide(dividend.low, dividend.low < 0 ? positive_divisor.low : positive_divisor.high),
          floor_divide(dividend.high, dividend.high < 0 ? positive_divisor.high : positive_divisor.low)};
}

Polynomial Polynomial::of(Variable variable) {
  Polynomial result;
  result.add_term({variable}, 1);
  return result;
}

void Polynomial::add_term(const Monomial& monomial, const Integer& coefficient) {
  const auto term = terms_.try_emplace(monomial).first;
  term->second += coefficient;
  if (term->second == 0) terms_.erase(term);
}

Integer Polynomial::constant_term() const {
  return terms_.empty() || !terms_.begin()->first.empty() ? 0 : terms_.begin()->second;
}

bool Polynomial::split(Polynomial& coefficient, Polynomial& rest) const {
  const Variable variable = latest();
  for (const auto& [monomial, factor] : terms_) {
    if (!monomial.starts_with(variable)) {
      rest.add_term(monomial, factor);
    } else if (monomial.size() > 1 && monomial[1] == variable) {
      return false;
    } else {
      coefficient.add_term(monomial.substr(1), factor);
    }
  }
  return true;
}

bool Polynomial::divide_exactly(const Polynomial& divisor, Polynomial& quotient) const {
  if (divisor.terms_.size() != 1) return false;
  const auto& [variables, factor] = *divisor.terms_.begin();
  for (const auto& [monomial, coefficient] : terms_) {
    if (coefficient % factor != 0 || !std::ranges::includes(monomial, variables, std::greater())) return false;
    Monomial remaining;
    std::ranges::set_difference(monomial, variables, std::back_inserter(remaining), std::greater());
    quotient.add_term(remaining, coefficient / factor);
  }
  return true;
}

Polynomial Polynomial::tightened() const {
  Integer common = 0;
  for (const auto& [monomial, coefficient] : terms_) {
    if (!monomial.empty()) common = gcd(common, coefficient);
  }
  if (common <= 1) return *this;
  Polynomial result;
  for (const auto& [monomial, coefficient] : terms_) result.add_term(monomial, floor_divide(coefficient, common));
  return result;
}

Polynomial operator+(Polynomial x, const Polynomial& y) {
  for (const auto& [monomial, coefficient] : y.terms()) x.add_term(monomial, coefficient);
  return x;
}

Polynomial operator-(Polynomial x, const Polynomial& y) {
  for (const auto& [monomial, coefficient] : y.terms()) x.add_term(monomial, -coefficient);
  return x;
}

Polynomial operator*(const Polynomial& x, const Polynomial& y) {
  if (x.terms().size() * y.terms().size() > max_products) throw GiveUp();
  Polynomial product;
  for (const auto& [left, left_factor] : x.terms()) {
    for (const auto& [right, right_factor] : y.terms()) {
      Monomial monomial;
      std::ranges::merge(left, right, std::back_inserter(monomial), std::greater());
      product.add_term(monomial, left_factor * right_factor);
    }
  }
  return product;
}

}  // namespace assay::arithmetic
