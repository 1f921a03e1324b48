// Writes one function as a Go programmer would: with for, if, switch, && and ||, and goto only where nothing else does.
#pragma once

#include "backend/ir/function.h"
#include "fuzz/go/go_names.h"

namespace assay {

void write_go_function(const Function& f, GoNames& names, std::string& out);

}  // namespace assay
