// The ladder for lemmas. Every limit in it is a count.
#include "oracle/validate/lemmas/lemma_book.h"

#include <algorithm>
#include <cmath>

#include "oracle/smt/arithmetic.h"
#include "oracle/smt/sampling.h"
#include "oracle/smt/z3_formula.h"
#include "oracle/validate/lemmas/bit_diagrams.h"
#include "oracle/validate/lemmas/normal_form.h"

namespace assay::validation {
namespace {

constexpr size_t first_samples = 24, later_samples = 400, max_key_bytes = size_t{64} << 20;
constexpr uint64_t small_diagram = 20'000, large_diagram = 400'000, cheap_exhaustion = 1 << 22;
constexpr size_t max_arithmetic_cases = 48, max_arithmetic_nodes = 64, max_solver_nodes = 120;

std::vector<Term> write_out(const Lemma& lemma, Logic& logic) {
  std::vector<Term> terms, conjuncts;
  for (TermNode node : lemma.nodes) {
    for (size_t i = 0; i < node.operand_count; ++i) {
      node.operand_storage[i] = terms[static_cast<size_t>(node.operand_storage[i])];
    }
    terms.push_back(logic.make(node.kind, node.width, node.operands(), node.immediate));
  }
  for (const Term root : lemma.roots) conjuncts.push_back(terms[static_cast<size_t>(root)]);
  if (lemma.form == Lemma::Form::Conjuncts) return conjuncts;
  const Term x = conjuncts[0], y = conjuncts[1];
  conjuncts[0] = logic.differ(x, y);
  conjuncts[1] = logic.boolean(true);
  if (lemma.form == Lemma::Form::DifferAsFloats) {
    const Term first_is_nan = logic.is_nan(x);
    conjuncts[1] = logic.negation(logic.both(first_is_nan, logic.is_nan(y)));
  }
  return conjuncts;
}

// A lemma as it was asked, and in normal form.
struct Forms {
  explicit Forms(const Lemma& lemma) : written(write_out(lemma, source)), conjuncts(normal.of(source, written)) {}

  bool is_plainly_true() const {
    return std::ranges::any_of(conjuncts, [&](Term conjunct) { return normal.logic.is_false(conjunct); });
  }
  bool has(TermKind first, TermKind last) const {
    return std::ranges::any_of(source.reachable(written),
                               [&](Term term) { return source[term].kind >= first && source[term].kind <= last; });
  }
  BitAnswer by_bits(uint64_t steps) const {
    std::vector<Term> all = conjuncts;
    all.insert(all.end(), normal.facts.begin(), normal.facts.end());
    return decide_by_bits(normal.logic, all, steps);
  }

  Logic source;
  std::vector<Term> written;
  NormalForm normal;
  std::vector<Term> conjuncts;
};

}  // namespace

Decision ask_z3(const TermGraph& graph, std::span<const Term> conjuncts, uint32_t effort) {
  Z3Context context;
  return Z3Formula(context, graph, conjuncts).check_in_steps(effort);
}

LemmaBook::Entry& LemmaBook::entry_for(const Lemma& lemma) {
  const auto append = [&](auto number) { key_.append(reinterpret_cast<const char*>(&number), sizeof number); };
  key_.clear();
  append(lemma.form);
  append(static_cast<uint32_t>(lemma.roots.size()));
  for (const Term root : lemma.roots) append(root);
  for (const TermNode& node : lemma.nodes) {
    append(node.kind);
    append(node.width);
    for (const Term operand : node.operands()) append(operand);
    append(node.immediate);
  }
  ++counts.asked;
  if (const auto known = entries_.find(key_); known != entries_.end()) return known->second;
  if ((key_bytes_ += key_.size()) > max_key_bytes) {
    entries_.clear();
    key_bytes_ = 0;
  }

  ++counts.decided;
  Entry entry;
  Forms forms(lemma);
  if (forms.is_plainly_true()) {
    entry.at_a_glance = Status::True;
  } else if (Sampler(forms.normal.logic, forms.conjuncts).sample(first_samples)) {
    entry.at_a_glance = Status::False;
  } else {
    const BitAnswer answer = forms.by_bits(small_diagram);
    if (answer == BitAnswer::Unsatisfiable) entry.at_a_glance = Status::True;
    if (answer == BitAnswer::Satisfiable) entry.at_a_glance = Status::False;
    entry.is_too_large = answer == BitAnswer::TooLarge;
  }
  return entries_[key_] = entry;
}

LemmaBook::Status LemmaBook::glance_at(const Lemma& lemma) { return entry_for(lemma).at_a_glance; }

LemmaBook::Status LemmaBook::study(const Lemma& lemma) {
  Entry& entry = entry_for(lemma);
  if (entry.at_a_glance != Status::Open) return entry.at_a_glance;
  if (std::exchange(entry.is_studied, true)) return entry.studied;

  Forms forms(lemma);
  Sampler sampler(forms.normal.logic, forms.conjuncts);
  if (sampler.sample(later_samples)) return entry.studied = Status::False;
  // A run fixes the bits that floats leave free, so running every input proves nothing of them.
  if (!forms.has(TermKind::FloatAdd, TermKind::FloatToUnsigned) && sampler.input_bits() < 32 &&
      sampler.size() << sampler.input_bits() <= cheap_exhaustion) {
    return entry.studied = sampler.try_everything() ? Status::False : Status::True;
  }
  if (forms.has(TermKind::Multiply, TermKind::RemainderSigned) && lemma.nodes.size() <= max_arithmetic_nodes &&
      refute_by_arithmetic(forms.source, forms.written, Budget(HUGE_VAL), max_arithmetic_cases)) {
    return entry.studied = Status::True;
  }
  const BitAnswer answer = entry.is_too_large ? forms.by_bits(large_diagram) : BitAnswer::Inexact;
  if (answer == BitAnswer::Unsatisfiable) return entry.studied = Status::True;
  if (answer == BitAnswer::Satisfiable) return entry.studied = Status::False;
  // Z3 all but never finishes a large lemma, or one with the high half of a wide product in it.
  const bool has_high_product = forms.has(TermKind::MultiplyHighUnsigned, TermKind::MultiplyHighSigned);
  if (solver_effort_ == 0 || has_high_product || lemma.nodes.size() > max_solver_nodes) return Status::Open;
  ++counts.by_z3;
  const Answer last = ask_z3(forms.normal.logic, forms.conjuncts, solver_effort_).answer;
  if (last != Answer::Unknown) entry.studied = last == Answer::Unsatisfiable ? Status::True : Status::False;
  return entry.studied;
}

}  // namespace assay::validation
