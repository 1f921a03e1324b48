// Encodes amd64 functions.
#pragma once

#include "backend/object/machine_code.h"

namespace assay::amd64 {

void emit(const Function& f, MachineCode& code);

}  // namespace assay::amd64
