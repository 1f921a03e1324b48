// Identities beyond a TermGraph's own, for the shapes that proofs have.
#pragma once

#include <map>

#include "oracle/smt/logic.h"

namespace assay {

// The node on those operands, in a normal form. Floats keep their values, but a NaN may come out with other bits.
Term simplify(Logic& logic, const TermNode& node, std::span<const Term> operands);

// Splits conjunctions. A formula that is plainly false becomes the one conjunct `false`.
std::vector<Term> split_all(Logic& logic, std::span<const Term> formulas);
// Replaces some terms, simplifies and splits.
std::vector<Term> substitute(Logic& logic, std::span<const Term> conjuncts, const std::map<Term, Term>& replacements);
// Simplifies each conjunct by what the others say.
std::vector<Term> propagate(Logic& logic, std::span<const Term> conjuncts);

}  // namespace assay
