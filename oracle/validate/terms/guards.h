// Sets of paths through a function, as propositions about its conditions. Equal sets are equal numbers, however the
// blocks that lead to them are arranged.
#pragma once

#include "oracle/validate/lemmas/diagram.h"
#include "oracle/validate/terms/graph.h"

namespace assay::validation {

using Paths = Proposition;
constexpr Paths no_paths = Proposition::False, all_paths = Proposition::True;

struct Arm {
  Paths paths;
  Term value;
};

class Guards : public Diagram {
 public:
  Guards(Graph& graph, uint64_t steps) : Diagram(steps), graph_(graph) {}

  Paths of(Term condition);
  Term term_of(Paths paths);
  Term atom(uint32_t level) const { return atoms_[level - 1]; }  // A condition that is no connective of others.
  size_t atom_count() const { return atoms_.size(); }
  // What has each arm's value on its paths, which are apart. It is unspecified elsewhere. Reorders the arms.
  Term merge(std::span<Arm> arms);

 private:
  Paths decompose(Term condition);

  Graph& graph_;
  std::vector<Term> atoms_;
  absl::flat_hash_map<Term, Paths> paths_;
  absl::flat_hash_map<Paths, Term> terms_;
};

}  // namespace assay::validation
