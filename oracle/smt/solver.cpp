// The ladder.
#include "oracle/smt/solver.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "backend/lang/term_arithmetic.h"
#include "backend/source/source.h"
#include "oracle/smt/arithmetic.h"
#include "oracle/smt/cvc5.h"
#include "oracle/smt/few_values.h"
#include "oracle/smt/formula.h"
#include "oracle/smt/linear_integers.h"
#include "oracle/smt/one_bit.h"
#include "oracle/smt/opaque_products.h"
#include "oracle/smt/ring.h"
#include "oracle/smt/sampling.h"
#include "oracle/smt/simplify.h"
#include "oracle/smt/z3_formula.h"

namespace assay {
namespace {

using enum TermKind;

constexpr size_t first_samples = 48, later_samples = 10'000;
constexpr uint64_t cheap_exhaustion = 1 << 15, dear_exhaustion = 1 << 26;  // Terms computed.
constexpr double glance_seconds = 0.05, look_seconds = 0.4;
constexpr unsigned deepest_split = 2;

// What makes a formula hard.
struct Survey {
  bool nonlinear = false;
  bool floats = false;
  bool divides_floats = false;
  bool is_dense = false;  // It has a whole wide multiplier or divider, with which bit-blasting seldom ends.
  unsigned compared_sums = 0;
  std::vector<Term> hard_operands;  // Factors, divisors and shift counts that are not constant.
  std::vector<Term> counts;         // Bit lengths, then shift counts.

  Survey(const Logic& logic, std::span<const Term> conjuncts) {
    for (const Term term : logic.reachable(conjuncts)) {
      const TermNode& node = logic[term];
      floats |= is_float_arithmetic(node.kind);
      divides_floats |= node.kind == FloatDivide;
      is_dense |= node.kind == FloatSquareRoot && node.width == 64;
      if (node.kind >= Equal && node.kind <= LessSigned && logic.width(node.operands()[0]) >= 32) {
        const auto is_sum = [&](Term operand) { return logic[operand].kind == Add || logic[operand].kind == Subtract; };
        compared_sums += std::ranges::any_of(node.operands(), is_sum);
      }
      if (node.kind == LeadingZeros || node.kind == TrailingZeros) counts.insert(counts.begin(), term);
      const bool multiplies = node.kind >= Multiply && node.kind <= RemainderSigned;
      const bool shifts = node.kind >= ShiftLeft && node.kind <= RotateLeft;
      if (!multiplies && !shifts && node.kind != FloatMultiply && node.kind != FloatDivide) continue;
      const Term second = node.operands()[1];
      if (logic.is_constant(second)) {
        nonlinear |= multiplies && (node.kind != Multiply || !std::has_single_bit(logic[second].immediate));
        continue;
      }
      nonlinear |= multiplies;
      is_dense |= !shifts && node.width >= 16 && !logic.is_constant(node.operands()[0]);
      hard_operands.push_back(second);
      if (!shifts) hard_operands.push_back(node.operands()[0]);
      if (shifts) counts.push_back(second);
    }
  }
};

Decision satisfied(Model model, std::string_view method) { return {Answer::Satisfiable, std::move(model), method}; }
Decision refuted(std::string_view method) { return {Answer::Unsatisfiable, {}, method}; }
bool is_known(const Decision& decision) { return decision.answer != Answer::Unknown; }

// What the latest rung said.
struct Latest {
  Decision decision;

  bool settle(Decision answer) {
    decision = std::move(answer);
    return is_known(decision);
  }
};

class Ladder {
 public:
  Ladder(Logic& logic, Z3Context& z3, const SolverOptions& options) : logic_(logic), z3_(z3), options_(options) {}

