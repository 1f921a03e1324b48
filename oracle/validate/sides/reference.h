// The side before the pass. Its walk is recorded, and what a valid run of it must meet is assumed.
#pragma once

#include "oracle/validate/walk/side.h"

namespace assay::validation {

// The leaves that a side's values have had.
class Definitions {
 public:
  struct Entry {
    std::span<const Term> leaves;
    Paths paths;
  };

  void add(const Site& site, std::span<const Term> leaves);
  std::optional<Entry> find(uint32_t label, uint32_t visit) const;

 private:
  std::vector<Term> leaves_;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, std::tuple<size_t, size_t, Paths>> places_;
};

class Reference final : public Side {
 public:
  explicit Reference(Attempt& attempt) : attempt_(attempt), graph_(attempt.graph), judge_(attempt.judge) {}

  void define(const Site& site, std::span<Term> leaves) override;
  void branch(const Site& site, Term& condition) override;
  void access(const Site& site, Access& access) override;
  void require(const Site& site, Term condition) override;
  void meet(Event& event) override;
  void enter(CutLoop& loop) override;
  void repeat(const CutLoop& loop) override;

  // One of this side's terms so far that `term` refines on those paths, or None. With `is_refined`, one that refines
  // it.
  Term find_equal(Term term, Paths paths, bool is_refined);

  Definitions definitions;
  absl::flat_hash_map<std::pair<uint32_t, uint32_t>, Term> conditions;  // By block and visit.
  std::vector<Event> events;
  std::deque<CutLoop> loops;                                // By number.
  absl::flat_hash_map<Term, std::vector<Access>> accesses;  // By base.
  std::vector<Term> bases;

 private:
  struct Invariant {
    Guess guess;
    size_t carried;
    std::function<Term(Term value, const CutLoop& loop)> holds_of;  // Of the leaf's next value.
  };

  void add_value(Term term);
  void simplify(const Site& site, Term& term);
  bool is_constant_at(const Site& site, Term& term, uint64_t value, Effort effort);
  bool is_kept(const Invariant& invariant, const CutLoop& loop);  // By an iteration.
  void guess_ranges(const CutLoop& loop, size_t index);

  Attempt& attempt_;
  Graph& graph_;
  Judge& judge_;
  std::vector<Term> values_;
  size_t candidate_values_ = 0;  // How many of them have given their candidates.
  std::vector<Term> candidates_;
  std::deque<std::vector<Invariant>> invariants_;  // By loop.
};

}  // namespace assay::validation
