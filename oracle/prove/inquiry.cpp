// From the answers for every case to a verdict.
#include "oracle/prove/inquiry.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/target/target.h"
#include "oracle/prove/concrete_types.h"
#include "oracle/prove/counterexample.h"

namespace assay::proving {
namespace {

// Once a rule cannot be proved, its other cases are only searched for a quick counterexample.
constexpr double brief_seconds = 0.1;
// For a counterexample that would only be plainer than another.
constexpr double short_seconds = 0.5;

std::string target_like(const Machine& machine) {
  for (const std::string_view name : target_names()) {
    const Machine& own = find_target(name).machine;
    if (machine.arch.empty() ? own.word_size == machine.word_size && own.big_endian == machine.big_endian
                             : name == machine.arch) {
      return std::string(name);
    }
  }
  return {};
}

class Inquiry {
 public:
  Inquiry(const Rule& rule, const Theory& theory, const ProverOptions& options, Solver& solver, std::string name,
          Question question)
      : rule_(rule),
        theory_(theory),
        options_(options),
        solver_(solver),
        name_(std::move(name)),
        question_(std::move(question)) {
    if (!theory.conventions.is_go_machine()) return;
    vocabulary_.is_impossible = [this](const std::vector<Term>& conjuncts) {
      return decide(conjuncts, options_.timeout / 10).answer == Answer::Unsatisfiable;
    };
  }

  Proof run() {
    for (machine_ = 0; machine_ < theory_.machines.size() && !is_refuted(); ++machine_) {
      for_each_case(rule_, vocabulary_, theory_, machine_, {}, [&](Encoder& encoder) {
        if (const auto obligations = question_(encoder)) examine(encoder, *obligations);
        return !is_refuted();
      });
    }
    if (is_refuted() || !proof_.reason.empty()) return proof_;
    if (!can_match_ && match_is_open_) return {.reason = "no input was found that the rule matches", .timed_out = true};
    if (!can_match_) return {.verdict = Verdict::Vacuous, .reason = "no well-typed, valid value matches it"};
    return {.verdict = Verdict::Proved,
            .contracts = {contracts_.begin(), contracts_.end()},
            .holds_for = !gives_register_  ? ""
                         : keeps_register_ ? "the whole register"
                                           : "the type's width"};
  }

  bool always_holds() {
    bool holds = true;
    for (machine_ = 0; machine_ < theory_.machines.size() && holds; ++machine_) {
      for_each_case(rule_, vocabulary_, theory_, machine_, {}, [&](Encoder& encoder) {
        for (const Obligation& obligation : question_(encoder).value_or(std::vector<Obligation>())) {
          holds &= decide(formula(encoder, true, {obligation.failure}), brief_seconds).answer == Answer::Unsatisfiable;
        }
        return holds;
      });
    }
    return holds;
  }

 private:
  bool is_refuted() const { return proof_.verdict == Verdict::Refuted; }
  const Machine& machine() const { return theory_.machines[machine_]; }

  static std::vector<Term> formula(const Encoder& encoder, bool with_facts, std::initializer_list<Term> more) {
    std::vector<Term> conjuncts = encoder.scene.assumptions;
    if (with_facts) conjuncts.insert(conjuncts.end(), encoder.scene.facts.begin(), encoder.scene.facts.end());
    conjuncts.insert(conjuncts.end(), more);
    return conjuncts;
  }

  // Most machines, and many cases, come to the same formulas.
  const Decision& decide(const std::vector<Term>& conjuncts, double seconds) {
    const Logic& logic = vocabulary_.logic;
    const bool big_endian =
        machine().big_endian && std::ranges::any_of(logic.reachable(conjuncts), [&](Term term) {
          return logic[term].kind == TermKind::Store || (logic[term].kind == TermKind::Load && logic.width(term) > 8);
        });
    const auto [entry, is_new] = decisions_.try_emplace({conjuncts, big_endian});
    if (is_new) {
      const Budget budget(std::min(seconds, options_.timeout), options_.megabytes);
      entry->second =
          solver_.decide(logic, conjuncts, big_endian, budget, fmt::format("{}.{}", name_, decisions_.size()));
    }
    return entry->second;
  }

  void examine(Encoder& encoder, std::span<const Obligation> obligations) {
    const Scene& scene = encoder.scene;
    const auto seconds = [&] { return proof_.reason.empty() ? options_.timeout : brief_seconds; };
    contracts_.insert(scene.contracts.begin(), scene.contracts.end());
    if (!can_match_) {
      const Answer answer = decide(formula(encoder, true, {}), match_is_open_ ? brief_seconds : seconds()).answer;
      if (answer == Answer::Unsatisfiable) return;
      (answer == Answer::Satisfiable ? can_match_ : match_is_open_) = true;
    }
    for (const Obligation& obligation : obligations) {
      double allowed = seconds();
      if (obligation.failure_in_register != Term::None) {
        gives_register_ = true;
        const Answer answer = !keeps_register_ || scene.logic.is_true(obligation.failure_in_register)
                                  ? Answer::Satisfiable
                                  : decide(formula(encoder, false, {obligation.failure_in_register}), allowed).answer;
        keeps_register_ = answer == Answer::Unsatisfiable;
        if (keeps_register_) continue;
        // What is too hard for the whole register is either much easier at the type's width, or as hard.
        if (answer == Answer::Unknown) allowed = std::max(allowed / 10, brief_seconds);
      }
      const Decision* decision = &decide(formula(encoder, false, {obligation.failure}), allowed);
      if (decision->answer == Answer::Satisfiable && !scene.facts.empty()) {
        decision = &decide(formula(encoder, true, {obligation.failure}), seconds());
        contracts_.insert(scene.fact_contracts.begin(), scene.fact_contracts.end());
      }
      if (decision->answer == Answer::Unsatisfiable) continue;
      if (decision->answer == Answer::Satisfiable) return look_for_counterexample(encoder, obligation, decision->model);
      if (!proof_.reason.empty()) continue;
      proof_.timed_out = true;
      proof_.reason =
          fmt::format("with --timeout {:g}s no solver found out whether {}; boundary and random inputs show no fault",
                      options_.timeout, obligation.what);
    }
  }

