// Folds generic ops whose arguments are all constants, by running the meanings in the op table.
#pragma once

#include "backend/ir/function.h"
#include "backend/lang/meaning.h"
#include "backend/lang/program.h"
#include "backend/rewrite/once.h"

namespace assay {

// Safe to share between threads.
class ConstantFolder {
 public:
  struct Constant {
    Op op = Op::Invalid;  // Invalid for the second result of an op that has one.
    int64_t aux_int = 0;
  };
  using Results = std::array<Constant, 2>;
  static constexpr size_t max_arguments = 3;

  explicit ConstantFolder(const Machine& machine);
  ~ConstantFolder();

  static bool is_constant(Op op) {
    return op == Op::Const8 || op == Op::Const16 || op == Op::Const32 || op == Op::Const64 || op == Op::ConstBool ||
           op == Op::Const32F || op == Op::Const64F;
  }
  static bool may_fold(const Value* v) { return v->arg_count() != 0 && is_constant(v->arg(0)->op); }
  // Declines if the op's precondition is broken, or if the result could differ between targets.
  bool fold(const Value* v, Results& results, Environment& environment) const;
  // The same, as if the arguments were constants with these aux ints.
  bool fold(const Value* v, std::span<const int64_t> arguments, Results& results, Environment& environment) const;

 private:
  struct Folding;

  Machine machine_;
  Once<Meanings> meanings_;
  std::vector<Once<Folding>> foldings_;  // By op.
};

}  // namespace assay
