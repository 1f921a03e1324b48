// The rung for shifts and rotations by unknown counts. Two words differ if they differ at some bit, and that bit can
// be followed back through the shifts by arithmetic on its index, where a solver would compare whole barrel shifters.
#pragma once

#include "oracle/smt/logic.h"

namespace assay {

// Conjuncts that can hold just when the given ones can, and by the same values of their inputs. Empty if no conjunct
// says that two words with such shifts in them differ.
std::vector<Term> compare_at_one_bit(Logic& logic, std::span<const Term> conjuncts);

}  // namespace assay
