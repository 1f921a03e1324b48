// Values for the free terms of a formula, and the concrete reading of any term under them.
#pragma once

#include <map>

#include "backend/lang/term.h"
#include "backend/lang/wide_integer.h"

namespace assay {

// Whatever is missing is zero.
struct Model {
  std::map<Term, uint64_t> values;                                            // Of Input and Arbitrary terms.
  std::map<Term, std::map<uint64_t, uint8_t>> memories;                       // Of Input memories, by address.
  std::map<std::pair<std::string, std::vector<uint64_t>>, uint64_t> answers;  // Of queries, by name and operands.
};

// Computes with the backend's own arithmetic and shares nothing with the encoding for a solver, so it is the check on
// that encoding. The graph may grow meanwhile.
class Replay {
 public:
  Replay(const TermGraph& graph, const Model& model, bool big_endian)
      : graph_(graph), model_(model), big_endian_(big_endian) {}

  uint64_t operator()(Term term);  // The low 64 bits.
  bool holds(std::span<const Term> conjuncts);
  uint8_t byte(Term memory, uint64_t address);

 private:
  WideInteger compute_one(Term term);
  uint64_t known(Term term) const { return static_cast<uint64_t>(values_.at(term)); }
  uint8_t known_byte(Term memory, uint64_t address) const;

  const TermGraph& graph_;
  const Model& model_;
  bool big_endian_;
  std::map<Term, WideInteger> values_;
};

}  // namespace assay
