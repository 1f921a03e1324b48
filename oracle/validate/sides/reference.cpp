// Where the pass has found a value to be a constant, or the same as another, this side proves that and follows suit, so
// that what uses the value is the same term on both sides.
#include "oracle/validate/sides/reference.h"

#include <algorithm>

namespace assay::validation {
namespace {

enum GuessKind : uint32_t { Unchanged, Twin, NotNil, Ordered };

bool is_equality(const Guess& guess) { return std::get<2>(guess) <= Twin; }

}  // namespace

void Definitions::add(const Site& site, std::span<const Term> leaves) {
  places_[{site.value->label, site.visit}] = {leaves_.size(), leaves.size(), site.paths};
  leaves_.insert(leaves_.end(), leaves.begin(), leaves.end());
}

std::optional<Definitions::Entry> Definitions::find(uint32_t label, uint32_t visit) const {
  const auto found = places_.find({label, visit});
  if (found == places_.end()) return std::nullopt;
  const auto [first, count, paths] = found->second;
  return Entry{std::span(leaves_).subspan(first, count), paths};
}

void Reference::define(const Site& site, std::span<Term> leaves) {
  if (attempt_.strategy.effort != Effort::Syntax && site.value->type->is_scalar()) simplify(site, leaves[0]);
  definitions.add(site, leaves);
  for (const Term leaf : leaves) {
    if (graph_.width(leaf) != 0 && !site.value->type->is_flags()) add_value(leaf);
  }
}

// Where wide integers are split, each step of an op on them may become values of its own.
void Reference::add_value(Term term) {
  if (graph_.is_value(term)) return;
  graph_.mark_value(term);
  const TermNode node = graph_[term];
  for (const Term operand : node.operands()) {
    if (!graph_.multiplies_by_halves || graph_.is_choice(term) || node.kind >= TermKind::Load) break;
    const TermNode inner = graph_[operand];
    if (inner.kind == TermKind::ZeroExtend && graph_[inner.operands()[0]].kind == TermKind::Extract) {
      add_value(graph_[inner.operands()[0]].operands()[0]);
    }
    if (inner.width == 64 && inner.kind >= TermKind::And && inner.kind <= TermKind::RotateLeft) add_value(operand);
  }
  values_.push_back(term);
}

bool Reference::is_constant_at(const Site& site, Term& term, uint64_t value, Effort effort) {
  const Term constant = graph_.constant(graph_.width(term), value);
  if (!judge_.refines(constant, term, site.paths, effort)) return false;
  term = constant;
  return true;
}

void Reference::simplify(const Site& site, Term& term) {
  if (graph_[term].operand_count == 0 || site.paths == no_paths) return;
  const Outline& after = attempt_.setting.after;
  if (const Value* later = after.value(site.value->label)) {
    const OpInfo& info = after.function.info(later);
    const bool is_constant = later->arg_count() == 0 && later->aux == nullptr && info.structure == Structure::None;
    if (is_constant) is_constant_at(site, term, later->aux_int, Effort::Study);
    return;
  }
  if (!attempt_.strategy.simplifies_before) return;
  const SampleSet valid = judge_.valid_samples(site.paths);
  const uint64_t usual = attempt_.samples.of(term)[valid != 0 ? std::countr_zero(valid) : 0];
  // Deep in a large function no sample may be valid, and then a value that only one of them has is just noise.
  const bool is_likely = valid != 0 || std::ranges::count(attempt_.samples.of(term), usual) > 1;
  if ((is_likely && is_constant_at(site, term, usual, Effort::Glance)) || graph_.is_value(term)) return;
  if (const Term other = find_equal(term, site.paths, true); other != Term::None) term = other;
}

void Reference::branch(const Site& site, Term& condition) {
  const Block* later = attempt_.setting.after.block(site.value->block->label);
  const bool may_be_decided = later == nullptr || live_successors(*later).size() <= 1;
  if (may_be_decided && attempt_.strategy.effort != Effort::Syntax && !graph_.is_constant(condition)) {
    if (!is_constant_at(site, condition, 1, Effort::Glance)) is_constant_at(site, condition, 0, Effort::Glance);
  }
  conditions[{site.value->block->label, site.visit}] = condition;
}

// The candidates are the values, their halves where a register holds no more, and the quotients of remainders.
Term Reference::find_equal(Term term, Paths paths, bool is_refined) {
  for (; candidate_values_ < values_.size(); ++candidate_values_) {
    const Term value = values_[candidate_values_];
    const TermNode node = graph_[value];
    if (node.kind == TermKind::Constant) continue;
    candidates_.push_back(value);
    if (is_refined) continue;
    if (node.width == 2 * graph_.word_bits) {
      for (const unsigned from : {0U, graph_.word_bits})
        candidates_.push_back(graph_.slice(value, from, graph_.word_bits));
    }
    if (node.kind == TermKind::RemainderUnsigned || node.kind == TermKind::RemainderSigned) {
      const TermKind kind = node.kind == TermKind::RemainderSigned ? TermKind::DivideSigned : TermKind::DivideUnsigned;
      candidates_.push_back(graph_.binary(kind, node.operands()[0], node.operands()[1]));
    }
  }

  // Agreeing by chance is likely unless the samples show several values.
  constexpr size_t max_tries = 2, many_values = 4;
  const SampleSet valid = judge_.valid_samples(paths);
  const Samples::Row row = attempt_.samples.of(term);
  const auto variety = [&](SampleSet among) {
    std::vector<uint64_t> seen;
    for (; among != 0 && seen.size() < many_values; among &= among - 1) {
      if (std::ranges::count(seen, row[std::countr_zero(among)]) == 0) seen.push_back(row[std::countr_zero(among)]);
    }
    return seen.size();
  };
  // One by a large constant has few values, and yet no glance would show what it equals.
  const auto is_quotient = [&](Term other) {
    const TermNode& node = graph_[other];
    return !is_refined && (node.kind == TermKind::DivideUnsigned || node.kind == TermKind::DivideSigned) &&
           graph_.is_constant(node.operands()[1]) && !attempt_.setting.after.has_machine_ops;
  };
  std::vector<std::tuple<int, size_t, SampleSet>> likely;
  graph_.spend(candidates_.size() / 8);
  for (size_t i = 0; i < candidates_.size(); ++i) {
    if (graph_.width(candidates_[i]) != graph_.width(term)) continue;
    if (candidates_[i] == term) return term;
    const SampleSet same = attempt_.samples.agreeing(candidates_[i], term);
    if ((valid & ~same) != 0 || (same != Samples::all && variety(same) < many_values)) continue;
    likely.emplace_back(-2 * std::popcount(same) - is_quotient(candidates_[i]), is_refined ? candidates_.size() - i : i,
                        same);
  }
  std::ranges::sort(likely);
  for (size_t i = 0; i < std::min(likely.size(), max_tries); ++i) {
    const auto [score, place, same] = likely[i];
    const Term other = candidates_[is_refined ? candidates_.size() - place : place];
    const bool is_sure = same == Samples::all && (variety(same) == many_values || is_quotient(other));
    const Effort effort = is_sure ? Effort::Study : Effort::Glance;
    if (is_refined ? judge_.refines(other, term, paths, effort) : judge_.refines(term, other, paths, effort))
      return other;
  }
  return Term::None;
}

void Reference::access(const Site& /*site*/, Access& access) {
  std::vector<Access>& same_base = accesses[access.address.base];
  if (same_base.empty()) bases.push_back(access.address.base);
  same_base.push_back(access);
  if (graph_.object_at(access.address.base) < 0) attempt_.accesses.push_back(access);
}

void Reference::require(const Site& site, Term condition) { judge_.assume(site.paths, condition); }

void Reference::meet(Event& event) { events.push_back(event); }

// Each is proved of the first iteration before it is assumed of any.
void Reference::guess_ranges(const CutLoop& loop, size_t index) {
  const Carried& carried = loop.carried[index];
  std::vector<Invariant> guesses;
  const auto guess = [&](uint32_t kind, uint64_t number, std::function<Term(Term, const CutLoop&)> holds_of) {
    const Guess name{carried.phi->label, carried.leaf, kind, number};
    if (attempt_.wrong_guesses.contains(name)) return;
    if (judge_.holds(holds_of(carried.initial, loop), carried.entering, Effort::Glance)) {
      guesses.push_back({name, index, std::move(holds_of)});
    }
  };
  if (carried.phi->type->is_pointer()) guess(NotNil, 0, [this](Term x, const CutLoop&) { return graph_.nonzero(x); });
  std::vector<Term> limits = carried.limits;
  if (carried.phi->type->is_integer()) limits.push_back(carried.initial);
  for (size_t i = 0; i < 8 * limits.size(); ++i) {
    guess(Ordered, i, [this, i, limit = limits[i / 8]](Term x, const CutLoop&) {
      const TermKind order = i % 2 == 0 ? TermKind::LessSigned : TermKind::LessUnsigned;
      const Term less = i / 2 % 2 == 0 ? graph_.binary(order, x, limit) : graph_.binary(order, limit, x);
      return i / 4 % 2 == 0 ? less : graph_.negation(less);
    });
  }
  std::vector<Invariant>& all = invariants_[loop.number];
  all.insert(all.end(), guesses.begin(), guesses.end());
}

// A phi that the pass has deleted is guessed never to change, or else to keep in step with another.
void Reference::enter(CutLoop& loop) {
  std::vector<Invariant>& invariants = invariants_.emplace_back();
  const Setting& setting = attempt_.setting;
  const bool is_natural = loop.cycle->entries.size() == 1;
  const auto is_deleted = [&](const Carried& carried) {
    const Value* later = setting.after.value(carried.phi->label);
    return is_natural && (later == nullptr || later->op != Op::Phi);
  };
  for (size_t i = 0; i < loop.carried.size(); ++i) {
    Carried& carried = loop.carried[i];
    const bool is_one_bit = graph_.width(carried.initial) == 1 && !setting.before.has_machine_ops;
    carried.head = graph_.fresh(is_one_bit ? 1 : graph_.width(graph_.as_byte(carried.initial)));
    if (is_natural && attempt_.strategy.guesses_ranges) guess_ranges(loop, i);
  }
  const size_t range_count = invariants.size();
  for (size_t i = 0; i < loop.carried.size(); ++i) {
    Carried& carried = loop.carried[i];
    if (!is_deleted(carried)) continue;
    if (const Guess name{carried.phi->label, carried.leaf, Unchanged, 0}; !attempt_.wrong_guesses.contains(name)) {
      carried.head = carried.initial;
      invariants.push_back({name, i, [i](Term, const CutLoop& walked) { return walked.carried[i].head; }});
      continue;
    }
    for (size_t j = 0; j < loop.carried.size(); ++j) {
      const Carried& twin = loop.carried[j];
      const Guess name{carried.phi->label, carried.leaf, Twin, uint64_t{twin.phi->label} << 32 | twin.leaf};
      if (is_deleted(twin) || twin.initial != carried.initial || attempt_.wrong_guesses.contains(name)) continue;
      carried.head = twin.head;
      invariants.push_back({name, i, [j](Term, const CutLoop& walked) { return walked.carried[j].next; }});
      break;
    }
  }
  for (const Invariant& range : std::span(invariants).first(range_count)) {
    judge_.assume(loop.paths, range.holds_of(loop.carried[range.carried].head, loop));
  }
  loops.push_back(loop);
}

bool Reference::is_kept(const Invariant& invariant, const CutLoop& loop) {
  const Carried& carried = loop.carried[invariant.carried];
  const Term term = invariant.holds_of(carried.next, loop);
  const Effort effort = attempt_.at_most(Effort::Glance);
  return is_equality(invariant.guess) ? judge_.refines(term, carried.next, carried.repeating, effort)
                                      : judge_.holds(term, carried.repeating, effort);
}

// A wrong range voids the attempt, but the walk goes on without it, so that one walk finds those of every loop. A wrong
// equality is in the terms, where it could make a right guess fail.
void Reference::repeat(const CutLoop& loop) {
  loops[loop.number] = loop;
  for (const Carried& carried : loop.carried) {
    if (graph_.width(carried.head) < graph_.width(carried.next)) throw GiveUp{"a bool is carried as a number", true};
  }
  std::vector<Invariant>& invariants = invariants_[loop.number];
  bool has_wrong_equality = false;
  const auto drops = [&](const Invariant& invariant) {
    if (is_kept(invariant, loop)) return false;
    attempt_.wrong_guesses.insert(invariant.guess);
    if (is_equality(invariant.guess)) {
      has_wrong_equality = true;
    } else {
      judge_.retract(loop.paths, invariant.holds_of(loop.carried[invariant.carried].head, loop));
    }
    return true;
  };
  while (std::erase_if(invariants, drops) != 0) {
    if (has_wrong_equality) throw WrongGuess();
  }
}

}  // namespace assay::validation
