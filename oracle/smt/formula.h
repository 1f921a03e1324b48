// A formula made ready for the ladder: simplified, and with nothing but bit-vector inputs left free.
#pragma once

#include "oracle/smt/address_cases.h"
#include "oracle/smt/model.h"

namespace assay {

class Formula {
 public:
  // With `cases`, it is only the current one of them.
  Formula(const TermGraph& source, std::span<const Term> source_conjuncts, bool big_endian,
          AddressCases* cases = nullptr);

  // From values for this formula's inputs to a model of the source.
  Model source_model(const Model& own) const;

  Logic logic;  // Its inputs are numbered densely.
  std::vector<Term> conjuncts;

 private:
  // A query's answer or a free memory's byte, at some operands.
  struct Application {
    std::string query;
    Term memory = Term::None;
    std::vector<Term> operands;
    Term value = Term::None;
  };

  Term fresh(unsigned width) { return logic.input(width, input_count_++); }
  Term apply(Application application, unsigned width);
  void eliminate_functions(bool big_endian);
  void solve_equalities();

  uint64_t input_count_ = 0;
  std::vector<std::pair<Term, Term>> leaves_;  // A free term of the source, and the input made for it.
  std::vector<Application> applications_;
  std::vector<std::pair<Term, Term>> solved_;  // An input and its value, which may use those solved later.
};

}  // namespace assay
