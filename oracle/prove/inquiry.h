// Puts one question about a rule to the solver, in every case on every machine.
#pragma once

#include "oracle/prove/encoder.h"
#include "oracle/prove/prover.h"

namespace assay::proving {

// The ways for a rule to be wrong in one case, or none at all if it cannot match.
using Question = std::function<std::optional<std::vector<Obligation>>(Encoder&)>;

// `name` starts the names of dumped formulas. Both raise Unmodelled.
Proof inquire(const Rule& rule, const Theory& theory, const ProverOptions& options, Solver& solver, std::string name,
              Question question);
// Whether no obligation can fail, without the trouble of a counterexample.
bool always_holds(const Rule& rule, const Theory& theory, const ProverOptions& options, Solver& solver,
                  std::string name, Question question);

}  // namespace assay::proving
