// Searches each case of a rule for models of its failures: by running it first, and then with Z3.
#include "oracle/prove/witness.h"

#include <algorithm>

#include "oracle/prove/encoder.h"
#include "oracle/prove/prover.h"
#include "oracle/smt/formula.h"
#include "oracle/smt/sampling.h"
#include "oracle/smt/z3_formula.h"

namespace assay {
namespace {

using namespace proving;

constexpr size_t most_witnesses = 8, rounds_for_a_failure = 6;
constexpr size_t samples = 1500;
// A right rule uses up these limits, so they are what it costs a campaign.
constexpr unsigned most_formulas = 48, most_undecided = 2, solver_steps = 600'000;

class WitnessSearch {
 public:
  WitnessSearch(const Rule& rule, std::span<const Cover> covers) : rule_(rule), covers_(covers) {}

  std::vector<Witness> run(const Theory& theory) {
    try {
      for (size_t machine = 0; machine < theory.machines.size() && found_.empty() && goes_on(); ++machine) {
        for_each_case(rule_, vocabulary_, theory, machine, {}, [&](Encoder& encoder) {
          examine(encoder);
          return goes_on();
        });
      }
    } catch (const Unmodelled&) {  // NOLINT(bugprone-empty-catch): what was found before that still holds.
    }
    return std::move(found_);
  }

 private:
  // Term::None where the node has no such thing.
  struct NodeTerms {
    Term aux_int = Term::None, bits = Term::None;
  };

  bool goes_on() const {
    return found_.size() < most_witnesses && formulas_ < most_formulas && undecided_ < most_undecided;
  }

  void examine(Encoder& encoder) {
    if (!encoder.assume_match()) return;
    Scene& scene = encoder.scene;
    scene.assume(scene.logic.negation(any_fires(encoder, covers_)));
    const std::vector<Obligation> obligations = encoder.obligations();
    big_endian_ = scene.machine.big_endian;
    terms_.assign(rule_.match.size(), {});
    for (Node node = 0; node < terms_.size(); ++node) {
      if (scene.theory.ops[rule_.match[node].op].aux_int) terms_[node].aux_int = encoder.match.aux_int(node);
      const Datum& value = encoder.match.value(node);
      if (value.form == Datum::Form::Bits) terms_[node].bits = value.term;
    }
    // A wrong value, which comes last, is the fault that shows most surely.
    for (size_t i = obligations.size(); i-- > 0 && goes_on();) {
      std::vector<Term> conjuncts = scene.assumptions;
      conjuncts.insert(conjuncts.end(), scene.facts.begin(), scene.facts.end());
      conjuncts.push_back(obligations[i].failure);
      if (!obligations[i].is_about_types && seen_.insert(conjuncts).second) collect(conjuncts);
    }
  }

  // The optimiser may take the match away for some constants, so later rounds ask for others: for all of them while
  // that can be had, and then for one constant or input at a time.
  void collect(const std::vector<Term>& failure) {
    Logic& logic = vocabulary_.logic;
    std::vector<Term> constants, all;
    for (size_t node = 0; node < terms_.size(); ++node) {
      const Term term = rule_.match[node].op == Op::Invalid ? terms_[node].bits : terms_[node].aux_int;
      if (term == Term::None || logic.width(term) > 64) continue;
      all.push_back(term);
      if (rule_.match[node].op != Op::Invalid) constants.push_back(term);
    }
    std::vector<Model> models;
    for (size_t round = 0; round < rounds_for_a_failure && goes_on(); ++round) {
      std::vector<Term> conjuncts = failure;
      const std::vector<Term> changed =
          round == 0 || !constants.empty() ? constants : std::vector{all[round % all.size()]};
      for (const Model& earlier : models) {
        Replay replay(logic, earlier, big_endian_);
        for (const Term term : changed) conjuncts.push_back(logic.negation(logic.equal(term, replay(term))));
      }
      std::optional<Model> model = solve(conjuncts);
      if (model) {
        record(failure, models.emplace_back(std::move(*model)));
      } else {
        constants.clear();
      }
      if (models.empty() || all.empty()) return;
    }
  }

  std::optional<Model> solve(std::span<const Term> conjuncts) {
    ++formulas_;
    Formula formula(vocabulary_.logic, conjuncts, big_endian_);
    if (!formula.conjuncts.empty() && formula.logic.is_false(formula.conjuncts[0])) return std::nullopt;
    if (formula.conjuncts.empty()) return formula.source_model({});
    if (const std::optional<Model> model = Sampler(formula.logic, formula.conjuncts).sample(samples))
      return formula.source_model(*model);
    const Decision decision = Z3Formula(z3_, formula.logic, formula.conjuncts).check_in_steps(solver_steps);
    undecided_ += decision.answer == Answer::Unknown ? 1 : 0;
    if (decision.answer != Answer::Satisfiable) return std::nullopt;
    return formula.source_model(decision.model);
  }

  // Whether the failure stays when the term is made of other inputs.
  bool is_immaterial(Term term, std::span<const Term> failure, Model model) const {
    const Logic& logic = vocabulary_.logic;
    for (const uint64_t other : {0, 1, 0x28}) {
      for (const Term part : logic.reachable({&term, 1})) {
        if (logic[part].kind == TermKind::Input) model.values[part] = logic.width(part) < 8 ? other & 1 : other;
      }
      if (!Replay(logic, model, big_endian_).holds(failure)) return false;
    }
    return true;
  }

  void record(std::span<const Term> failure, const Model& model) {
    Replay replay(vocabulary_.logic, model, big_endian_);
    Witness witness;
    for (const auto& [aux_int, bits] : terms_) {
      Witness::Node& node = witness.nodes.emplace_back();
      if (bits != Term::None) node.bits = replay(bits);
      if (aux_int != Term::None && !is_immaterial(aux_int, failure, model))
        node.aux_int = static_cast<int64_t>(replay(aux_int));
    }
    if (std::ranges::count(found_, witness) == 0) found_.push_back(std::move(witness));
  }

  const Rule& rule_;
  std::span<const Cover> covers_;
  Vocabulary vocabulary_;
  Z3Context z3_;  // Its own, since what a context has seen changes the models that it finds.
  std::set<std::vector<Term>> seen_;
  std::vector<NodeTerms> terms_;
  bool big_endian_ = false;
  unsigned formulas_ = 0, undecided_ = 0;
  std::vector<Witness> found_;
};

}  // namespace

std::vector<Witness> find_witnesses(const Rule& rule, const Theory& theory, std::span<const Cover> covers) {
  if (!rule.unsupported.empty()) return {};
  return WitnessSearch(rule, covers).run(theory);
}

}  // namespace assay
