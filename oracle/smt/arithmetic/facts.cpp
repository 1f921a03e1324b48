// Records bounds, and eliminates variables by them.
#include "oracle/smt/arithmetic/facts.h"

namespace assay::arithmetic {
namespace {

constexpr int max_steps = 400;  // Of one elimination.
constexpr size_t max_variables = 1000;

bool is_power_of_two(const Integer& n) { return n > 0 && mpz_popcount(n.get_mpz_t()) == 1; }

// Only a power of two divides a power of two.
bool cannot_divide(const Interval& positive_divisor, const Integer& n) {
  const Integer& high = positive_divisor.high;
  return is_power_of_two(n) && power_of_two(mpz_sizeinbase(high.get_mpz_t(), 2) - 1) < positive_divisor.low;
}

// Takes the nearest multiple of the divisor out of each coefficient, and returns what was taken, divided.
Polynomial take_multiples(Polynomial& dividend, const Integer& divisor) {
  Polynomial taken;
  for (const auto& [monomial, coefficient] : dividend.terms()) {
    taken.add_term(monomial, floor_divide(monomial.empty() ? coefficient : coefficient + (divisor - 1) / 2, divisor));
  }
  dividend = dividend - taken * divisor;
  return taken;
}

}  // namespace

Variable Facts::add_variable(const Interval& interval) {
  if (variables_.size() == max_variables) throw GiveUp();
  variables_.push_back({interval});
  return static_cast<Variable>(variables_.size() - 1);
}

void Facts::bound_above(Variable variable, const Polynomial& bound) {
  variables_[variable].upper.push_back({bound, 1});
}

std::optional<Variable> Facts::find_quotient(const Polynomial& dividend, const Polynomial& divisor) const {
  for (size_t i = 0; i < variables_.size(); ++i) {
    const std::optional<Division>& division = variables_[i].division;
    if (division && division->divisor == divisor && division->dividend == dividend) return static_cast<Variable>(i);
  }
  return std::nullopt;
}

Interval Facts::interval_of(const Division& division) const {
  Interval divisor = interval_of(division.divisor);
  if (divisor.low < 1) divisor.low = 1;
  if (divisor.high < 1) throw Contradiction();
  return floor_divide(interval_of(division.dividend), divisor);
}

Variable Facts::add_quotient(const Polynomial& dividend, const Polynomial& divisor) {
  Division division{dividend, divisor};
  const Variable variable = add_variable(interval_of(division));
  const Interval divisors = interval_of(divisor);
  const auto misses = [&](const Integer& n) { return dividend.is_constant() && cannot_divide(divisors, n); };
  const int least_remainder = misses(dividend.constant_term()) ? 1 : 0;
  const Polynomial most_remainder = divisor - (misses(dividend.constant_term() + 1) ? 2 : 1);
  Knowledge& knowledge = variables_[variable];
  knowledge.upper.push_back({dividend - least_remainder, divisor});
  knowledge.lower.push_back({dividend - most_remainder, divisor});
  knowledge.division = std::move(division);
  return variable;
}

bool Facts::has_quotient(const Polynomial& dividend, const Integer& divisor) const {
  Polynomial rest = dividend;
  take_multiples(rest, divisor);
  return rest.is_constant() || find_quotient(rest, divisor);
}

Polynomial Facts::quotient(Polynomial dividend, const Polynomial& divisor) {
  Polynomial whole;
  if (divisor.is_constant()) {
    whole = take_multiples(dividend, divisor.constant_term());
    if (dividend.is_constant()) return whole;
  } else {
    if (const std::optional<Variable> half = find_quotient(divisor, 2);
        half && is_negative(divisor - Polynomial::of(*half) * 2 - 1)) {
      return quotient(quotient(dividend, 2), Polynomial::of(*half));
    }
    // (n + k*d) / d is k + n/d, which has the tighter interval.
    const auto& [monomial, coefficient] = *divisor.terms().rbegin();
    if (const auto same = dividend.terms().find(monomial); same != dividend.terms().end()) {
      whole = floor_divide(same->second, coefficient);
      dividend = dividend - whole * divisor;
    }
  }
  const std::optional<Variable> known = find_quotient(dividend, divisor);
  return whole + Polynomial::of(known ? *known : add_quotient(dividend, divisor));
}

Interval Facts::interval_of(const Polynomial& polynomial) const {
  Interval sum;
  for (const auto& [monomial, coefficient] : polynomial.terms()) {
    Interval product = monomial.empty() ? Interval{1, 1} : variables_[monomial[0]].interval;
    for (size_t i = 1; i < monomial.size(); ++i) product = product * variables_[monomial[i]].interval;
    sum.low += coefficient * (coefficient > 0 ? product.low : product.high);
    sum.high += coefficient * (coefficient > 0 ? product.high : product.low);
  }
  return sum;
}

bool Facts::is_negative(const Polynomial& polynomial) const {
  int steps = max_steps;
  return eliminate(polynomial, steps);
}

bool Facts::eliminate(const Polynomial& polynomial, int& steps) const {
  const Polynomial goal = polynomial.tightened();
  const Interval interval = interval_of(goal);
  if (interval.high < 0) return true;
  Polynomial coefficient;
  Polynomial rest;
  if (interval.low >= 0 || --steps < 0 || !goal.split(coefficient, rest)) return false;

  const Knowledge& knowledge = variables_[goal.latest()];
  const auto is_negative_at_one_of = [&](const std::vector<Bound>& bounds, const Integer& end) {
    for (auto bound = bounds.rbegin(); bound != bounds.rend(); ++bound) {
      Polynomial cancelled;
      const bool cancels = coefficient.divide_exactly(bound->denominator, cancelled);
      const Polynomial next =
          cancels ? cancelled * bound->numerator + rest : coefficient * bound->numerator + rest * bound->denominator;
      if (eliminate(next, steps)) return true;
    }
    return eliminate(coefficient * end + rest, steps);
  };
  // The goal is linear in the variable, so it is greatest at the end that the coefficient's sign picks.
  const Interval slope = interval_of(coefficient);
  if (slope.low >= 0) return is_negative_at_one_of(knowledge.upper, knowledge.interval.high);
  if (slope.high <= 0) return is_negative_at_one_of(knowledge.lower, knowledge.interval.low);
  return is_negative_at_one_of(knowledge.upper, knowledge.interval.high) &&
         is_negative_at_one_of(knowledge.lower, knowledge.interval.low);
}

void Facts::assume_non_negative(const Polynomial& polynomial) {
  const Polynomial fact = polynomial.tightened();
  Polynomial coefficient;
  Polynomial rest;
  // A fact of another shape is forgotten, which is safe.
  if (interval_of(fact).low >= 0 || fact.is_constant() || !fact.split(coefficient, rest)) return;
  const bool rises = interval_of(coefficient).low > 0;
  const Polynomial slope = rises ? coefficient : 0 - coefficient;
  if (interval_of(slope).low <= 0) return;

  const Variable variable = fact.latest();
  Knowledge& knowledge = variables_[variable];
  if (!rest.is_constant() || !slope.is_constant())
    (rises ? knowledge.lower : knowledge.upper).push_back({rises ? 0 - rest : rest, slope});
  const Integer reach = floor_divide(interval_of(rest), interval_of(slope)).high;
  narrow(variable, rises ? Interval{-reach, knowledge.interval.high} : Interval{knowledge.interval.low, reach});
  // It also holds at the variable's best end, which may say something of the earlier ones.
  assume_non_negative(coefficient * (rises ? knowledge.interval.high : knowledge.interval.low) + rest);
}

void Facts::narrow(Variable variable, const Interval& interval) {
  variables_[variable].interval.intersect(interval);
  for (size_t i = variable; i < variables_.size(); ++i) {
    Knowledge& knowledge = variables_[i];
    if (knowledge.division) knowledge.interval.intersect(interval_of(*knowledge.division));
    const auto quotients = [&](const Polynomial& numerator, const Bound& bound) {
      return interval_of(Division{numerator, bound.denominator});
    };
    for (const Bound& bound : knowledge.upper)
      knowledge.interval.intersect({knowledge.interval.low, quotients(bound.numerator, bound).high});
    for (const Bound& bound : knowledge.lower)
      knowledge.interval.intersect({-quotients(0 - bound.numerator, bound).high, knowledge.interval.high});
    if (knowledge.interval.low > knowledge.interval.high) throw Contradiction();
  }
}

}  // namespace assay::arithmetic
