// Draws mutants of the built-in rules, and keeps those that the prover shows to be wrong.
#pragma once

#include "fuzz/mutate/mutator.h"
#include "reports/finding.h"

namespace assay {

struct Mutant {
  uint64_t number = 0;  // Of the draw that made it.
  RuleReference original;
  Mutation mutation = Mutation::Op;
  std::string text;
  std::string fault;                 // What the prover says is wrong with it.
  std::vector<std::string> targets;  // Those that have the rule.
  std::string file_text;             // The rule's file, with the mutant in its place.
};

struct SampleOptions {
  uint64_t seed = 1;
  size_t count = 300;
  std::vector<std::string> sets;  // Folders or files of rules, as for the prover. Empty for all.
  unsigned jobs = 1;
};

struct Sample {
  std::vector<Mutant> mutants;  // Fewer than were asked for only if the rules have no more.
  // The draws that were dropped on the way.
  uint64_t harmless = 0;   // Right, or wrong only where an earlier rule takes the match, on every target.
  uint64_t ill_typed = 0;  // Or no rule at all.
  uint64_t undecided = 0;
};

// Every rule is as likely as another. A larger count gives the same mutants first.
Sample sample_mutants(const SampleOptions& options);

}  // namespace assay
