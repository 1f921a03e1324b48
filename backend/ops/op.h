// The number of an op or a block kind in an OpTable.
#pragma once

#include <cstdint>

namespace assay {

// The generic ops have the same number in every table. A table's other ops follow GenericEnd.
enum class Op : uint16_t {
#include "generic_op_names.inc"
  GenericEnd
};

constexpr bool is_generic(Op op) { return op < Op::GenericEnd; }

}  // namespace assay
