// Cuts lemmas out of the graph: the nodes near some roots, with inputs in place of whatever lies beyond. What holds
// for all such inputs holds of the roots.
#pragma once

#include "oracle/validate/lemmas/lemma_book.h"
#include "oracle/validate/terms/graph.h"

namespace assay::validation {

using RootSet = uint64_t;

// Through how many of the functions' values a lemma goes.
struct Reach {
  uint8_t alone;               // Of those under one root.
  uint8_t shared;              // Of those under several.
  uint8_t shared_count = 255;  // How many of those in all, from the latest down.
};

class Cone {
 public:
  static constexpr size_t max_roots = 64;

  explicit Cone(Graph& graph) : graph_(graph) {}

  void cut(std::span<const Term> roots, Reach reach);
  // The roots of the last cut, in groups that share no input. The first has all of `together`.
  std::vector<RootSet> groups(RootSet together) const;
  Lemma lemma(RootSet roots, Lemma::Form form);

 private:
  struct Mark {
    uint32_t cut = 0, lemma = 0;  // The latest that the term was in.
    RootSet roots = 0;
    uint8_t fuel = 0;
    bool is_input = false;
    Term copy = Term::None;
  };

  Mark& mark(Term term) { return marks_[static_cast<size_t>(term)]; }
  Term copy(Term term, Lemma& lemma);

  Graph& graph_;
  uint32_t cuts_ = 0, lemmas_ = 0;
  std::vector<Mark> marks_;
  std::vector<Term> roots_, heap_, inputs_;
  std::vector<RootSet> input_roots_;
};

}  // namespace assay::validation