  // The first query in the formula that has no contract.
  std::string unknown_query(std::span<const Term> conjuncts) const {
    const Logic& logic = vocabulary_.logic;
    for (const Term term : logic.reachable(conjuncts)) {
      const TermNode& node = logic[term];
      if (node.kind == TermKind::Query && node.width != 0 && !Symbols::is_property(logic.query_name(node))) {
        return std::string(logic.query_name(node));
      }
    }
    return {};
  }

  // The types are open here, so the model only suggests real ones with which to try again.
  void look_for_counterexample(Encoder& encoder, const Obligation& obligation, const Model& first) {
    constexpr unsigned most_searches = 8;
    obstacle_ = unknown_query(formula(encoder, true, {obligation.failure}));
    if (!obstacle_.empty()) {
      obstacle_ += ", which has no contract";
    } else if (++searches_ <= most_searches) {
      std::vector<const Model*> models;
      for (const Plainness plainness : {Plainness::Scalars, Plainness::TwoWords, Plainness::Small}) {
        const Term plain = has_plain_types(encoder, plainness);
        const Decision& decision = decide(formula(encoder, true, {plain, obligation.failure}), 1);
        if (decision.answer == Answer::Satisfiable) models.push_back(&decision.model);
      }
      models.push_back(&first);
      for (unsigned attempt = 0; attempt < models.size() * type_flavors && !is_refuted(); ++attempt) {
        const Case real = concrete_case(encoder, *models[attempt % models.size()], attempt / models.size(), machine_);
        for_each_case(rule_, vocabulary_, theory_, machine_, real, [&](Encoder& concrete) {
          const std::vector<Obligation> obligations = question_(concrete).value_or(std::vector<Obligation>());
          // A wrong value, which comes last, is the plainest fault to show.
          return std::none_of(obligations.rbegin(), obligations.rend(), [&](const Obligation& own) {
            return refute(concrete, own, own.what == obligation.what);
          });
        });
      }
    }
    if (is_refuted() || !proof_.reason.empty()) return;
    proof_.reason = fmt::format("it may be that {}, but that depends on {}", obligation.what,
                                obstacle_.empty() ? "types of which no real example was found" : obstacle_);
  }

  // Only a query that is known to have a model with open types gets all the time.
  bool refute(Encoder& encoder, const Obligation& obligation, bool is_likely) {
    if (!encoder.scene.inexact.empty()) {
      obstacle_ = encoder.scene.inexact;
      return false;
    }
    Logic& logic = vocabulary_.logic;
    Term is_exact = logic.boolean(true);
    for (const Effects* effects : {&encoder.match.root_effects, &encoder.match.inner_effects}) {
      for (const Term exposed : effects->exposed_nans) is_exact = logic.both(is_exact, logic.negation(exposed));
    }
    const Term plain = has_plain_addresses(encoder);
    for (Node node = 0; node < encoder.match.size(); ++node) {
      if (encoder.types.concrete(encoder.match.type(node)) == nullptr) return false;
    }
    for (const Term preference : {plain, logic.boolean(true)}) {
      const std::vector<Term> conjuncts = formula(encoder, true, {is_exact, preference, obligation.failure});
      const Decision& decision =
          decide(conjuncts, is_likely && logic.is_true(preference) ? options_.timeout : short_seconds);
      if (decision.answer != Answer::Satisfiable) {
        if (!logic.is_true(is_exact)) obstacle_ = "the bits of a NaN that the match makes";
        continue;
      }
      Model model = decision.model;
      obstacle_ = unknown_query(conjuncts);
      if (obstacle_.empty() && !Replay(logic, model, machine().big_endian).holds(conjuncts)) {
        obstacle_ = "unspecified float bits that the evaluator does not give";
      }
      if (!obstacle_.empty()) continue;
      shrink(logic, conjuncts, machine().big_endian, model);
      proof_ = {.verdict = Verdict::Refuted,
                .reason = fmt::format("{}, on {}", obligation.what, describe(machine())),
                .counterexample = show_values(encoder, model, obligation),
                .case_text = theory_.conventions.is_go_machine() ? "" : write_case(encoder, model),
                .case_target = target_like(machine())};
      proof_.is_ill_typed = obligation.is_about_types;
      return true;
    }
    return false;
  }

  const Rule& rule_;
  const Theory& theory_;
  const ProverOptions& options_;
  Solver& solver_;
  const std::string name_;
  const Question question_;

  Vocabulary vocabulary_;
  std::map<std::pair<std::vector<Term>, bool>, Decision> decisions_;
  size_t machine_ = 0;
  Proof proof_;
  std::set<std::string> contracts_;
  bool can_match_ = false, match_is_open_ = false;
  bool gives_register_ = false, keeps_register_ = true;
  unsigned searches_ = 0;
  std::string obstacle_;  // Why a model was no counterexample.
};

}  // namespace

Proof inquire(const Rule& rule, const Theory& theory, const ProverOptions& options, Solver& solver, std::string name,
              Question question) {
  return Inquiry(rule, theory, options, solver, std::move(name), std::move(question)).run();
}

bool always_holds(const Rule& rule, const Theory& theory, const ProverOptions& options, Solver& solver,
                  std::string name, Question question) {
  return Inquiry(rule, theory, options, solver, std::move(name), std::move(question)).always_holds();
}

}  // namespace assay::proving
