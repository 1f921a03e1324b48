// The ladder.
#include "oracle/smt/solver.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "backend/lang/term_arithmetic.h"
#include "backend/source/source.h"
#include "oracle/smt/arithmetic.h"
#include "oracle/smt/cvc5.h"
#include "oracle/smt/formula.h"
#include "oracle/smt/sampling.h"
#include "oracle/smt/z3_formula.h"

namespace assay {
namespace {

using enum TermKind;

constexpr size_t first_samples = 48, later_samples = 20'000;
constexpr uint64_t cheap_exhaustion = 1 << 15, dear_exhaustion = 1 << 26;  // Terms computed.
constexpr double first_try_seconds = 0.25, first_nonlinear_try_seconds = 0.02;
constexpr size_t most_cases = 260;
constexpr unsigned deepest_split = 2;

// What makes a formula hard.
struct Survey {
  bool nonlinear = false;
  bool floats = false;
  std::vector<Term> hard_operands;  // Factors, divisors and shift counts that are not constant.
  std::vector<Term> counts;         // Bit lengths, then shift counts.

  Survey(const Logic& logic, std::span<const Term> conjuncts) {
    for (const Term term : logic.reachable(conjuncts)) {
      const TermNode& node = logic[term];
      floats |= is_float_arithmetic(node.kind);
      if (node.kind == LeadingZeros || node.kind == TrailingZeros) counts.insert(counts.begin(), term);
      const bool multiplies = node.kind >= Multiply && node.kind <= RemainderSigned;
      const bool shifts = node.kind >= ShiftLeft && node.kind <= RotateLeft;
      if (!multiplies && !shifts && node.kind != FloatMultiply && node.kind != FloatDivide) continue;
      const Term second = node.operands()[1];
      if (logic.is_constant(second)) {
        nonlinear |= multiplies && !std::has_single_bit(logic[second].immediate);
        continue;
      }
      nonlinear |= multiplies;
      hard_operands.push_back(second);
      if (!shifts) hard_operands.push_back(node.operands()[0]);
      if (shifts) counts.push_back(second);
    }
  }
};

Decision satisfied(Model model, std::string_view method) { return {Answer::Satisfiable, std::move(model), method}; }
Decision refuted(std::string_view method) { return {Answer::Unsatisfiable, {}, method}; }
bool is_known(const Decision& decision) { return decision.answer != Answer::Unknown; }

class Ladder {
 public:
  Ladder(Logic& logic, Z3Context& z3, const SolverOptions& options) : logic_(logic), z3_(z3), options_(options) {}

  Decision climb(std::span<const Term> conjuncts, const Budget& budget, unsigned depth) {
    if (conjuncts.empty()) return satisfied({}, "simplification");
    if (logic_.is_false(conjuncts[0])) return refuted("simplification");
    const Survey survey(logic_, conjuncts);
    Sampler sampler(logic_, conjuncts);
    // Floats leave bits free that a run would fix.
    const auto can_exhaust = [&](uint64_t most) {
      return !survey.floats && sampler.input_bits() < 32 && sampler.size() << sampler.input_bits() <= most;
    };
    const auto exhaust = [&] {
      auto model = sampler.try_everything();
      return model ? satisfied(*model, "testing") : refuted("every input");
    };
    if (auto model = sampler.sample(first_samples)) return satisfied(*model, "testing");
    if (can_exhaust(cheap_exhaustion)) return exhaust();

    Decision decision =
        blast(conjuncts, budget.part(survey.nonlinear ? first_nonlinear_try_seconds : first_try_seconds));
    if (is_known(decision)) return decision;
    if (can_exhaust(dear_exhaustion)) return exhaust();
    if (auto model = sampler.sample(depth == 0 ? later_samples : later_samples / 64))
      return satisfied(*model, "testing");

    const auto share = [&](double fraction) { return budget.part(budget.seconds_left() * fraction); };
    const bool may_split = depth < deepest_split;
    if (may_split && is_known(decision = split_on_few_values(conjuncts, survey, share(0.7), depth))) return decision;
    if (survey.nonlinear && refute_by_arithmetic(logic_, conjuncts, share(0.6))) return refuted("arithmetic");
    if (may_split && is_known(decision = split_on_count(conjuncts, survey, share(0.5), depth))) return decision;

    const bool has_second_solver = depth == 0 && !options_.cvc5.empty();
    if (is_known(decision = blast(conjuncts, share(has_second_solver ? 0.5 : 1)))) return decision;
    if (has_second_solver && cvc5_refutes(options_.cvc5, Z3Formula(z3_, logic_, conjuncts).to_smtlib(),
                                          survey.nonlinear && !survey.floats, budget)) {
      return refuted("cvc5");
    }
    return {};
  }

