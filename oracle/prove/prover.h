// Proves rules, one at a time.
#pragma once

#include "oracle/prove/proof.h"
#include "oracle/prove/theory.h"
#include "oracle/smt/solver.h"

namespace assay {

struct ProverOptions {
  double timeout = 10;  // CPU seconds for each query.
  size_t megabytes = Budget::default_megabytes;
  SolverOptions solver;
};

// An earlier rule whose match takes in a later one's: for each of its nodes, the later rule's.
struct Cover {
  const Rule* rule;
  std::vector<uint32_t> nodes;
};

// One for each thread.
class Prover {
 public:
  explicit Prover(const ProverOptions& options) : options_(options), solver_(options.solver) {}

  // `name` starts the names of dumped formulas. One of Go's rules may lean on the earlier ones that cover it.
  Proof prove(const Rule& rule, const Theory& theory, std::string_view name = "rule",
              std::span<const Cover> covers = {});
  // As if the rule matched only where none of the covers fires.
  Proof prove_uncovered(const Rule& rule, const Theory& theory, std::span<const Cover> covers);
  // Whether one of the covers fires wherever the rule would.
  bool is_shadowed(const Rule& rule, const Theory& theory, std::span<const Cover> covers);

 private:
  Proof prove_in_context(const Rule& rule, const Theory& theory, std::string_view name, std::span<const Cover> covers,
                         Proof alone);

  ProverOptions options_;
  Solver solver_;
};

// Whether the rule has an expression that panics on some values. Those may not be values that it can meet.
bool may_crash(const Rule& rule);

// The ways in which `earlier`, its conditions aside, matches all that `later` does.
std::vector<Cover> find_covers(const Rule& earlier, const Rule& later, const OpTable& ops);

}  // namespace assay
