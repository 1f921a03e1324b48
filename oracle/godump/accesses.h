// What the machine does at an access to memory and the IR does not: it has only one memory, and it faults on nil.
#pragma once

#include "backend/ir/function.h"
#include "oracle/godump/go_target.h"

namespace assay::godump {

// The labels of the values that use a memory that has been replaced by the time that they run. The validator would let
// them have the old one.
std::vector<uint32_t> users_of_old_memory(const Function& f);

// Go removes a nil check if an access will fault instead. This gives `after` a check wherever that happens to a pointer
// that has lost one. Both are scheduled.
void make_faults_explicit(const Function& before, Function& after, const GoTarget& go);

}  // namespace assay::godump
