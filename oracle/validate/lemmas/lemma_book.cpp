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
constexpr size_t max_arithmetic_cases = 48, max_arithmetic_nodes = 64;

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
  BitAnswer by_bits(uint64_t steps, bool merges = false) const {
    std::vector<Term> all = conjuncts;
    all.insert(all.end(), normal.facts.begin(), normal.facts.end());
    return decide_by_bits(normal.logic, all, steps, merges);
  }

  Logic source;
  std::vector<Term> written;
  NormalForm normal;
  std::vector<Term> conjuncts;
};

// About how many gates the formula comes to.
uint64_t count_gates(const TermGraph& graph, std::span<const Term> conjuncts) {
  using enum TermKind;
  uint64_t gates = 0;
  for (const Term term : graph.reachable(conjuncts)) {
    const TermNode& node = graph[term];
    if (node.operand_count == 0 || (node.kind >= ZeroExtend && node.kind <= Concat)) continue;
    const uint64_t width = std::max<unsigned>(node.width, graph.width(node.operands()[0]));
    const bool is_scaled = node.kind == Multiply && graph.is_constant(node.operands()[1]);
    if (is_scaled) {
      gates += width * std::popcount(graph[node.operands()[1]].immediate);
    } else if (node.kind >= Multiply && node.kind <= RemainderSigned) {
      gates += width * width * (node.kind == Multiply ? 1 : 4);
    } else if (node.kind >= FloatMultiply && node.kind <= FloatFusedMultiplyAdd) {
      gates += width * width * (node.kind == FloatMultiply ? 4 : 16);
    } else if (node.kind >= FloatAdd && node.kind <= FloatToUnsigned) {
      gates += 32 * width;
    } else {
      gates += width * (node.kind >= ShiftLeft && node.kind <= RotateLeft ? std::bit_width(width) : 1);
    }
  }
  return gates;
}

}  // namespace

Decision ask_z3(const TermGraph& graph, std::span<const Term> conjuncts, uint32_t effort, uint32_t effort_for_a_gate) {
  if (effort == 0 || count_gates(graph, conjuncts) > effort / effort_for_a_gate) return {};
  Z3Context context;
  constexpr double slowest_steps_a_second = 20'000;  // It takes over a million, so only a hang meets this limit.
  return Z3Formula(context, graph, conjuncts).check_in_steps(effort, 10 + effort / slowest_steps_a_second);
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
  if (const auto known = entries_.find(key_); known != entries_.end()) return known->second;
  key_bytes_ += key_.size();
  if (key_bytes_ > max_key_bytes) {
    entries_.clear();
    key_bytes_ = 0;
  }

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
  BitAnswer answer = entry.is_too_large ? forms.by_bits(large_diagram) : BitAnswer::Inexact;
  if (answer == BitAnswer::Inexact) answer = forms.by_bits(small_diagram, true);
  if (answer == BitAnswer::Unsatisfiable) return entry.studied = Status::True;
  if (answer == BitAnswer::Satisfiable) return entry.studied = Status::False;
  // Z3 all but never finishes a lemma with the high half of a product in it, so that is for a high effort only.
  const bool has_high_product = forms.has(TermKind::MultiplyHighUnsigned, TermKind::MultiplyHighSigned);
  const Answer last = ask_z3(forms.normal.logic, forms.conjuncts, solver_effort_, has_high_product ? 1000 : 100).answer;
  if (last != Answer::Unknown) entry.studied = last == Answer::Unsatisfiable ? Status::True : Status::False;
  return entry.studied;
}

}  // namespace assay::validation
