// Writes one function as Go: a label for each block, a variable for each value, and gotos.
#pragma once

#include "backend/ir/function.h"
#include "fuzz/go/go_names.h"

namespace assay {

void write_go_function(const Function& f, GoNames& names, std::string& out);

}  // namespace assay
