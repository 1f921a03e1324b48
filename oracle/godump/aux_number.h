// The aux int of a value or a block, read back from the several ways in which a dump prints one.
#pragma once

#include "oracle/godump/dump.h"
#include "oracle/godump/go_target.h"

namespace assay::godump {

// As Value::aux_int holds it for that op. Raises Unmodelled.
int64_t read_aux_number(const DumpValue& value, const Dialect::Found& op, const GoTarget& go);

// The constants in `auxtype=21 AuxInt=0 Aux={2}`, which is how a bounds panic keeps them: its kind, then the others.
std::vector<int64_t> read_panic_constants(const DumpValue& value);

}  // namespace assay::godump
