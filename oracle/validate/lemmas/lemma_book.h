// Decides the small formulas that a validation comes down to, and remembers the answers from one function to the next.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>

#include "backend/lang/term.h"
#include "oracle/smt/solver.h"

namespace assay::validation {

// The claim that its conjuncts cannot all hold, whatever its inputs are.
struct Lemma {
  // What the first two roots say. Each other root is a conjunct.
  enum class Form : uint8_t {
    Conjuncts,
    Differ,
    DifferAsFloats,  // And they are not both NaNs.
  };

  Form form = Form::Conjuncts;
  std::vector<TermNode> nodes;  // A term is an index here. Inputs are numbered in order.
  std::vector<Term> roots;
};

// Z3's verdict within `effort` of its own units of work, in a fresh context, so that it is the same every time.
// It does not count the work of making gates, so it is not asked if those would leave less than that much for each.
Decision ask_z3(const TermGraph& graph, std::span<const Term> conjuncts, uint32_t effort, uint32_t effort_for_a_gate);

// One for each thread. What it remembers changes no answer.
class LemmaBook {
 public:
  enum class Status : uint8_t { True, False, Open };

  explicit LemmaBook(uint32_t solver_effort) : solver_effort_(solver_effort) {}

  Status glance_at(const Lemma& lemma);  // By normal form, tests and small diagrams.
  Status study(const Lemma& lemma);      // Then by polynomials, large diagrams and Z3.

 private:
  struct Entry {
    Status at_a_glance = Status::Open, studied = Status::Open;
    bool is_studied = false, is_too_large = false;
  };

  Entry& entry_for(const Lemma& lemma);

  uint32_t solver_effort_;
  std::string key_;
  size_t key_bytes_ = 0;
  absl::flat_hash_map<std::string, Entry> entries_;
};

}  // namespace assay::validation
