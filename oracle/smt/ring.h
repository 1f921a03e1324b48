// Sums, products and left shifts as polynomials modulo a power of two, where wraparound costs nothing.
#pragma once

#include "oracle/smt/logic.h"

namespace assay {

// Whether some conjunct says that two terms differ, though they are one polynomial. It learns from the others which
// terms are powers of two, which divisions are exact, and which low bits are fixed.
bool refute_in_ring(Logic& logic, std::span<const Term> conjuncts);

}  // namespace assay
