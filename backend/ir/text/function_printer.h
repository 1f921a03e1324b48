// What the printer of modules shares with the printer of functions.
#pragma once

#include "backend/ir/symbol.h"

namespace assay {

// The `func` line. There may be no names.
std::string signature_to_string(const Symbol* function, std::span<const std::string> parameter_names);

}  // namespace assay