  Decision climb(std::span<const Term> conjuncts, const Budget& budget, unsigned depth) {
    if (conjuncts.empty()) return satisfied({}, "simplification");
    if (logic_.is_false(conjuncts[0])) return refuted("simplification");
    const Survey survey(logic_, conjuncts);
    Sampler sampler(logic_, conjuncts);
    Latest latest;
    if (latest.settle(test(sampler, survey, first_samples, cheap_exhaustion))) return latest.decision;
    if (refute_in_ring(logic_, conjuncts)) return refuted("ring");
    // Even a glance at a multiplier costs as much as thousands of runs.
    if (survey.nonlinear && depth == 0 && latest.settle(test(sampler, survey, later_samples / 4, cheap_exhaustion)))
      return latest.decision;
    if (survey.nonlinear && refute_by_arithmetic(logic_, conjuncts, budget.share(0.3))) return refuted("arithmetic");
    if (survey.nonlinear && !survey.floats && depth == 0) {
      const std::vector<Term> weaker = with_opaque_products(logic_, conjuncts);
      if (!weaker.empty() &&
          Z3Formula(z3_, logic_, weaker).check(budget.part(glance_seconds)).answer == Answer::Unsatisfiable) {
        return refuted("opaque products");
      }
    }

    // Each encoding that fits gets a glance, and later a longer look: the one that suits usually ends at once.
    const std::vector<Term> at_one_bit = compare_at_one_bit(logic_, conjuncts);
    bool integers_help = !survey.floats;
    const auto try_encodings = [&](double seconds) {
      const auto as_integers = [&] {
        return integers_help &&
               latest.settle(over_integers(conjuncts, sampler, budget.part(4 * seconds), integers_help));
      };
      const bool is_about_ranges = survey.compared_sums > 2;
      return (is_about_ranges && as_integers()) ||
             (!at_one_bit.empty() && latest.settle(blast(at_one_bit, budget.part(2 * seconds)))) ||
             (!survey.divides_floats &&
              latest.settle(blast(conjuncts, budget.part(survey.floats ? 5 * seconds : seconds)))) ||
             (!is_about_ranges && as_integers());
    };
    if (try_encodings(glance_seconds) ||
        latest.settle(test(sampler, survey, depth == 0 ? later_samples : later_samples / 64, dear_exhaustion)) ||
        (depth < deepest_split && latest.settle(split_on_few_values(conjuncts, survey, budget.share(0.7), depth))) ||
        (!survey.is_dense && try_encodings(look_seconds))) {
      return latest.decision;
    }
    return persist(conjuncts, survey, budget.share(survey.is_dense ? 0.1 : 1), depth);
  }

 private:
  // Floats leave bits free that a run would fix, so running every input proves nothing of them.
  static Decision test(Sampler& sampler, const Survey& survey, size_t samples, uint64_t most_terms) {
    std::optional<Model> model = sampler.sample(samples);
    if (!model && !survey.floats && sampler.input_bits() < 32 && sampler.size() << sampler.input_bits() <= most_terms) {
      model = sampler.try_everything();
      if (!model) return refuted("every input");
    }
    return model ? satisfied(*model, "testing") : Decision();
  }

  // Once the integers have a model that the terms do not, there is no use in asking them again.
  Decision over_integers(std::span<const Term> conjuncts, Sampler& sampler, const Budget& budget, bool& is_of_use) {
    const Decision guess = decide_over_integers(z3_, logic_, conjuncts, budget);
    if (guess.answer != Answer::Satisfiable) return is_known(guess) ? refuted("integers") : Decision();
    is_of_use = false;
    sampler.start_from(guess.model);
    const std::optional<Model> model = sampler.sample(later_samples / 20);
    return model ? satisfied(*model, "integers") : Decision();
  }

  // The rungs that take whatever time is left.
  Decision persist(std::span<const Term> conjuncts, const Survey& survey, const Budget& budget, unsigned depth) {
    Latest latest;
    if (depth < deepest_split && latest.settle(split_on_count(conjuncts, survey, budget.share(0.5), depth)))
      return latest.decision;
    const bool has_second_solver = depth == 0 && !options_.cvc5.empty() && budget.seconds_left() >= 2;
    const double z3_share = !has_second_solver ? 1 : survey.floats ? 0.5 : 0.75;  // cvc5 is the better at floats.
    if (latest.settle(blast(conjuncts, budget.share(z3_share))) || !has_second_solver) return latest.decision;
    const std::string smtlib = Z3Formula(z3_, logic_, conjuncts).to_smtlib();
    return cvc5_refutes(options_.cvc5, smtlib, survey.nonlinear && !survey.floats, budget) ? refuted("cvc5")
                                                                                           : Decision();
  }

