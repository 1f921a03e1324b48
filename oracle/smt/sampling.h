// The first rung: runs a formula on inputs that are likely to matter, or on all of them if they are few.
#pragma once

#include <optional>

#include "backend/lang/program.h"
#include "oracle/smt/logic.h"
#include "oracle/smt/model.h"

namespace assay {

class Sampler {
 public:
  // The conjuncts have only inputs free.
  Sampler(Logic& logic, std::span<const Term> conjuncts);

  unsigned input_bits() const;
  size_t size() const { return size_; }  // In terms: what one run costs.

  // Boundary values, the formula's own constants and their neighbours, and random ones. The same every time.
  std::optional<Model> sample(size_t runs);
  std::optional<Model> try_everything();
  void start_from(const Model& model);

 private:
  size_t count_true();
  Model model() const;
  uint64_t random();
  uint64_t pick(unsigned width);

  const Logic& logic_;
  Program program_;
  Environment environment_{QueryContext{}};
  size_t size_ = 0;
  std::vector<Term> inputs_;
  std::vector<uint64_t> constants_, values_, outputs_;
  uint64_t state_ = 0;
};

}  // namespace assay
