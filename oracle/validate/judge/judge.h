// Proves claims about terms on sets of paths, from what a valid run of the function before the pass is known to meet.
#pragma once

#include <absl/container/flat_hash_set.h>

#include "oracle/validate/judge/cone.h"
#include "oracle/validate/judge/path_finder.h"
#include "oracle/validate/terms/memories.h"
#include "oracle/validate/terms/samples.h"

namespace assay::validation {

enum class Effort : uint8_t {
  Syntax,  // No lemma at all.
  Glance,  // For a guess.
  Study,   // For what must be so if the pass is right.
};

// A claim that could not be proved would be false on these paths, if this condition held.
struct Doubt {
  Paths paths = no_paths;
  Term condition = Term::None;
};

// Which bytes of two memories are compared.
struct Window {
  Address start{};
  int64_t size = -1;  // All, if negative.
  bool has_stack = true;
};

// Each answer `true` is proved, and `false` says nothing.
class Judge {
 public:
  Judge(Graph& graph, Guards& guards, Memories& memories, Samples& samples, LemmaBook& book, uint32_t studies)
      : graph_(graph), guards_(guards), memories_(memories), samples_(samples), book_(book), studies_left_(studies) {}

  void exclude(Paths paths);  // No run that counts takes them.
  void assume(Paths paths, Term fact) { exclude(guards_.both(paths, ~guards_.of(fact))); }
  // Undoes `assume`, but not the answers that were given meanwhile.
  void retract(Paths paths, Term fact);
  // On those paths, the two ranges are the same or apart.
  void assume_same_or_apart(Paths paths, const Address& x, const Address& y, int64_t size) {
    copies_.push_back({paths, x, y, size});
  }
  std::span<const Paths> excluded() const { return excluded_; }
  SampleSet valid_samples(Paths paths);

  bool impossible(Paths paths, Effort effort);
  bool holds(Term condition, Paths paths, Effort effort);
  // Whether `after` may stand for `before`: it is equal, or has bits that `before` leaves open. Of memories too.
  bool refines(Term after, Term before, Paths paths, Effort effort);
  bool same_memory(Term after, Term before, const Window& window, Paths paths, Effort effort);

  uint32_t study_work = 0;
  Doubt doubt;  // Of the latest claim that failed.

 private:
  class MemoryComparison;
  struct Goal {
    Term after = Term::None, before = Term::None;
    Lemma::Form form = Lemma::Form::Conjuncts;  // For no goal.
  };
  struct Copy {
    Paths paths;
    Address x, y;
    int64_t size;
  };

  Term decided(Term term, Paths paths);
  bool may_refine(Term after, Term before, Paths paths);
  bool prove_equal(Term after, Term before, Paths& paths, Effort effort);
  bool by_operands(Term after, Term before, Paths paths, Effort effort);
  bool by_cases(Term after, Term before, Paths paths, Effort effort);
  bool alone(const Goal& goal, std::span<const Reach> reaches, std::vector<Lemma>& open);
  bool on_each_path(const Goal& goal, Paths paths, Effort effort);
  std::optional<std::pair<Cube, bool>> find_conflict(const Goal& goal, const Cube& cube, Effort effort, bool shrinks);
  RootSet shrink(RootSet group, RootSet goal_roots, Lemma::Form form);
  bool study(const Lemma& lemma);

  Graph& graph_;
  Guards& guards_;
  Memories& memories_;
  Samples& samples_;
  LemmaBook& book_;
  Cone cone_{graph_};
  PathFinder path_finder_{graph_, guards_};
  uint32_t studies_left_;  // Those that fail count.
  std::vector<Paths> excluded_;
  size_t sampled_exclusions_ = 0;
  SampleSet valid_ = Samples::all;
  std::vector<Copy> copies_;
  absl::flat_hash_map<std::pair<Term, Term>, Paths> proved_;
  absl::flat_hash_set<std::tuple<Term, Term, Paths, Effort>> failed_;
};

}  // namespace assay::validation
