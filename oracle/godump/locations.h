// Reads a dump as the machine would run it: an op gets whatever its operands' locations hold at that time.
#pragma once

#include "oracle/godump/scope.h"

namespace assay::godump {

// The same function in plain SSA, with no locations, and with each argument replaced by the value that is really read.
// A wrong allocation thereby becomes a function that computes something else. The flags are a location; in a dump
// from before register allocation the only one, and only within a block. Raises Objection if an op is given a register
// that it cannot take.
Dump through_locations(const Dump& dump, Scope& scope);

// Whether a stack slot may be either of two variables'.
bool has_ambiguous_slot(const Dump& dump, const Scope& scope);

}  // namespace assay::godump
