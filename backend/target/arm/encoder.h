// Encodes arm functions.
#pragma once

#include "backend/object/machine_code.h"

namespace assay::arm {

void emit(const Function& f, MachineCode& code);
void relocate(uint32_t elf_type, uint8_t* field, uint64_t place, uint64_t value);

}  // namespace assay::arm
