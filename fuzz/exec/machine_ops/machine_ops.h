// Holds a target's op table and encoder against the CPU or its emulator, op by op.
#pragma once

#include "fuzz/exec/guest.h"

namespace assay {

struct MachineOpReport {
  size_t runs = 0;
  // At most one for each op: how it differed from its meaning, or that no valid input was found for it.
  std::vector<std::string> failures;
};

// Runs each of `ops` in `guest`, on boundary inputs and aux values, in varied registers. Every bit of every register,
// and the flags, must be as the table says.
MachineOpReport check_machine_ops(const Target& target, Guest& guest, std::span<const Op> ops, uint64_t seed);

}  // namespace assay
