// Terms as Z3's bit-vectors and floats.
#pragma once

#include <z3.h>

#include "oracle/smt/solver.h"

namespace assay {

// Making a context costs more than most queries, so one is kept; it frees nothing, so it is replaced now and then.
class Z3Context {
 public:
  Z3Context() = default;
  Z3Context(const Z3Context&) = delete;
  Z3Context& operator=(const Z3Context&) = delete;
  ~Z3Context();

  // What earlier calls made may be gone.
  Z3_context renewed();

 private:
  Z3_context context_ = nullptr;
  unsigned uses_ = 0;
};

// Only one may live at a time in a context. It uses standard SMT-LIB alone, so that other solvers can read its text.
class Z3Formula {
 public:
  // The conjuncts have only inputs free.
  Z3Formula(Z3Context& context, const TermGraph& graph, std::span<const Term> conjuncts);
  Z3Formula(const Z3Formula&) = delete;
  Z3Formula& operator=(const Z3Formula&) = delete;
  ~Z3Formula();

  Decision check(const Budget& budget);
  // Gives up after that many of Z3's own steps, so that the answer does not depend on how fast the machine is.
  // It counts none while it turns a wide product into gates, which can take minutes, so there is a time limit too.
  Decision check_in_steps(unsigned steps, double most_seconds = 2);
  // Also asks, for this check alone, that the input differ from the value somewhere under the mask.
  Decision check_with_other_bits(Term input, uint64_t value, uint64_t mask, const Budget& budget);
  void exclude(Term input, uint64_t value);
  std::string to_smtlib() const;

 private:
  // A term in each of the sorts that it has been wanted in.
  struct Views {
    Z3_ast bits = nullptr;
    Z3_ast boolean = nullptr;
    Z3_ast floating = nullptr;
  };

  Z3_ast bits(Term term);
  Z3_ast boolean(Term term);
  Z3_ast floating(Term term);
  Z3_ast number(unsigned width, uint64_t value) const;
  Z3_ast bit_is_set(Z3_ast x, unsigned index) const;
  Z3_ast resized(Z3_ast x, unsigned from, unsigned to, bool is_signed) const;
  Z3_ast count_zeros(Z3_ast x, unsigned width, bool leading) const;
  Z3_ast count_ones(Z3_ast x, unsigned from, unsigned count) const;
  Z3_ast float_to_integer(const TermNode& node);
  Z3_sort float_sort(unsigned width) const;
  Z3_ast translate_boolean(const TermNode& node);
  Z3_ast translate_float(const TermNode& node);
  Z3_ast translate_bits(const TermNode& node);

  Z3_context z3_;
  const TermGraph& graph_;
  Z3_solver solver_ = nullptr;
  bool has_floats_ = false;
  std::vector<Views> views_;
  std::map<Term, Z3_ast> inputs_;
  std::vector<Z3_ast> assertions_;
};

// A model has the values of `inputs`, which are numbers of at most 64 bits.
Decision check_for_model(Z3_context z3, Z3_solver solver, const std::map<Term, Z3_ast>& inputs, const Budget& budget);

std::string z3_version();

}  // namespace assay
