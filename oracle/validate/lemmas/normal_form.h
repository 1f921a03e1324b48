// Rewrites a small formula so that the products, quotients and float operations in it, which no search through bits
// sees into, become one node wherever they plainly are equal.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "oracle/smt/logic.h"

namespace assay::validation {

class NormalForm {
 public:
  Logic logic;
  std::vector<Term> facts;  // True of any inputs: what is easily said about those operations.

  // The roots have only inputs free. Each result has its root's value, but a NaN may come out with other bits.
  std::vector<Term> of(const TermGraph& graph, std::span<const Term> roots);

 private:
  Term make(const TermNode& node, std::span<const Term> operands);
  Term binary(TermKind kind, Term x, Term y);
  Term sum(Term term);
  Term product(Term x, Term y);
  Term high_product(Term x, Term y);
  Term quotient(TermKind kind, Term x, Term y);
  Term remainder(TermKind kind, Term x, Term y);
  Term shift(TermKind kind, Term x, Term count);
  Term float_arithmetic(const TermNode& node, std::span<const Term> operands);
  Term to_float(Term x, bool is_signed, unsigned width);
  Term power_of_two(unsigned exponent, unsigned width);  // As a float.
  Term join(Term high, Term low);
  Term sign_mask(Term x);
  Term slice(Term x, unsigned from, unsigned width);
  Term cut(Term x, unsigned from, unsigned width);
  Term cut_product(Term x, Term y, unsigned from, unsigned width);
  bool is_extended_from(Term x, unsigned width, bool is_signed);

  bool has_quotient_ = false;
  absl::flat_hash_map<std::tuple<Term, unsigned, unsigned>, Term> slices_;
};

}  // namespace assay::validation
