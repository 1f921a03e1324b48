// Guesses at bounds on phis: that a counter never gets behind its start or past its limit, or that a phi is the lesser
// of two values. A guess is only a guess: prove holds it against every edge into the phi's block.
#pragma once

#include "backend/passes/prove/facts.h"

namespace assay {

struct PhiBound {
  enum class Kind : uint8_t {
    Relation,  // The phi stays on its side of `other`.
    Number,    // It stays on its side of `number`, which covers the arguments that enter the loop and any `other`.
  };

  Value* phi;
  Value* other;  // A constant, or else its block strictly dominates the phi's. May be null for a Number.
  Kind kind;
  Signedness signedness;
  bool is_upper;
  bool strict = false;
  bool is_refuted = false;
  Exact number = 0;
  PhiBound* next = nullptr;  // Of the same block.

  Ordering applied_to(Value* v) const { return {is_upper ? v : other, is_upper ? other : v, signedness, strict}; }
};

// The first guess of each block, by its id.
std::span<PhiBound*> guess_phi_bounds(const Function& f);

}  // namespace assay
