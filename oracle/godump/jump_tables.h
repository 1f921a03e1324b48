// Rewrites each jump table of a dump as a chain of tests.
#pragma once

#include "oracle/godump/dump.h"

namespace assay::godump {

// The validator then meets each case's conditions next to the test that leads there. With all the tests first, the sets
// of paths through a large switch grow exponentially.
Dump without_jump_tables(Dump dump, unsigned word_size);

}  // namespace assay::godump