  Decision blast(std::span<const Term> conjuncts, const Budget& budget) {
    Decision decision = Z3Formula(z3_, logic_, conjuncts).check(budget);
    if (decision.answer == Answer::Satisfiable && !Replay(logic_, decision.model, false).holds(conjuncts)) {
      // The model needs other bits in a NaN than the evaluator gives. One nearby that does not is of more use.
      Sampler sampler(logic_, conjuncts);
      sampler.start_from(decision.model);
      decision.model = sampler.sample(later_samples).value_or(decision.model);
    }
    return decision;
  }

  // One case for each value of the term, and one for all others if `open`.
  Decision split(std::span<const Term> conjuncts, Term term, std::span<const uint64_t> values, bool open,
                 const Budget& budget, unsigned depth) {
    const bool is_input = logic_[term].kind == Input;
    std::vector<Term> others;
    for (const uint64_t value : values) {
      const Term constant = logic_.constant(logic_.width(term), value);
      std::vector<Term> instance = substitute(logic_, conjuncts, {{term, constant}});
      if (!is_input) instance.insert(instance.begin(), logic_.equal(term, constant));
      others.push_back(logic_.differ(term, constant));
      if (budget.spent()) return {};
      Decision decision = climb(substitute(logic_, instance, {}), budget, depth + 1);
      if (is_input) decision.model.values[term] = value;
      if (decision.answer != Answer::Unsatisfiable) return decision;
    }
    if (open) {
      others.insert(others.end(), conjuncts.begin(), conjuncts.end());
      if (Decision decision = blast(others, budget); decision.answer != Answer::Unsatisfiable) return decision;
    }
    return refuted("cases");
  }

  Decision split_on_few_values(std::span<const Term> conjuncts, const Survey& survey, const Budget& budget,
                               unsigned depth) {
    for (const Term input : logic_.reachable(survey.hard_operands)) {
      if (logic_[input].kind != Input) continue;
      if (const auto values = few_values(z3_, logic_, conjuncts, input, budget.part(1))) {
        return split(conjuncts, input, *values, false, budget, depth);
      }
    }
    return {};
  }

  Decision split_on_count(std::span<const Term> conjuncts, const Survey& survey, const Budget& budget, unsigned depth) {
    if (survey.counts.empty()) return {};
    const Term count = survey.counts.front();
    std::vector<uint64_t> values;
    for (uint64_t value = 0; value <= std::min(logic_.width(count), 64U); ++value) values.push_back(value);
    return split(conjuncts, count, values, true, budget, depth);
  }

  Logic& logic_;
  Z3Context& z3_;
  const SolverOptions& options_;
};

}  // namespace

struct Solver::State {
  SolverOptions options;
  Z3Context z3;
};

Solver::Solver(SolverOptions options) : state_(std::make_unique<State>()) { state_->options = std::move(options); }
Solver::~Solver() = default;

Decision Solver::decide(const TermGraph& graph, std::span<const Term> conjuncts, bool big_endian, const Budget& budget,
                        std::string_view name) {
  if (const std::string& directory = state_->options.dump_directory; !directory.empty()) {
    Formula formula(graph, conjuncts, big_endian);
    const std::string path = fmt::format("{}/{}.smt2", directory, name);
    if (!(std::ofstream(path) << Z3Formula(state_->z3, formula.logic, formula.conjuncts).to_smtlib())) {
      throw InputError(fmt::format("cannot write {}", path));
    }
  }
  AddressCases cases;
  bool is_open = false;
  while (true) {
    Formula formula(graph, conjuncts, big_endian, &cases);
    const Decision decision = Ladder(formula.logic, state_->z3, state_->options).climb(formula.conjuncts, budget, 0);
    if (decision.answer == Answer::Satisfiable) return satisfied(formula.source_model(decision.model), decision.method);
    is_open |= !is_known(decision);
    if (!cases.next()) return is_open ? Decision() : decision;
  }
}

std::string Solver::version(const SolverOptions& options) {
  std::error_code ignored;
  return fmt::format("{}; cvc5 {} of {} bytes", z3_version(), options.cvc5,
                     std::filesystem::file_size(options.cvc5, ignored));
}

}  // namespace assay
