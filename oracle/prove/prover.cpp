// The questions that are asked of a rule.
#include "oracle/prove/prover.h"

#include <fmt/core.h>

#include "oracle/prove/go_facts.h"
#include "oracle/prove/inquiry.h"

namespace assay {

using namespace proving;

Term proving::any_fires(Encoder& encoder, std::span<const Cover> covers) {
  Logic& logic = encoder.scene.logic;
  Term any = logic.boolean(false);
  for (const Cover& cover : covers) {
    Term all = logic.boolean(true);
    for (const Term condition : cover.rule->conditions) {
      if (!logic.is_false(all)) all = logic.both(all, encoder.host.import(*cover.rule, condition, cover.nodes));
    }
    any = logic.either(any, all);
    if (logic.is_true(any)) break;
  }
  return any;
}

bool may_crash(const Rule& rule) { return rule.crashes != Term::None && !rule.graph.is_constant(rule.crashes, 0); }

Proof Prover::prove(const Rule& rule, const Theory& theory, std::string_view name, std::span<const Cover> covers) {
  if (!rule.unsupported.empty()) return {.verdict = Verdict::Unsupported, .reason = rule.unsupported};
  const auto is_right = [](Encoder& encoder) -> std::optional<std::vector<Obligation>> {
    if (!encoder.assume_match()) return std::nullopt;
    return encoder.obligations();
  };
  const auto find_crash = [&](std::span<const Cover> earlier) {
    const auto is_safe = [&](Encoder& encoder) -> std::optional<std::vector<Obligation>> {
      const Term crash = encoder.crash();
      if (encoder.scene.logic.is_false(crash)) return std::nullopt;
      encoder.scene.assume(encoder.scene.logic.negation(any_fires(encoder, earlier)));
      return std::vector<Obligation>{{"the rule crashes the compiler", crash}};
    };
    ProverOptions brief = options_;
    brief.timeout = options_.timeout / 50;
    return inquire(rule, theory, brief, solver_, fmt::format("{}.crash", name), is_safe).counterexample;
  };
  try {
    Proof proof = inquire(rule, theory, options_, solver_, std::string(name), is_right);
    if (theory.conventions.go) proof = prove_in_context(rule, theory, name, covers, std::move(proof));
    if (may_crash(rule)) {
      proof.crash = find_crash({});
      // Any of Assay's own optional rules may be switched off, so only Go's may lean on earlier ones.
      if (!proof.crash.empty() && theory.conventions.go && !covers.empty()) proof.crash = find_crash(covers);
    }
    return proof;
  } catch (const Unmodelled& error) {
    return {.verdict = Verdict::Unsupported, .reason = "the prover has no model of " + error.what};
  }
}

// Tries a refuted rule again, given what Go keeps true around it. That an operand would have been rewritten first is
// not among those things: Go rewrites values in the order of their blocks, which a program can choose.
Proof Prover::prove_in_context(const Rule& rule, const Theory& theory, std::string_view name,
                               std::span<const Cover> covers, Proof alone) {
  const bool types_disagree = alone.verdict == Verdict::Refuted && alone.reason.starts_with(result_type_disagrees);
  if ((alone.verdict == Verdict::Vacuous || types_disagree) && may_pun_pointer(rule, theory.ops)) {
    throw Unmodelled{"a struct or array that stands for the one pointer in it"};
  }
  if (alone.verdict == Verdict::Vacuous && !theory.conventions.in_registers() && truncates_operand(rule, theory.ops)) {
    throw Unmodelled{"a matched operand that is wider than its op"};
  }
  if (alone.verdict != Verdict::Refuted) return alone;

  std::vector<const GoFact*> facts;
  for (const GoFact& fact : go_facts()) {
    if (fact.concerns(rule)) facts.push_back(&fact);
  }
  const auto prove_given = [&](std::span<const Cover> earlier) {
    const auto question = [&](Encoder& encoder) -> std::optional<std::vector<Obligation>> {
      if (!encoder.assume_match()) return std::nullopt;
      for (const GoFact* fact : facts) fact->assume(encoder);
      encoder.scene.assume(encoder.scene.logic.negation(any_fires(encoder, earlier)));
      return encoder.obligations();
    };
    return inquire(rule, theory, options_, solver_, fmt::format("{}.given{}", name, earlier.size()), question);
  };
  std::string given;
  const auto name_fact = [&](std::string_view fact) { given.append(given.empty() ? "" : "; and ").append(fact); };
  for (const GoFact* fact : facts) name_fact(fact->statement);
  Proof proof = facts.empty() ? alone : prove_given({});
  if (proof.verdict == Verdict::Refuted && !covers.empty()) {
    name_fact("earlier rules take the cases in which it is wrong");
    proof = prove_given(covers);
  }
  if (proof.verdict == Verdict::Vacuous) return alone;
  if (proof.verdict == Verdict::Proved)
    return {.verdict = Verdict::Assumed, .reason = given, .contracts = proof.contracts, .holds_for = proof.holds_for};
  if (proof.verdict == Verdict::Unknown)
    proof.reason = fmt::format("it is wrong unless {}; then, {}", given, proof.reason);
  return proof;
}

Proof Prover::prove_uncovered(const Rule& rule, const Theory& theory, std::span<const Cover> covers) {
  const auto is_right = [&](Encoder& encoder) -> std::optional<std::vector<Obligation>> {
    if (!encoder.assume_match()) return std::nullopt;
    encoder.scene.assume(encoder.scene.logic.negation(any_fires(encoder, covers)));
    return encoder.obligations();
  };
  try {
    return inquire(rule, theory, options_, solver_, "uncovered", is_right);
  } catch (const Unmodelled& error) {
    return {.verdict = Verdict::Unsupported, .reason = "the prover has no model of " + error.what};
  }
}

bool Prover::is_shadowed(const Rule& rule, const Theory& theory, std::span<const Cover> covers) {
  const auto escapes = [&](Encoder& encoder) -> std::optional<std::vector<Obligation>> {
    if (!encoder.assume_match()) return std::nullopt;
    return std::vector<Obligation>{{"", encoder.scene.logic.negation(any_fires(encoder, covers))}};
  };
  try {
    return always_holds(rule, theory, options_, solver_, "shadow", escapes);
  } catch (const Unmodelled&) {
    return false;
  }
}

}  // namespace assay
