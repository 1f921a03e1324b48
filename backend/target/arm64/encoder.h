// Encodes arm64 functions.
#pragma once

#include "backend/object/machine_code.h"

namespace assay::arm64 {

void emit(const Function& f, MachineCode& code);
void relocate(uint32_t elf_type, uint8_t* field, uint64_t place, uint64_t value);

}  // namespace assay::arm64
