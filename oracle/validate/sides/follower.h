// The side after the pass. Each of its values is replaced by an equal one of the reference, where one can be found, so
// that the next lemma is small too. Its events must be the reference's, one by one, and its own validity is proved.
#pragma once

#include "oracle/validate/sides/reference.h"

namespace assay::validation {

// Its methods raise Unproved and WrongGuess.
class Follower final : public Side {
 public:
  Follower(Attempt& attempt, Reference& reference);

  void define(const Site& site, std::span<Term> leaves) override;
  void branch(const Site& site, Term& condition) override;
  void access(const Site& site, Access& access) override;
  void require(const Site& site, Term condition) override;
  void meet(Event& event) override;
  void enter(CutLoop& loop) override;
  void repeat(const CutLoop& loop) override;

  // That each part of a variable that the pass has split holds the bytes that it is said to.
  void check_names();

  Doubt first_difference;  // Of a value that has kept its label and may have changed.

 private:
  // Which leaf of the reference's loop a leaf equals, from which bit; or that it never changes.
  struct Pairing {
    Guess guess;
    size_t own;
    std::optional<size_t> other;
    unsigned from = 0;
    bool is_by_label = false;
  };
  struct LoopMatch {
    int32_t other = -1;
    std::vector<Pairing> pairings;
  };

  [[noreturn]] void fail(const std::string& claim) const { throw Unproved{claim, judge_.doubt}; }
  bool is_allowed(const Access& access, Effort effort);
  void find_address(Access& access);
  void check_offset(const Site& site, Term pointer);
  bool keeps_pointers(const Access& access);
  bool is_same_kind(const Event& event, size_t index) const;
  void compare(const Event& event, const Event& other, Paths paths);
  Term part_of(Term term, const Carried& own, unsigned from);
  bool pair(CutLoop& loop, size_t own, int round);
  bool holds_part(const Naming& part, const Naming& whole);

  Attempt& attempt_;
  Graph& graph_;
  Guards& guards_;
  Judge& judge_;
  Reference& reference_;
  const Effort effort_;
  Definitions definitions_;
  std::vector<Paths> unmatched_;  // By event of the reference.
  size_t first_unmatched_ = 0;
  std::deque<LoopMatch> loops_;
};

}  // namespace assay::validation
