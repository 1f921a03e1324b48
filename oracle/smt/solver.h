// Decides whether terms can all be true at once, by a ladder of methods from cheap to dear.
#pragma once

#include "backend/lang/term.h"
#include "oracle/smt/budget.h"
#include "oracle/smt/model.h"

namespace assay {

enum class Answer : uint8_t { Satisfiable, Unsatisfiable, Unknown };

struct Decision {
  Answer answer = Answer::Unknown;
  Model model;              // If satisfiable.
  std::string_view method;  // The rung that answered.
};

struct SolverOptions {
  std::string dump_directory;  // If set, each formula is written there as SMT-LIB.
  std::string cvc5;            // The program's path; empty for none.
};

// One for each thread.
class Solver {
 public:
  explicit Solver(SolverOptions options);
  ~Solver();

  // The conjuncts are one bit wide, and free terms at most 64. A Query is an unknown function of its operands. The
  // NaN that a float term makes and a conversion that is out of range may be any bits, the same each time that term
  // is used. `name` is for dumped files.
  Decision decide(const TermGraph& graph, std::span<const Term> conjuncts, bool big_endian, const Budget& budget,
                  std::string_view name = "formula");

  // Which solvers there are, for whoever keeps their answers.
  static std::string version(const SolverOptions& options);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace assay
