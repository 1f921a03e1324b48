// The Go expression for each generic op on numbers and bools.
#pragma once

#include <string_view>

namespace assay {

// It goes by the op's name alone and never by its entry in the op table, since it is the check of that table.
//
// In the pattern, $0 is argument 0 as it is; $s0 and $u0 are it as a signed and an unsigned integer; and # is the first
// size in the op's name, or "ptr" for W. The two sides of an operator are given one type. A pattern for two results
// gives both, the first unsigned. One result has still to be converted to its value's type. Empty if there is none.
std::string_view go_pattern(std::string_view op_name);

}  // namespace assay
