// Two terms are shown equal by a lemma about their tops alone, by their operands, by cases, or path by path: pick a
// path that is left, find a few of its conditions that conflict, and rule out every path that has those.
#include "oracle/validate/judge/judge.h"

#include <algorithm>

#include "backend/lang/term_arithmetic.h"
#include "oracle/interp/leaves.h"

namespace assay::validation {
namespace {

using enum TermKind;
using Status = LemmaBook::Status;

constexpr Reach near_reaches[] = {{1, 0}, {3, 0}, {3, 1, 1}};
constexpr Reach far_reaches[] = {{12, 0}, {12, 2, 2}, {4, 1}, {8, 3}};
constexpr Reach path_reaches[] = {{1, 0}, {12, 0}, {2, 1}, {3, 2}, {5, 4}, {9, 8}, {40, 40}};
constexpr unsigned max_conflicts = 24;
constexpr uint64_t work_of_a_vain_study = 100'000;

// A lemma that stays open may have filled a diagram. That counts even if the book remembers it, so that what the book
// remembers changes no verdict.
Status glance_at(LemmaBook& book, Graph& graph, const Lemma& lemma) {
  constexpr uint64_t work_of_a_diagram = 2000;
  const Status status = book.glance_at(lemma);
  if (status == Status::Open) graph.spend(work_of_a_diagram);
  return status;
}

bool makes_nan(TermKind kind) { return kind >= FloatAdd && kind <= FloatToFloat; }

bool commutes(TermKind kind) {
  return (kind >= And && kind <= MultiplyHighSigned && kind != Subtract) || kind == Equal || kind == FloatAdd ||
         kind == FloatMultiply || kind == FloatEqual || kind == FloatFusedMultiplyAdd;
}

}  // namespace

void Judge::exclude(Paths paths) {
  if (paths != no_paths) excluded_.push_back(paths);
}

void Judge::retract(Paths paths, Term fact) {
  const auto assumed = std::ranges::find(excluded_, guards_.both(paths, ~guards_.of(fact)));
  if (assumed == excluded_.end()) return;
  excluded_.erase(assumed);
  proved_.clear();
  sampled_exclusions_ = 0;
  valid_ = Samples::all;
}

SampleSet Judge::valid_samples(Paths paths) {
  for (; sampled_exclusions_ < excluded_.size(); ++sampled_exclusions_) {
    valid_ &= ~samples_.on(excluded_[sampled_exclusions_]);
  }
  return valid_ & samples_.on(paths);
}

bool Judge::impossible(Paths paths, Effort effort) {
  if (paths == no_paths) return true;
  const auto covers = [&](Paths excluded) { return guards_.implies(paths, excluded); };
  graph_.spend(excluded_.size());
  if (std::ranges::any_of(excluded_, covers)) return true;
  if ((effort == Effort::Syntax || valid_samples(paths) == 0) && on_each_path({}, paths, effort)) return true;
  doubt = {paths, graph_.boolean(true)};
  return false;
}

bool Judge::holds(Term condition, Paths paths, Effort effort) {
  const Paths broken = guards_.both(paths, ~guards_.of(condition));
  if (impossible(broken, Effort::Syntax)) return true;
  std::vector<Lemma> open;
  return effort != Effort::Syntax &&
         (alone({condition, graph_.boolean(true), Lemma::Form::Differ}, near_reaches, open) ||
          impossible(broken, effort));
}

// The arm of a choice that the paths all take.
Term Judge::decided(Term term, Paths paths) {
  while (graph_.is_choice(term) && !graph_.is_partly_specified(term)) {
    const TermNode node = graph_[term];
    const Paths taken = guards_.both(paths, guards_.of(node.operands()[0]));
    if (taken != paths && taken != no_paths) break;
    term = node.operands()[taken == paths ? 1 : 2];
  }
  return term;
}

bool Judge::may_refine(Term after, Term before, Paths paths) {
  const unsigned width = graph_.width(after);
  if (width != graph_.width(before)) return false;
  if (after == before || width == 0 || width > 64 || graph_.is_partly_specified(before)) return true;
  SampleSet differing = valid_samples(paths) & ~samples_.agreeing(after, before);
  for (; differing != 0; differing &= differing - 1) {
    const size_t i = std::countr_zero(differing);
    const auto is_a_nan = [&](Term term) { return is_nan(samples_.of(term)[i], width / 8); };
    if ((width != 32 && width != 64) || !is_a_nan(after) || !is_a_nan(before)) return false;
  }
  return true;
}

bool Judge::refines(Term after, Term before, Paths paths, Effort effort) {
  if (after == before || paths == no_paths) return true;
  if (graph_.width(after) == 0) return same_memory(after, before, {}, paths, effort);
  if (graph_.width(after) != graph_.width(before)) {
    after = graph_.as_byte(after);
    before = graph_.as_byte(before);
    return graph_.width(after) == graph_.width(before) && refines(after, before, paths, effort);
  }
  const auto known = proved_.find({after, before});
  if (known != proved_.end() && guards_.implies(paths, known->second)) return true;
  if (effort != Effort::Syntax && !failed_.contains({after, before, paths, effort})) {
    const Graph::Nesting nesting(graph_);
    if (Paths where = paths; prove_equal(after, before, where, effort)) {
      Paths& all = proved_.try_emplace({after, before}, no_paths).first->second;
      all = guards_.either(all, where);
      return true;
    }
    failed_.insert({after, before, paths, effort});
  }
  doubt = {paths, graph_.differ(after, before)};
  return false;
}

// Widens `paths` if the proof does not need them.
bool Judge::prove_equal(Term after, Term before, Paths& paths, Effort effort) {
  if (graph_.is_partly_specified(before)) {
    const TermNode node = graph_[before];
    if (node.kind != Select) return true;
    return refines(after, node.operands()[1], guards_.both(paths, guards_.of(node.operands()[0])), effort);
  }
  if (!may_refine(after, before, paths)) return false;
  const Goal goal{after, before, makes_nan(graph_[before].kind) ? Lemma::Form::DifferAsFloats : Lemma::Form::Differ};
  const bool is_narrow = graph_.width(after) <= 64;
  const bool may_hold_anywhere = is_narrow && may_refine(after, before, all_paths);
  std::vector<Lemma> open;
  const auto anywhere = [&](bool is_proved) {
    if (is_proved) paths = all_paths;
    return is_proved;
  };
  if (may_hold_anywhere && anywhere(alone(goal, near_reaches, open))) return true;
  const Term taken_after = decided(after, paths), taken_before = decided(before, paths);
  if (taken_after != after || taken_before != before) return refines(taken_after, taken_before, paths, effort);
  if (by_operands(after, before, paths, effort)) return true;
  if (!is_narrow) return false;
  if (may_hold_anywhere && anywhere(alone(goal, far_reaches, open))) return true;
  if (by_cases(after, before, paths, Effort::Glance)) return true;

  const auto path_by_path = [&](Effort how) {
    if (graph_.width(after) != 1) return on_each_path(goal, paths, how);
    const Paths one = guards_.of(after);
    return impossible(guards_.both(paths, guards_.differ(one, guards_.of(before))), how);
  };
  if (path_by_path(Effort::Glance)) return true;
  if (effort != Effort::Study) return false;
  return anywhere(std::ranges::any_of(open, [&](const Lemma& lemma) { return study(lemma); })) ||
         by_cases(after, before, paths, effort) || path_by_path(effort);
}

bool Judge::by_operands(Term after, Term before, Paths paths, Effort effort) {
  const TermNode x = graph_[after];
  TermNode y = graph_[before];
  if (x.kind != y.kind || x.immediate != y.immediate || x.operand_count == 0) return false;
  if (x.kind == Load) {
    return refines(x.operands()[1], y.operands()[1], paths, effort) &&
           same_memory(x.operands()[0], y.operands()[0], {graph_.address(y.operands()[1]), 1}, paths, effort);
  }
  for (int order = 0; order <= static_cast<int>(commutes(x.kind)); ++order) {
    if (std::ranges::equal(x.operands(), y.operands(), [&](Term a, Term b) { return may_refine(a, b, paths); }) &&
        std::ranges::equal(x.operands(), y.operands(), [&](Term a, Term b) {
          // Bools and narrow numbers agree on the samples by chance too often to be worth a study.
          return refines(a, b, paths, graph_.width(a) > 8 ? effort : Effort::Glance);
        })) {
      return true;
    }
    std::swap(y.operand_storage[0], y.operand_storage[1]);
  }
  return false;
}

bool Judge::by_cases(Term after, Term before, Paths paths, Effort effort) {
  const Term choice = graph_.is_choice(before) && (!graph_.is_choice(after) || before > after) ? before : after;
  if (!graph_.is_choice(choice)) return false;
  const TermNode node = graph_[choice];
  const Paths first = guards_.of(node.operands()[0]);
  for (const size_t arm : {1, 2}) {
    const Paths taken = guards_.both(paths, arm == 1 ? first : ~first);
    const Term x = choice == after ? node.operands()[arm] : after, y = choice == after ? before : node.operands()[arm];
    if (!refines(x, y, taken, effort)) return false;
  }
  return true;
}

bool Judge::study(const Lemma& lemma) {
  if (studies_left_ == 0) throw GiveUp{"the solver's limit was reached"};
  graph_.spend(study_work);
  const Status status = book_.study(lemma);
  studies_left_ -= status == Status::Open;
  if (status == Status::False) graph_.spend(work_of_a_vain_study);
  return status == Status::True;
}

bool Judge::alone(const Goal& goal, std::span<const Reach> reaches, std::vector<Lemma>& open) {
  for (const Reach reach : reaches) {
    cone_.cut(std::array{goal.after, goal.before}, reach);
    Lemma lemma = cone_.lemma(3, goal.form);
    const Status status = glance_at(book_, graph_, lemma);
    if (status == Status::True) return true;
    if (status == Status::Open && (open.empty() || open.back().nodes != lemma.nodes)) open.push_back(std::move(lemma));
  }
  return false;
}

bool Judge::on_each_path(const Goal& goal, Paths paths, Effort effort) {
  for (unsigned conflicts = 0;; ++conflicts) {
    if (!path_finder_.find(paths, excluded_)) return true;
    if (effort == Effort::Syntax || conflicts == max_conflicts) return false;
    const auto conflict = find_conflict(goal, path_finder_.conditions(Cone::max_roots - 2), effort, conflicts != 0);
    if (!conflict) return false;
    Paths settled = all_paths;
    for (const Term condition : conflict->first) settled = guards_.both(settled, guards_.of(condition));
    if (!conflict->second) exclude(settled);
    paths = guards_.both(paths, ~settled);
  }
}

// Drops each condition that the conflict does not need.
RootSet Judge::shrink(RootSet group, RootSet goal_roots, Lemma::Form form) {
  for (RootSet rest = group & ~goal_roots; rest != 0; rest &= rest - 1) {
    const RootSet fewer = group & ~(rest & -rest);
    if (fewer != 0 && glance_at(book_, graph_, cone_.lemma(fewer, form)) == Status::True) group = fewer;
  }
  return group;
}

// Some of the conditions, and whether they imply the goal or else cannot hold at all.
std::optional<std::pair<Cube, bool>> Judge::find_conflict(const Goal& goal, const Cube& cube, Effort effort,
                                                          bool shrinks) {
  const RootSet goal_roots = goal.form == Lemma::Form::Conjuncts ? 0 : 3;
  std::vector<Term> roots = cube;
  if (goal_roots != 0) roots.insert(roots.begin(), {goal.after, goal.before});
  const auto conflict = [&](RootSet group) {
    std::pair result(Cube(), (group & goal_roots) != 0);
    for (group &= ~goal_roots; group != 0; group &= group - 1) result.first.push_back(roots[std::countr_zero(group)]);
    return result;
  };
  const auto is_met_by_a_sample = [&](RootSet group) {
    SampleSet met = Samples::all;
    for (; group != 0; group &= group - 1) met &= samples_.on(guards_.of(roots[std::countr_zero(group)]));
    return met != 0;
  };

  std::vector<std::pair<Lemma, RootSet>> open;
  for (const Reach reach : path_reaches) {
    cone_.cut(roots, reach);
    for (const RootSet group : cone_.groups(goal_roots)) {
      const bool has_goal = (group & goal_roots) != 0;
      if (!has_goal && is_met_by_a_sample(group)) continue;
      const Lemma::Form form = has_goal ? goal.form : Lemma::Form::Conjuncts;
      Lemma lemma = cone_.lemma(group, form);
      const Status status = glance_at(book_, graph_, lemma);
      if (status == Status::True) return conflict(shrinks ? shrink(group, goal_roots, form) : group);
      const auto is_same = [&](const auto& earlier) { return earlier.first.nodes == lemma.nodes; };
      if (status == Status::Open && std::ranges::none_of(open, is_same)) open.emplace_back(std::move(lemma), group);
    }
  }
  for (const auto& [lemma, group] : open) {
    if (effort == Effort::Study && study(lemma)) return conflict(group);
  }
  return std::nullopt;
}

}  // namespace assay::validation
