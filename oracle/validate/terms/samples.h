// The values of terms on a few made-up runs. They only suggest what is worth proving; no verdict rests on them.
#pragma once

#include "backend/lang/wide_integer.h"
#include "oracle/validate/terms/guards.h"

namespace assay::validation {

using SampleSet = uint32_t;  // One bit for each sample.

class Samples {
 public:
  static constexpr size_t count = 32;
  static constexpr SampleSet all = ~SampleSet{0};
  using Row = std::array<uint64_t, count>;

  Samples(Graph& graph, Guards& guards) : graph_(graph), guards_(guards) {}

  const Row& of(Term term);  // Of at most 64 bits. Valid until the next call.
  SampleSet on(Paths paths);
  SampleSet agreeing(Term x, Term y);

 private:
  void compute(Term term);
  WideInteger wide_value(Term term, size_t sample) const;
  const Row& row(Term term) const { return rows_[places_[static_cast<size_t>(term)]]; }

  Graph& graph_;
  Guards& guards_;
  std::vector<uint32_t> places_;  // By term: in `rows_`, or 0.
  std::vector<Row> rows_{1};
  std::vector<Term> pending_;
  absl::flat_hash_map<Paths, SampleSet> sets_;
};

}  // namespace assay::validation