 private:
  Decision blast(std::span<const Term> conjuncts, const Budget& budget) {
    return Z3Formula(z3_, logic_, conjuncts).check(budget);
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

  // The values that the conjuncts about this input alone leave it, if they are few.
  std::optional<std::vector<uint64_t>> few_values(std::span<const Term> conjuncts, Term input, const Budget& budget) {
    std::vector<Term> own;
    for (const Term conjunct : conjuncts) {
      const auto is_other = [&](Term part) { return logic_[part].kind == Input && part != input; };
      if (std::ranges::none_of(logic_.reachable({&conjunct, 1}), is_other)) own.push_back(conjunct);
    }
    const unsigned width = logic_.width(input);
    std::vector<uint64_t> values;
    const auto allows = [&](uint64_t value) {
      const Model model{.values = {{input, value}}};
      return Replay(logic_, model, false).holds(own);
    };
    if (width <= 8 && !Survey(logic_, own).floats) {
      for (uint64_t value = 0; value <= low_bits(width); ++value) {
        if (allows(value)) values.push_back(value);
      }
      return values;
    }
    // Any one of these would be a surprise among few values, and saves asking for hundreds.
    for (const uint64_t value : {0x5851f42d4c957f2dULL, 0xd1342543de82ef96ULL, 0x2545f4914f6c4d1cULL, 0x12345ULL}) {
      if (allows(value)) return std::nullopt;
    }
    Z3Formula formula(z3_, logic_, own);
    while (values.size() < most_cases) {
      Decision decision = formula.check(budget);
      if (decision.answer == Answer::Unsatisfiable) return values;
      if (!is_known(decision) || !decision.model.values.contains(input)) break;
      formula.exclude(input, values.emplace_back(decision.model.values[input]));
    }
    return std::nullopt;
  }

  Decision split_on_few_values(std::span<const Term> conjuncts, const Survey& survey, const Budget& budget,
                               unsigned depth) {
    for (const Term input : logic_.reachable(survey.hard_operands)) {
      if (logic_[input].kind != Input) continue;
      if (const auto values = few_values(conjuncts, input, budget.part(0.5))) {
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
  Formula formula(graph, conjuncts, big_endian);
  if (const std::string& directory = state_->options.dump_directory; !directory.empty()) {
    const std::string path = fmt::format("{}/{}.smt2", directory, name);
    if (!(std::ofstream(path) << Z3Formula(state_->z3, formula.logic, formula.conjuncts).to_smtlib())) {
      throw InputError(fmt::format("cannot write {}", path));
    }
  }
  Decision decision = Ladder(formula.logic, state_->z3, state_->options).climb(formula.conjuncts, budget, 0);
  if (decision.answer == Answer::Satisfiable) decision.model = formula.source_model(decision.model);
  return decision;
}

std::string Solver::version(const SolverOptions& options) {
  std::error_code ignored;
  return fmt::format("{}; cvc5 {} of {} bytes", z3_version(), options.cvc5,
                     std::filesystem::file_size(options.cvc5, ignored));
}

}  // namespace assay
